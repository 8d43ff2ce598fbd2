"""upstream_sample.py FILE LIMITS: runs a sample of a file's tests, with lines in results.jsonl.

The file runs in a forked process, as a program, since many make their tests only then. A line is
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
from rocmbuild_full import SOURCE
from tensorflow.python.platform import googletest

RESULTS, LOG = Path("results.jsonl").resolve(), Path("log").resolve()
# HIP's own kernels only copy and fill.
LAUNCH = re.compile(r"ShaderName : (?!__amd_rocclr)")
NOISE = re.compile(r"^:3:|^\S+ \S+ I |^\s*$")
PATH, LIMITS = sys.argv[1], json.loads(sys.argv[2])


def write(**fields):
    with RESULTS.open("a") as file:
        print(json.dumps(fields), file=file)


def results():
    return {line["test"]: line for line in map(json.loads, RESULTS.read_text().splitlines())}


def is_full(so_far):
    on_gpu = sum(result["outcome"] == "passed on the GPU" for result in so_far.values())
    seconds = sum(result["seconds"] for result in so_far.values())
    return on_gpu >= LIMITS["tests"] or seconds >= LIMITS["seconds"]


def tests_of(suite):
    for test in suite:
        yield from tests_of(test) if isinstance(test, unittest.TestSuite) else [test]


def outcome_of(test, log):
    result = unittest.TestResult()
    log.read()
    unittest.TestSuite([test]).run(result)
    if problems := result.errors + result.failures:
        lines = [line for line in problems[0][1].splitlines() if not re.match(r"  |$", line)]
        return {"outcome": "failed", "message": "\n".join(lines[1:])[:500]}
    if result.skipped:
        return {"outcome": "skipped"}
    return {"outcome": "passed on the GPU" if LAUNCH.search(log.read()) else "passed"}


def run_sample(log):
    """Take the tests in the order of their names' hashes, until either limit is reached."""
    flags.FLAGS([PATH, *LIMITS["flags"]])
    suite = unittest.defaultTestLoader.loadTestsFromModule(sys.modules["__main__"])
    tests = {f"{type(test).__name__}.{test._testMethodName}": test for test in tests_of(suite)}
    so_far = results()
    for name in sorted(tests, key=lambda name: hashlib.sha256(name.encode()).digest()):
        is_wanted = re.search(LIMITS["only"], name) and name not in so_far
        if not is_wanted or any(fnmatch(name, glob) for glob in LIMITS["left_out"]):
            continue
        if is_full(so_far):
            break
        write(test=name, outcome="too long", seconds=LIMITS["timeout"])
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, LIMITS["timeout"])
        outcome = outcome_of(tests[name], log)
        so_far[name] = {"test": name, "seconds": time.process_time() - start, **outcome}
        write(**so_far[name])
    os._exit(0)


def run_file():
    with LOG.open("w") as output, LOG.open(errors="replace") as log:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        googletest.main = lambda *_, **__: run_sample(log)
        sys.argv = [PATH]
        sys.path.insert(0, str(Path(PATH).parent))
        try:
            runpy.run_path(PATH, run_name="__main__")
        except BaseException:
            traceback.print_exc()
        os._exit(1)


def main():
    # The wheel lacks some of the modules that the tests share.
    for name in ("python.kernel_tests", "compiler"):
        package = importlib.import_module(f"{tf.__name__}.{name}")
        package.__path__.append(str(SOURCE.joinpath("tensorflow", *name.split("."))))
    RESULTS.touch()
    while not is_full(results()):
        code = os.waitstatus_to_exitcode(os.waitpid(os.fork() or run_file(), 0)[1])
        if code == 0:
            return
        if code != -signal.SIGPROF:
            lines = LOG.read_text(errors="replace").splitlines()
            tail = "\n".join([line[:400] for line in lines if not NOISE.search(line)][-4:])
            sys.exit(f"{[PATH, *results()][-1]} ended its process with {code}:\n{tail}")


main()
