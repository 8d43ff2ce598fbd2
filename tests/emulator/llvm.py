"""LLVM's assembler and disassembler, the tests' authority on what an encoding means."""

import re
import subprocess
from typing import NamedTuple

_ENCODED = re.compile(r"^\t(\w+).*; encoding: \[(.*)\]$", re.MULTILINE)


class Instruction(NamedTuple):
    opcode: str
    code: bytes


def _llvm_mc(target, lines, *flags):
    command = ["llvm-mc-19", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-show-encoding"]
    done = subprocess.run(
        [*command, *flags], input="\n".join(lines) + "\n", capture_output=True, text=True
    )
    found = [
        Instruction(
            re.sub(r"_(e32|e64|sdwa|dpp)$", "", mnemonic),
            bytes.fromhex(encoding.replace("0x", "").replace(",", "")),
        )
        for mnemonic, encoding in _ENCODED.findall(done.stdout)
    ]
    refused = re.findall(r"^<stdin>:(\d+):\d+: (?:error|warning)", done.stderr, re.MULTILINE)
    return found, {int(number) for number in refused}


def assemble(target, lines, wave=64):
    """Each line's instruction. Lines that the target lacks are left out."""
    lines = list(dict.fromkeys(lines))
    found, refused = _llvm_mc(target, lines, f"-mattr=+wavefrontsize{wave}")
    accepted = [line for number, line in enumerate(lines, 1) if number not in refused]
    return dict(zip(accepted, found, strict=True))


def disassemble(target, codes):
    """The opcodes among these instructions, and the instructions that LLVM does not know."""
    lines = ["[" + " ".join(f"{byte:#x}" for byte in code) + "]" for code in codes]
    found, refused = _llvm_mc(target, lines, "-disassemble")
    return {instruction.opcode for instruction in found}, [
        codes[number - 1] for number in sorted(refused)
    ]
