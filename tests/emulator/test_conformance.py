"""Every instruction that the software GPU knows, on every target and each way of running lanes."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from rocmbuild import emulator
from tests.emulator.conformance import (
    cross_lane,
    harness,
    memory,
    modifiers,
    scalar,
    texels,
    vector,
)

pytestmark = [pytest.mark.docker, pytest.mark.network]

WAVES = [(target, 64) for target in emulator.TARGETS] + [("gfx1010", 32), ("gfx1030", 32)]
CPU_FLAGS = {
    "scalar": set(),
    "avx2": {"avx2", "fma", "f16c", "bmi2"},
}
# These end the process or wake the host, so test_faults.py and test_driver.py run them.
TESTED_ELSEWHERE = {"s_trap", "s_sendmsg"}


@cache
def all_cases():
    families = (vector, modifiers, scalar, cross_lane, memory, texels)
    return [case for family in families for case in family.cases()]


@cache
def kernels(target, wave):
    return harness.kernels(all_cases(), target, wave)


def runnable(library, target, wave):
    known = harness.implemented(library, target)
    return [kernel for kernel in kernels(target, wave) if kernel.used <= known]


@pytest.mark.parametrize("lanes", CPU_FLAGS)
@pytest.mark.parametrize(("target", "wave"), WAVES)
def test_instructions_agree_with_the_host(gpu_library, target, wave, lanes):
    if not CPU_FLAGS[lanes] <= set(Path("/proc/cpuinfo").read_text().split()):
        pytest.skip(f"this CPU has no {lanes}")
    faults = harness.faults(gpu_library, target, lanes, runnable(gpu_library, target, wave))
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("target", emulator.TARGETS)
def test_every_known_instruction_has_a_case(gpu_library, target):
    tested = {
        opcode
        for wave in (wave for name, wave in WAVES if name == target)
        for kernel in runnable(gpu_library, target, wave)
        for opcode in kernel.tested
    }
    untested = harness.implemented(gpu_library, target) - tested - TESTED_ELSEWHERE
    assert not untested, " ".join(sorted(untested))


def test_a_wrong_instruction_is_noticed(gpu_library):
    (case,) = (
        case
        for case in all_cases()
        if case.text == "v_mul_f32 D, A, B" and not case.mode.flush32 and not case.mode.rounding
    )
    wrong = harness.Case("v_mul_legacy_f32 D, A, B", case.outcome)
    (fault,) = harness.faults(
        gpu_library, "gfx803", "scalar", harness.kernels([wrong], "gfx803", 64)
    )
    assert fault.startswith("v_mul_legacy_f32 D, A, B: row ")


def test_the_opcode_table_is_llvms():
    script = Path(__file__).parents[2] / "ci" / "opcode_table.py"
    assert subprocess.run([sys.executable, script, "--check"]).returncode == 0
