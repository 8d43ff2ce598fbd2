"""Run the measurements in a process of their own, and print the report."""

import argparse
import functools
import json
import sys
from typing import List

from ..smoke._main import EXIT_CODES
from ..smoke._supervisor import supervise
from ..smoke._worker import work
from ._measure import measure


def main(arguments: List[str]) -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--backend", required=True)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--timeout", type=int, default=600)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--report-to", type=int)
    options = parser.parse_args(arguments)
    if options.report_to is not None:
        work(functools.partial(measure, options.backend, options.cpu), options.report_to)
        return 0
    report = supervise([sys.executable, "-m", str(__package__), *arguments], options.timeout)
    print(json.dumps(report))
    return EXIT_CODES[report["status"]]
