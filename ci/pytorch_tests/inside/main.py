"""main.py JOB JOBS GLOB: runs one job's share of the tests, and adds to results.jsonl."""

import ctypes
import faulthandler
import json
import sys
import time
import warnings
import zlib
from fnmatch import fnmatch
from pathlib import Path
from unittest import SkipTest

import features
import models
import regressions
import samples
import sizes

RESULTS = Path("results.jsonl")
TIMEOUT = 300
LONGEST_MESSAGE = 1500


def write(**fields):
    with RESULTS.open("a") as file:
        print(json.dumps(fields), file=file)


def outcome_of(test):
    launches = ctypes.CDLL(None).rocmbuild_gpu_dispatches
    before = launches()
    try:
        test()
    except SkipTest as reason:
        return {"outcome": "skipped", "message": str(reason)}
    except Exception as error:
        message = f"{type(error).__name__}: {error}"
        return {"outcome": "failed", "message": message[:LONGEST_MESSAGE]}
    return {"outcome": "passed", "launches": launches() - before}


def main():
    job, jobs, only = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    done = {json.loads(line)["test"] for line in RESULTS.read_text().splitlines()}
    warnings.simplefilter("ignore")
    for module in (features, regressions, models, sizes, samples):
        for name, test in module.tests():
            # An operator's tests stay together, as they share the kernels that it compiles.
            is_mine = zlib.crc32(name.split("::")[1].encode()) % jobs == job
            if is_mine and name not in done and fnmatch(name, only):
                write(test=name, outcome="stopped", message="", job=job)
                faulthandler.dump_traceback_later(TIMEOUT, exit=True)
                start = time.process_time()
                outcome = outcome_of(test)
                write(test=name, seconds=round(time.process_time() - start, 2), **outcome)


if __name__ == "__main__":
    main()
