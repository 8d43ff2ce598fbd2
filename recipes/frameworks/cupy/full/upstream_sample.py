"""upstream_sample.py FILE TESTS SECONDS: runs a file's tests, unaltered and in the order of their
names' hashes, until either limit is reached."""

import hashlib
import sys
import time
from fnmatch import fnmatch

import pytest

# The reasons are model-labelled.
LEFT_OUT = [
    # Hundreds of decompositions on one lane each: the first had not ended after 15 CPU-minutes.
    "*::TestSVD*_loop",
    # It expects an error of NumPy, which NumPy 2.5 no longer raises.
    "*::TestNdarrayTakeErrorTypeMismatch*",
    # It passes, but CuPy has marked it as one that must fail on ROCm.
    "*::TestRandint2::test_goodness_of_fit_2",
]


class Sample:
    def __init__(self, tests, seconds):
        self.tests, self.seconds = tests, seconds

    def pytest_runtestloop(self, session):
        end = time.process_time() + self.seconds
        for item in sorted(session.items, key=lambda x: hashlib.sha256(x.nodeid.encode()).digest()):
            if self.tests <= 0 or time.process_time() > end:
                break
            if not any(fnmatch(item.nodeid, glob) for glob in LEFT_OUT):
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        return True

    def pytest_runtest_logreport(self, report):
        self.tests -= report.when == "call" and not report.skipped


path, tests, seconds = sys.argv[1:]
options = ["--quiet", "--tb=line", "--assert=plain", "--disable-warnings"]
options += ["-p", "no:cacheprovider", "-m", "not slow and not multi_gpu"]
code = pytest.main([*options, path], [Sample(int(tests), int(seconds))])
sys.exit(0 if code == pytest.ExitCode.NO_TESTS_COLLECTED else code)
