"""ggml's own tests, which compare each operator and each fusion with the CPU.

A card runs them all. The software GPU runs the cheap ones and a sample of the others.
"""

import re
import subprocess
from os import environ

from rocmbuild_full import EMULATED, case, expect

# These match every name but the three below. A pattern with a "(" would be taken for a case.
OTHERS = {
    "A-B": "^[AB]",
    "C": "^C",
    "D-H": "^[DEGH]|^F[^L]|^FL[^A]|^FLASH_ATTN_EXT.",
    "I-L": "^[I-L]",
    "M": "^M[^U]|^MUL$|^MUL_[^M]|^MUL_M[^A]|^MUL_MAT_[^I]|^MUL_MAT_ID.",
    "N-R": "^[N-R]",
    "S": "^S",
    "T-Z": "^[^A-S]",
}


def compare(operators, sample, parameters=""):
    """``sample`` is as patches/llama-cpp-test-sample defines it."""
    done = subprocess.run(
        ["test-backend-ops", "-b", "ROCm0", "-o", operators, "-p", parameters],
        env=environ | ({"GGML_TEST_SAMPLE": sample} if EMULATED else {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    lines = [line for line in done.stdout.splitlines() if not re.search("OK|not supported", line)]
    total = re.search(r"(\d+)/(\d+) tests passed", done.stdout)
    passed = done.returncode == 0 and total and total[1] == total[2] != "0"
    expect(passed, "\n".join(lines[-30:]))
    print(total[0])


@case(names=OTHERS)
def others(names):
    compare(names, "5e3,5e6")


@case()
def products():
    compare("MUL_MAT", "3e3,5e6")


@case()
def experts():
    compare("MUL_MAT_ID", "3e4,5e6")


@case(heads={"64": "^hsk=64,", "128": "^hsk=128,", "others": "^(?!hsk=(64|128),)"})
def attention(heads):
    compare("FLASH_ATTN_EXT", "1e5,2e7", heads)
