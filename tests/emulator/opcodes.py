"""Which opcodes an image's GPU code holds."""

import subprocess
from collections import defaultdict
from pathlib import Path

from rocmbuild import _engine
from tests.emulator import llvm
from tests.emulator.conformance.harness import implemented

_MACHINES = {"gfx803": 0x2A, "gfx900": 0x2C, "gfx906": 0x2F, "gfx1010": 0x33, "gfx1030": 0x36}
_PADDING = {"s_code_end", "v_illegal"}


def opcodes_by_file(image, target, scratch):
    """An instruction that LLVM does not know is given in hexadecimal."""
    source = Path(__file__).parent / "inside" / "sample_instructions.cpp"
    subprocess.run(["g++", "-O2", "-static", source, "-o", scratch / "sample"], check=True)
    find = ["find", "/", "-xdev", "-type", "f", "-size", "+1k"]
    done = _engine.run_container(
        _engine.Container(
            image=image,
            entrypoint="",
            command=[*find, "-exec", "/sample", str(_MACHINES[target]), "{}", "+"],
            mounts=[_engine.Mount(scratch / "sample", "/sample", read_only=True)],
            network="none",
            user="0",
        )
    )
    assert done.returncode == 0, done.stderr
    samples = defaultdict(list)
    for line in done.stdout.splitlines():
        code, path = line.split(" ", 1)
        samples[Path(path).name].append(bytes.fromhex(code))
    found = {name: llvm.disassemble(target, codes) for name, codes in samples.items()}
    return {name: known | {code.hex() for code in rest} for name, (known, rest) in found.items()}


def unemulated_opcodes(found, library, target):
    """Those that the software GPU lacks, by file. Each of the others has a conformance case."""
    known = implemented(library, target) | _PADDING
    return {name: opcodes - known for name, opcodes in found.items() if opcodes - known}
