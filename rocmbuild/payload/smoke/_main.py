"""Read the options, run the test in a process of its own, and print the report."""

import argparse
import functools
import json
import os
import pkgutil
import sys
from typing import Any, Dict, List, Tuple

from ._interface import Tell
from ._supervisor import supervise
from ._worker import work

EXIT_CODES = {
    "passed": 0,
    "emulated": 0,
    "self-test": 0,
    "failed": 1,
    "bad-data": 2,
    "bad-option": 2,
    "absent": 2,
    "no-gpu": 3,
    "inconclusive": 3,
}
_PREFIX = "_backend_"


def _options(arguments: List[str]) -> argparse.Namespace:
    modules = [module[1] for module in pkgutil.iter_modules([os.path.dirname(__file__)])]
    backends = [name[len(_PREFIX) :] for name in modules if name.startswith(_PREFIX)]
    parser = argparse.ArgumentParser(
        prog="rocmbuild-smoke",
        description="Train MNIST on the GPU, and compare its arithmetic with the CPU's.",
        epilog="Exit codes: 0 passed, emulated or self-test; 1 failed; 2 wrong input; "
        "3 no GPU, or inconclusive. The bundled images are from the MNIST database by Yann LeCun, "
        "Corinna Cortes and Christopher Burges (CC BY-SA 3.0).",
    )
    test = parser.add_mutually_exclusive_group(required=True)
    test.add_argument("--backend", choices=backends, help="the framework")
    test.add_argument(
        "--command",
        type=json.loads,
        metavar="JSON",
        help="a framework's own test, as a list of words",
    )
    parser.add_argument("--title", default="the framework", help="whose test --command is")
    parser.add_argument(
        "--cpu", action="store_true", help="try the test itself on the CPU; this is never a pass"
    )
    parser.add_argument("--data", metavar="DIR", help="train on the full MNIST set in DIR")
    parser.add_argument(
        "--profiler", action="store_true", help="also check that the profiler records GPU kernels"
    )
    parser.add_argument(
        "--timeout",
        type=int,
        default=600,
        metavar="SECONDS",
        help="call it a hang when one step takes this long (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the report as one line of JSON")
    parser.add_argument("--report-to", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args(arguments)
    if not 0 < options.timeout <= 86400:
        parser.error("--timeout takes 1 to 86400 seconds")
    return options


def _format_report(report: Dict[str, Any]) -> str:
    rows = [(key, report[key]) for key in ("framework", "device", "gfx", "kernel") if report[key]]
    for key, form in (("accuracy", ".2%"), ("drift", ".1e"), ("images_per_second", ",.0f")):
        if report[key] is not None:
            rows.append((key.replace("_", " "), format(report[key], form)))
    rows.append((report["status"], report["message"]))
    return "\n".join(f"{name + ':':19}{value}" for name, value in rows)


def _test(options: argparse.Namespace, tell: Tell) -> Tuple[str, str]:
    if options.command:
        if options.cpu or options.data or options.profiler:
            return "bad-option", "This framework's own test takes no --cpu, --data or --profiler."
        from ._command import examine

        return examine(options.title, options.command, tell)
    from ._examine import load_and_examine

    module = _PREFIX + options.backend
    return load_and_examine(module, options.cpu, options.data, options.profiler, tell)


def main(arguments: List[str]) -> int:
    options = _options(arguments)
    if options.report_to is not None:
        work(functools.partial(_test, options), options.report_to)
        return 0
    try:
        report = supervise([sys.executable, "-m", str(__package__), *arguments], options.timeout)
    except KeyboardInterrupt:
        return 130
    print(json.dumps(report) if options.json else _format_report(report))
    return EXIT_CODES[report["status"]]
