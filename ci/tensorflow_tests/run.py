"""Runs a sample of TensorFlow's own tests on the software GPU, and sorts their failures.

    python -m ci.tensorflow_tests.run IMAGE [--gfx T] [--work DIR] [--retry] [--only GLOB]

The tests come from the recipe's source, and sample.yaml says which are taken. With --programs,
those of the folder `programs` run instead, which compare the GPU with the CPU. Races are checked. A
run goes on where the last one in the same --work folder ended. The exit code is 1 if a failure is
not explained in failures.yaml.
"""

import argparse
import json
import math
import re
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
    install_tools,
    parse_options,
    report,
    run_in_image,
    run_in_jobs,
)
from rocmbuild import _labels
from rocmbuild.catalog import load_catalog

HERE = Path(__file__).resolve().parent
ALL_PROGRAMS = {"files": ["programs/test_*.py"], "tests": math.inf, "seconds": math.inf}
KERNEL_NAME = re.compile(r"__global__\s+(?:__launch_bounds__\([^)]*\)|void|static|\s)*(\w+)\s*\(")


def fetch_source(rocm, work):
    """Keep it under another name, so that the image's TensorFlow is the one imported."""
    releases = load_catalog().frameworks["tensorflow"].releases
    source = next(release for release in releases if rocm in release.rocm).sources["tensorflow"]
    fetch = [sys.executable, "-m", "rocmbuild.payload.build.fetch", "tensorflow"]
    fetch += [
        f"--apt={source.apt}",
        f"--file={source.file}",
        f"--fallback-url={source.fallback_url}",
    ]
    fetch += [f"--sha256={source.sha256}", "--subfolder=tensorflow"]
    with tempfile.TemporaryDirectory(dir=work) as root:
        subprocess.run([*fetch, f"--root={root}"], check=True)
        Path(root, "src/tensorflow").rename(work / "source")


def run_job(options, job, number):
    (options.work / f"job-{number}.json").write_text(json.dumps(job))
    variables = {
        "AMD_LOG_LEVEL": "3",
        "AMD_LOG_MASK": "128",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": "/workspace/tools",
        "TF_CPP_MIN_LOG_LEVEL": "1",
    }
    flags = ["--races", "--network=none", f"--volume={HERE / 'inside.py'}:/inside.py:ro"]
    command = ["python", "/inside.py", f"job-{number}.json"]
    code, output = run_in_image(options, flags, variables, command, f"job-{number}.log")
    if code:
        sys.exit(f"{output[-3000:]}\nThe process ended with exit code {code}, in no test.")


def limits_by_file(sample, options):
    """A file belongs to the first group that names it."""
    files = {}
    for group in [ALL_PROGRAMS | {"timeout": 600}] if options.programs else sample["groups"]:
        limits = {"timeout": sample["timeout"], "left_out": sample["left_out"]}
        limits |= {"only": "", "flags": [], "env": {}} | group
        limits |= {key: group[key] * options.scale for key in ("tests", "seconds")}
        for glob in limits.pop("files"):
            for path in sorted(options.work.glob(f"source/{glob}")):
                name = str(path.relative_to(options.work))
                if fnmatch(name, options.only):
                    files.setdefault(name, limits)
    return files


def report_launches(results, source, not_in_wheel):
    """Print how many tests used the GPU, and which files' own kernels no passing test launched."""
    passed = [result for result in results if result["outcome"] == "passed" and result["kernels"]]
    count = sum("python/kernel_tests/" in result["test"] for result in passed)
    print(f"{len(passed)} tests passed with a kernel launched, {count} in python/kernel_tests")
    launched = " ".join({kernel for result in passed for kernel in result["kernels"]})
    folders = (source / "core/kernels", source / "compiler/xla/stream_executor/rocm")
    paths = (path for folder in folders for path in sorted(folder.rglob("*.cu.cc")))
    own = {path.name: KERNEL_NAME.findall(path.read_text()) for path in paths}
    own = {file: names for file, names in own.items() if names and file not in not_in_wheel}
    missed = [
        file for file, names in own.items() if not any(f"{len(n)}{n}" in launched for n in names)
    ]
    print(
        f"{len(own) - len(missed)} of the {len(own)} files with kernels of their own were reached"
    )
    print("".join(f"  not reached: {file}\n" for file in missed))


def main():
    sample = yaml.safe_load((HERE / "sample.yaml").read_text())
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add_sample_options(parser, compared_with="the CPU")
    options = parse_options(parser, "tensorflow")
    results, source = Results(options.work), options.work / "source"
    options.work.mkdir(parents=True, exist_ok=True)
    results.path.touch()
    if not source.exists():
        install_tools(sample["requirements"], options)
        fetch_source(options.labels[_labels.ROCM], options.work)
    shutil.copytree(HERE / "programs", source / "programs", dirs_exist_ok=True)
    if not options.report:
        files = limits_by_file(sample, options)
        results.forget(files if options.retry else ())
        run_in_jobs(run_job, options, files)
    report_launches(results.latest(), source, sample["not_in_wheel"])
    return 1 if report(results.latest(), HERE / "failures.yaml") else 0


if __name__ == "__main__":
    sys.exit(main())
