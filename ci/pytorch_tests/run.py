"""Compares PyTorch on the software GPU with the CPU, and sorts the failures.

    python -m ci.pytorch_tests.run IMAGE [--gfx T] [--work DIR] [--retry] [--only GLOB]

It takes PyTorch's own samples of operators and layers, a ResNet, a language model from Hugging
Face, and what this build leaves out. A run goes on where the last one in the same --work folder
ended. The exit code is 1 if a failure is not explained in failures.yaml.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import itemgetter
from pathlib import Path

from ci.emulated_tests import (
    FAILURES,
    Results,
    parse_options,
    report,
    run_in_image,
    why_it_ended,
)
from ci.online import online_flags

HERE = Path(__file__).resolve().parent
REQUIREMENTS = ("expecttest", "transformers<5")
FEWEST_OPERATORS = 300


def in_image(options, command, log):
    flags = [*online_flags(), f"--volume={HERE / 'inside'}:/inside:ro"]
    variables = {"HOME": "/workspace", "OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
    return run_in_image(options, flags, variables, command, log)


def run_all(options, number):
    """Start again after each test that ends the process, and note why it did."""
    results = Results(options.work)
    command = ["python", "/inside/main.py", str(number), str(options.jobs), options.only]
    while True:
        code, output = in_image(options, command, f"job-{number}.log")
        if code == 0:
            return
        last = next((result for result in results.unfinished() if result["job"] == number), None)
        if last is None:
            sys.exit(f"{output[-3000:]}\nThe process ended with exit code {code}, in no test.")
        results.add(last | {"message": why_it_ended(code, output)})


def agreeing(results, kind):
    """The names of which a test has passed, and none has failed."""

    def names(outcomes):
        tests = (result["test"].split("::") for result in results if result["outcome"] in outcomes)
        return {parts[1] for parts in tests if parts[0] == kind}

    return names(["passed"]) - names(FAILURES)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", default="*", metavar="GLOB", help="take only these tests")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes at a time")
    options = parse_options(parser, "pytorch")
    results = Results(options.work)
    if not results.path.exists():
        options.work.mkdir(parents=True, exist_ok=True)
        code, output = in_image(options, ["pip", "install", "--user", *REQUIREMENTS], "pip.log")
        if code:
            sys.exit(output[-3000:])
        results.path.touch()
    if not options.report:
        # No limit ends these tests early, so a failed one can run again alone.
        name_of = itemgetter("test")
        results.forget(set(map(name_of, results.latest())) if options.retry else (), name_of)
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(partial(run_all, options), range(options.jobs)))
    latest = results.latest()
    unexplained = report(latest, HERE / "failures.yaml")
    operators, layers = agreeing(latest, "operator"), agreeing(latest, "layer")
    print(f"{len(operators)} operators and {len(layers)} layers agree with the CPU in every test")
    return 1 if unexplained or (options.only == "*" and len(operators) < FEWEST_OPERATORS) else 0


if __name__ == "__main__":
    sys.exit(main())
