"""Runs a sample of CuPy's own tests on the software GPU, and sorts their failures.

    python -m ci.cupy_tests.run IMAGE [--gfx T] [--work DIR] [--retry] [--only GLOB]

The tests come from CuPy's source distribution, and sample.yaml says which are taken. With
--programs, those of the folder `programs` run instead, which compare with NumPy and SciPy. A run
goes on where the last one in the same --work folder ended. The exit code is 1 if a failure is not
explained in failures.yaml.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import yaml

from ci.emulated_tests import (
    Results,
    add_sample_options,
    file_of,
    install_tools,
    parse_options,
    report,
    run_in_image,
    run_in_jobs,
    why_it_ended,
)
from rocmbuild import _labels
from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import load_catalog

HERE = Path(__file__).resolve().parent
ALL_PROGRAMS = {"files": ["programs/test_*.py"], "tests": math.inf, "seconds": 36000}


def fetch_tests(version, work):
    """Keep the tests and their settings alone, so that the image's CuPy is the one imported."""
    releases = load_catalog().frameworks["cupy"].releases
    source = next(release for release in releases if release.version == version).sources["cupy"]
    fetch = [sys.executable, "-m", "rocmbuild.payload.build.fetch", "cupy"]
    fetch += [f"--pypi={source.pypi}", f"--file={source.file}", f"--sha256={source.sha256}"]
    path = os.pathsep.join([str(Path(sys.executable).parent), str(PAYLOAD / "bin"), os.defpath])
    with tempfile.TemporaryDirectory() as root:
        subprocess.run([*fetch, f"--root={root}"], env=os.environ | {"PATH": path}, check=True)
        shutil.copytree(f"{root}/src/cupy/tests", work / "tests", dirs_exist_ok=True)
        shutil.copy(f"{root}/src/cupy/pyproject.toml", work)


def run_once(options, job, number):
    """Return the exit code and the output of one process in the image."""
    (options.work / f"job-{number}.json").write_text(json.dumps(job))
    variables = {
        "PYTHONPATH": "/workspace/tools",
        "CUPY_CACHE_DIR": "/workspace/kernels",
        "CUPY_TEST_FULL_COMBINATION": "0",
        "CUPY_TEST_GPU_LIMIT": "1",
        "CUPY_TEST_RANDOM_SEED": "0",
        "PYTHONHASHSEED": "0",
    }
    flags = ["--network=none", f"--volume={HERE / 'inside.py'}:/inside.py:ro"]
    command = ["python", "/inside.py", f"job-{number}.json"]
    return run_in_image(options, flags, variables, command, f"job-{number}.log")


def run_all(options, job, number):
    """Start again after each test that ends the process, and note why it did."""
    results = Results(options.work)
    while True:
        code, output = run_once(options, job, number)
        if code == 0:
            return
        last = next((result for result in results.unfinished() if file_of(result) in job), None)
        if last is None:
            sys.exit(f"{output[-3000:]}\nThe process ended with exit code {code}, in no test.")
        # Its time is not known. A share of the file's keeps a run of such tests short.
        last.update(message=why_it_ended(code, output), seconds=job[file_of(last)]["seconds"] / 4)
        results.add(last)
        print(f"{last['test']}: {last['message']}", file=sys.stderr)
        job = dict(list(job.items())[list(job).index(file_of(last)) :])


def limits_by_file(sample, options):
    """A file belongs to the first group that names it."""
    files = {}
    for group in [ALL_PROGRAMS] if options.programs else sample["groups"]:
        limits = {key: group[key] * options.scale for key in ("tests", "seconds")}
        limits |= {key: sample[key] for key in ("timeout", "left_out")}
        for glob in group["files"]:
            for path in sorted(options.work.glob(f"tests/{glob}")):
                name = str(path.relative_to(options.work))
                if fnmatch(name, options.only):
                    files.setdefault(name, limits)
    return files


def main():
    sample = yaml.safe_load((HERE / "sample.yaml").read_text())
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add_sample_options(parser, compared_with="NumPy and SciPy")
    options = parse_options(parser, "cupy")
    results = Results(options.work)
    if not results.path.exists():
        options.work.mkdir(parents=True, exist_ok=True)
        install_tools(sample["requirements"], options)
        results.path.touch()
    if options.programs:
        shutil.copytree(HERE / "programs", options.work / "tests/programs", dirs_exist_ok=True)
    elif not (options.work / "pyproject.toml").exists():
        fetch_tests(options.labels[_labels.FRAMEWORK_VERSION], options.work)
    if not options.report:
        files = limits_by_file(sample, options)
        results.forget(files if options.retry else ())
        run_in_jobs(run_all, options, files)
    return 1 if report(results.latest(), HERE / "failures.yaml") else 0


if __name__ == "__main__":
    sys.exit(main())
