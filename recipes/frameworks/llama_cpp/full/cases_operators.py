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
# The usual sample leaves out all the cases that reach some kernel of these.
DEARER = {
    "ACC": "1e6,5e6",
    "CROSS_ENTROPY_LOSS_BACK": "1e5,1e5",
    "GATED_LINEAR_ATTN": "1e6,1e6",
    "LIGHTNING_INDEXER": "1e5,2e6",
    "MUL_MAT_HADAMARD": "3e6,2e7",
    "OPT_STEP_ADAMW": "1e5,1e5",
    "RWKV_WKV6": "1e6,1e6",
    "RWKV_WKV7": "1e6,1e6",
    "SSM_SCAN": "3e5,2e6",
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


@case(operator=list(DEARER))
def dearer(operator):
    compare(operator, DEARER[operator])


@case()
def scan_of_mamba_1():
    compare("SSM_SCAN", "2e7,2e7", "d_state=16,")


@case()
def quantised_cache():
    compare("FLASH_ATTN_EXT", "1e5,2e6", "type_K=q8_0,type_V=q8_0")


@case()
def products():
    compare("MUL_MAT", "3e3,5e6")


@case()
def experts():
    compare("MUL_MAT_ID", "3e4,5e6")


@case(heads={"64": "^hsk=64,", "128": "^hsk=128,", "others": "^(?!hsk=(64|128),)"})
def attention(heads):
    compare("FLASH_ATTN_EXT", "1e5,2e7", heads)
