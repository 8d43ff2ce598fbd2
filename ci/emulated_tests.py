"""What the runners of frameworks' tests on the software GPU share: a file of results that outlives
a crash, and the sorting of failures.

The process in the image adds a line to results.jsonl before each test, as `stopped` without a
message, and another after it. The latest line of a test counts.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import yaml

from rocmbuild import _engine, _labels
from rocmbuild._paths import cache_dir

FAILURES = ("failed", "stopped")


def parse_options(parser, framework):
    """The options, with `work` set and the image's `labels` added."""
    parser.add_argument("image", help=f"a {framework} image that rocmbuild built")
    parser.add_argument("--gfx", help="the card to emulate, where the image serves several")
    parser.add_argument("--work", help="keeps the tests, their kernels and the results")
    parser.add_argument("--retry", action="store_true", help="run the failed tests again")
    parser.add_argument("--report", action="store_true", help="run nothing; print the counts")
    options = parser.parse_args()
    image = _engine.inspect_image(options.image)
    if image is None or image.labels.get(_labels.FRAMEWORK) != framework:
        parser.error(f"{options.image} is not a {framework} image on this machine")
    default = cache_dir() / f"{framework}-tests" / f"{image.id[7:19]}{options.gfx or ''}"
    options.work = Path(options.work or default).resolve()
    options.labels = image.labels
    return options


def install_tools(requirements, options):
    """Install wheels into the work folder's `tools`, without dependencies, so that NumPy stays."""
    python = options.labels[_labels.PYTHON]
    only_wheels = ["--only-binary=:all:", f"--python-version={python}", "--no-deps", "--no-compile"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", *only_wheels]
    subprocess.run([*pip, f"--target={options.work / 'tools'}", *requirements], check=True)


def file_of(result):
    return result["test"].partition("::")[0]


class Results:
    def __init__(self, work):
        self.path = work / "results.jsonl"

    def latest(self):
        lines = map(json.loads, self.path.read_text().splitlines())
        return list({line["test"]: line for line in lines}.values())

    def unfinished(self):
        return [
            result
            for result in self.latest()
            if result["outcome"] == "stopped" and not result["message"]
        ]

    def add(self, result):
        with self.path.open("a") as file:
            print(json.dumps(result), file=file)

    def forget(self, retried=(), sample_of=file_of):
        """Drop the tests that an interrupted run left unfinished, and those of each retried sample
        from its first failure on. Later ones would fill the sample, and hide that failure."""
        unfinished, cut, kept = self.unfinished(), set(), []
        for result in self.latest():
            sample = sample_of(result)
            if sample in retried and result["outcome"] in FAILURES:
                cut.add(sample)
            if sample not in cut and result not in unfinished:
                kept.append(result)
        self.path.write_text("".join(json.dumps(result) + "\n" for result in kept))


def run_in_image(options, flags, variables, command, log):
    """Return the exit code and the output of `rocmbuild run` in the work folder."""
    variables = {"OPENBLAS_NUM_THREADS": "1", "ROCMBUILD_EMULATE_THREADS": "1", **variables}
    run = [sys.executable, "-m", "rocmbuild", "run", options.image, "--emulate", *flags]
    run += [f"--gfx={options.gfx}"] if options.gfx else []
    run += [f"--env={name}={value}" for name, value in variables.items()]
    with (options.work / log).open("wb") as file:
        done = subprocess.run(
            [*run, "--", *command],
            cwd=options.work,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )
    return done.returncode, (options.work / log).read_text(errors="replace")


def cause_of(result, causes):
    for cause in causes:
        named = any(fnmatch(result["test"], glob) for glob in cause["tests"])
        if named and re.search(cause["message"], result["message"]):
            return cause
    return None


def report(results, causes_file):
    """Print the counts, and return the number of failures that the file does not explain."""
    causes = yaml.safe_load(causes_file.read_text())["causes"]
    seconds = sum(result.get("seconds", 0) for result in results)
    print(f"{len(results)} tests, in {seconds:.0f} CPU-seconds")
    for outcome, count in Counter(result["outcome"] for result in results).most_common():
        print(f"{count:6} {outcome}")
    sorted_failures, unexplained = Counter(), 0
    for result in results:
        if result["outcome"] not in FAILURES:
            continue
        if cause := cause_of(result, causes):
            sorted_failures[cause["fault"], cause["why"]] += 1
        else:
            unexplained += 1
            print(f"\nUNEXPLAINED {result['test']}\n{result['message']}")
    print()
    for (fault, why), count in sorted(sorted_failures.items()):
        print(f"{count:6} {fault}: {why}")
    print(f"{unexplained:6} unexplained")
    return unexplained


def add_sample_options(parser, compared_with):
    parser.add_argument("--only", default="*", metavar="GLOB", help="take only these files")
    parser.add_argument("--programs", action="store_true", help=f"compare with {compared_with}")
    parser.add_argument("--scale", type=float, default=1, help="multiply the sample's limits")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes at a time")


def run_in_jobs(run, options, limits_by_file):
    """Deal the files out, and call ``run(options, job, number)`` for all jobs at once."""
    files = list(limits_by_file.items())
    jobs = [dict(files[number :: options.jobs]) for number in range(options.jobs)]
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(partial(run, options), jobs, range(options.jobs)))
