"""Wraps each case in a kernel that loads and stores its rows, runs them all, and compares."""

import ctypes
import os
import pickle
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.emulator import llvm, runtime
from tests.emulator.conformance.case import GFX10, ROW_BYTES, Case, Row
from tests.emulator.conformance.numbers import agrees

# v0 is the lane in its work-group, v1 the row's offset, and s[12:15] describes all rows.
_ROW = "v1, s[12:15], 0 offen offset"
_PROLOGUE = f"""
    s_load_dwordx4 s[12:15], s[4:5], 0; s_mul_i32 s10, s8, WORKGROUP; s_movk_i32 s11, {ROW_BYTES};
    v_or_b32 v1, s10, v0; v_mul_u32_u24 v1, s11, v1; s_waitcnt 0;
    buffer_load_dwordx4 A4, {_ROW}:0; buffer_load_dwordx4 B4, {_ROW}:16;
    buffer_load_dwordx4 C4, {_ROW}:32; buffer_load_dwordx4 D4, {_ROW}:48;
    buffer_load_dwordx2 v[20:21], {_ROW}:64; s_waitcnt 0;
    v_cmp_ne_u32 VCC, 0, v20; v_cmp_ne_u32_e64 SAVED, 0, v21; s_mov_mask EXEC, SAVED"""
_EPILOGUE = f"""
    s_waitcnt 0; s_mov_mask SAVED, EXEC; s_mov_mask EXEC, -1;
    v_cndmask_b32_e64 v20, 0, 1, VCC; v_cndmask_b32_e64 v21, 0, 1, SAVED;
    buffer_store_dwordx4 A4, {_ROW}:0; buffer_store_dwordx4 B4, {_ROW}:16;
    buffer_store_dwordx4 C4, {_ROW}:32; buffer_store_dwordx4 D4, {_ROW}:48;
    buffer_store_dwordx2 v[20:21], {_ROW}:64; s_endpgm"""
_FIRST_REGISTER = {"A": 4, "B": 8, "C": 12, "D": 16}


@dataclass
class Kernel:
    case: Case
    code: bytes
    workgroup: int
    tested: set
    used: set


@cache
def implemented(library, target):
    listing = ctypes.CDLL(str(library)).rocmbuild_gpu_instructions
    listing.restype = ctypes.c_char_p
    return frozenset(listing(target.encode()).decode().split())


@cache
def _lines(text, wave, workgroup):
    def register(match):
        first = _FIRST_REGISTER[match[1]] + int(match[3] or 0)
        return f"v[{first}:{first + int(match[2]) - 1}]" if match[2] else f"v{first}"

    wide = wave == 64
    names = {
        "VCC": "vcc" if wide else "vcc_lo",
        "EXEC": "exec" if wide else "exec_lo",
        "MASK": "s[24:25]" if wide else "s24",
        "SAVED": "s[26:27]" if wide else "s26",
        "s_mov_mask": f"s_mov_b{wave}",
        "WAVE": str(wave),
        "WORKGROUP": str(workgroup),
    }
    text = re.sub(r"\b([ABCD])([1-4])?(?:\.([1-3]))?\b", register, text)
    text = re.sub(rf"\b({'|'.join(names)})\b", lambda match: names[match[1]], text)
    return [line.strip() for line in text.split(";") if line.strip()]


def kernels(cases, target, wave):
    """A kernel for each case that exists on the target."""
    parts = {
        case: [
            _lines(text, wave, case.workgroup or wave)
            for text in (_PROLOGUE, case.before, case.text, case.after, _EPILOGUE)
        ]
        for case in cases
        if target in case.targets and case.wave in (None, wave)
    }
    every_line = (line for texts in parts.values() for lines in texts for line in lines)
    known = llvm.assemble(target, every_line, wave)
    found = []
    for case, texts in parts.items():
        instructions = [known.get(line) for lines in texts for line in lines]
        if all(instructions):
            code = b"".join(instruction.code for instruction in instructions)
            code = runtime.kernel(code, wave == 32, case.mode.register, case.mode.ieee)
            tested = {known[line].opcode for line in texts[2]}
            used = {instruction.opcode for instruction in instructions}
            found.append(Kernel(case, code, case.workgroup or wave, tested, used))
    return found


def faults(library, target, lanes, to_run):
    """A line for each kernel that went wrong. After one that stops the GPU, a new GPU goes on."""
    found = []
    waiting = list(to_run)
    settings = {"ROCMBUILD_EMULATE": target, "ROCMBUILD_EMULATE_LANES": lanes}
    while waiting:
        jobs = [
            (kernel.code, kernel.workgroup, kernel.case.outcome.rows.packed) for kernel in waiting
        ]
        done = subprocess.run(
            [sys.executable, "-m", "tests.emulator.conformance.worker", str(library)],
            input=pickle.dumps((target in GFX10, ROW_BYTES, jobs)),
            env=os.environ | settings,
            cwd=Path(__file__).parents[3],
            capture_output=True,
        )
        start = 0
        while waiting:
            case = waiting.pop(0).case
            end = start + len(case.outcome.rows.packed)
            if end > len(done.stdout):
                assert b"Traceback" not in done.stderr, done.stderr.decode()
                if not (case.may_refuse and done.returncode == 3):
                    found.append(f"{case.text}: exit {done.returncode}, {done.stderr.decode()}")
                break
            if difference := _difference(case.outcome, done.stdout[start:end]):
                mode = "" if case.mode == Case.mode else f" in {case.mode}"
                found.append(f"{case.text}{mode}: {difference}")
            start = end
    return found


def _difference(outcome, output):
    packed = outcome.expected.packed
    if output == packed or hash(output) in outcome.accepted:
        return None
    for index, expected in enumerate(outcome.expected):
        place = slice(index * ROW_BYTES, (index + 1) * ROW_BYTES)
        if output[place] == packed[place]:
            continue
        for name, wanted, got in zip(Row._fields, expected, Row.unpack(output[place]), strict=True):
            if not agrees(wanted, got):
                given = " ".join(
                    f"{n}={_words(v)}" for n, v in outcome.rows[index]._asdict().items()
                )
                return f"row {index}, {name} is {_words(got)}, not {_words(wanted)}; given {given}"
    outcome.accepted.add(hash(output))
    return None


def _words(number):
    """The registers, lowest first."""
    count = 4 if number > 1 else 1
    return ",".join(f"{number >> 32 * index & 0xFFFFFFFF:x}" for index in range(count))
