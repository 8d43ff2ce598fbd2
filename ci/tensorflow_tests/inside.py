"""Runs in the image: a sample of each file's tests, with a line in results.jsonl for each.

Each file runs in a forked process, as a program, since many make their tests only then. A line is
written before a test starts, too, so a test that ends the process is known afterwards.
"""

import hashlib
import importlib
import json
import os
import re
import runpy
import signal
import sys
import time
import traceback
import unittest
from fnmatch import fnmatch
from pathlib import Path

import tensorflow as tf
from absl import flags
from tensorflow.python.platform import googletest

RESULTS = Path("results.jsonl")
LONGEST_MESSAGE = 1500
# With AMD_LOG_MASK=128, HIP logs each launch. Its own kernels only copy and fill.
LAUNCH = re.compile(r"ShaderName : (?!__amd_rocclr)(\S+)")
NOISE = re.compile(r"^:3:|^\S+ \S+ I |^\s*$")


def write(**fields):
    with RESULTS.open("a") as file:
        print(json.dumps(fields), file=file)


def results_of(path):
    lines = map(json.loads, RESULTS.read_text().splitlines())
    return {result["test"]: result for result in lines if result["test"].partition("::")[0] == path}


def is_full(results, limits):
    on_gpu = sum(bool(result.get("kernels")) for result in results.values())
    seconds = sum(result.get("seconds", 0) for result in results.values())
    return on_gpu >= limits["tests"] or seconds >= limits["seconds"]


def cases_of(suite):
    for case in suite:
        yield from cases_of(case) if isinstance(case, unittest.TestSuite) else [case]


def outcome_of(case):
    result = unittest.TestResult()
    unittest.TestSuite([case]).run(result)
    if problems := result.errors + result.failures:
        lines = [line for line in problems[0][1].splitlines() if not re.match(r"  |$", line)]
        return {"outcome": "failed", "message": "\n".join(lines[1:])[:LONGEST_MESSAGE]}
    if result.skipped:
        return {"outcome": "skipped", "message": result.skipped[0][1]}
    return {"outcome": "passed"}


def run_sample(path, limits, log):
    """Take the tests in the order of their names' hashes, until either limit is reached."""
    flags.FLAGS([path, *limits["flags"]])
    suite = unittest.defaultTestLoader.loadTestsFromModule(sys.modules["__main__"])
    cases = {
        f"{path}::{type(case).__name__}.{case._testMethodName}": case for case in cases_of(suite)
    }
    results = results_of(path)
    for name in sorted(cases, key=lambda name: hashlib.sha256(name.encode()).digest()):
        is_wanted = re.search(limits["only"], name.partition("::")[2]) and name not in results
        if not is_wanted or any(fnmatch(name, glob) for glob in limits["left_out"]):
            continue
        if is_full(results, limits):
            break
        write(test=name, outcome="stopped", message="")
        log.read()
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, limits["timeout"])
        signal.alarm(limits["timeout"] * 20)
        outcome = outcome_of(cases[name])
        seconds = round(time.process_time() - start, 2)
        kernels = sorted({kernel[:100] for kernel in LAUNCH.findall(log.read())})
        results[name] = {"test": name, "seconds": seconds, "kernels": kernels, **outcome}
        write(**results[name])
    os._exit(0)


def run_file(path, limits, log_path):
    with log_path.open("w") as output, log_path.open(errors="replace") as log:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        os.environ.update(limits["env"])
        googletest.main = lambda *_, **__: run_sample(path, limits, log)
        sys.argv = [path]
        sys.path.insert(0, str(Path(path).parent))
        try:
            runpy.run_path(path, run_name="__main__")
        except BaseException:
            traceback.print_exc()
        os._exit(1)


def run_to_the_end(path, limits, log_path):
    """Start again after each test that ends the process, and note why it did."""
    while not is_full(results_of(path), limits):
        child = os.fork() or run_file(path, limits, log_path)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code == 0:
            return
        lines = log_path.read_text(errors="replace").splitlines()
        tail = "\n".join([line[:400] for line in lines if not NOISE.search(line)][-4:])
        stopped = {"outcome": "stopped", "message": f"exit code {code}: {tail}", "seconds": 2}
        if code == -signal.SIGPROF:
            stopped = {"outcome": "too long", "seconds": limits["timeout"]}
        running = [name for name, result in results_of(path).items() if result.get("message") == ""]
        write(test=running[0] if running else path, **stopped)
        if not running:
            return


def find_helpers_in_the_source():
    """The wheel lacks some of the modules that the tests share."""
    for name in ("python.kernel_tests", "compiler"):
        package = importlib.import_module(f"{tf.__name__}.{name}")
        package.__path__.append(str(Path("source", *name.split(".")).resolve()))


def main():
    find_helpers_in_the_source()
    job = Path(sys.argv[1])
    for path, limits in json.loads(job.read_text()).items():
        run_to_the_end(path, limits, job.with_suffix(".out"))


if __name__ == "__main__":
    main()
