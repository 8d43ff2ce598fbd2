"""Makes the changes to AMD's host code. No address moves. docs/frameworks.md lists them."""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from retarget.elf import FUNCTION, Elf
from retarget.places import BuildError

FRAMEWORK, KERNELS = "tensorflow/libtensorflow_framework.so.2", "tensorflow/libtensorflow_cc.so.2"

SWITCHED_OFF = {
    FRAMEWORK: {"gpu_fusion_pass.cc"},
    KERNELS: {
        "cwise_op_fma.cc",
        "cwise_op_gpu_fma.cu.cc",
        "gpu_fusion_ops_batchnormactv.cc",
        "gpu_fusion_ops_convbiasactv.cc",
        "gpu_fusion_ops_custom.cc",
        "gpu_fusion_ops_custom.cu.cc",
    },
}
"""The fork's passes that fuse operations, and the kernels that only those passes ask for."""

# The fork lost the comma between the last two.
_AMDS_LIST = b"gfx900 gfx906 gfx908 gfx90a gfx940 gfx941 gfx942 gfx1030gfx1100".split()
_LIST_USERS = re.compile(
    r"BaseGPUDeviceFactory17GetValidDeviceIds|PlatformUtil18GetStreamExecutors"
)
_LOAD_ADDRESS = re.compile(rb"\x48\x8d\x35(....)", re.DOTALL)  # lea OFFSET(%rip), %rsi
_TYPE_CONVERTER = re.compile(r"16ToMIOpenDataType.*constprop\.0$")
_LOAD_TABLE = re.compile(rb"\x48\x8d\x0d(....)", re.DOTALL)  # lea OFFSET(%rip), %rcx
_CASES, _INT8 = "<8i", 3
_RETURN = b"\xc3"
# jmp END; lea NAME(%rsp), %rsi. The result is in %bl at END.
_LOAD_NAME = re.compile(rb"\xeb.\x48\x8d\xb4\x24(....)", re.DOTALL)


def is_switched_off(library: str, file: str) -> bool:
    return file in SWITCHED_OFF.get(library, ())


def switch_off(elf: Elf, files: set[str]) -> None:
    """Make the files' constructors return at once, so that they register nothing."""
    found = set()
    for symbol in elf.symbols():
        is_constructor = symbol.name in (f"_GLOBAL__sub_I_{symbol.file}", "__hip_module_ctor")
        if symbol.file in files and is_constructor:
            elf.write(elf.offset_of(symbol.address), _RETURN)
            found.add(symbol.file)
    if files != found:
        raise BuildError(f"The wheel has no constructor of {', '.join(sorted(files - found))}.")


def _allow_lists(elf: Elf) -> Iterator[list[int]]:
    """Yield, for each inlined copy of the list, the addresses of the operands that name it."""
    for symbol in elf.symbols():
        if symbol.kind != FUNCTION or not _LIST_USERS.search(symbol.name):
            continue
        start, names, operands = elf.offset_of(symbol.address), [], []
        for found in _LOAD_ADDRESS.finditer(elf.data[start : start + symbol.size]):
            at = start + found.end() + struct.unpack("<i", found[1])[0]
            names.append(elf.data[max(at, 0) : at + 16].partition(b"\0")[0])
            operands.append(start + found.start(1))
            if names[-len(_AMDS_LIST) :] == _AMDS_LIST:
                yield operands[-len(_AMDS_LIST) :]


def allow(elf: Elf, names: Sequence[int]) -> None:
    """Make the list of accepted GPUs consist of the strings at these offsets.

    Code and constants lie in one segment, so their offsets are as far apart as their addresses.
    """
    lists = list(_allow_lists(elf))
    if not lists or len(names) > len(_AMDS_LIST):
        raise BuildError(f"The wheel has no list of GPUs that {len(names)} would fit in.")
    for operands in lists:
        for at, operand in enumerate(operands):
            elf.write(operand, struct.pack("<i", names[at % len(names)] - operand - 4))


def refuse_types(elf: Elf) -> None:
    """Make a type that MIOpen lacks pass as int8, which it refuses. The host code would abort."""
    (function,) = (symbol for symbol in elf.symbols() if _TYPE_CONVERTER.search(symbol.name))
    start = elf.offset_of(function.address)
    (switch,) = _LOAD_TABLE.finditer(elf.data[start : start + function.size])
    table = start + switch.end() + struct.unpack("<i", switch[1])[0]
    cases = struct.unpack_from(_CASES, elf.data, table)
    # The compiler has moved the cases that abort out of the function.
    kept = [case if 0 <= table + case - start < function.size else cases[_INT8] for case in cases]
    elf.write(table, struct.pack(_CASES, *kept))


def narrow_waves(elf: Elf) -> None:
    """Make the reductions take every gfx1* for 32 lanes, not only gfx10*. With 64, their sums
    would be wrong on gfx11."""
    (function,) = (symbol for symbol in elf.symbols() if "7functor7isGfx10E" in symbol.name)
    start = elf.offset_of(function.address)
    (load,) = _LOAD_NAME.finditer(elf.data[start : start + function.size])
    # cmpl $"gfx1", NAME(%rsp); sete %bl; and a jump back to the one before.
    elf.write(start + load.start() + 2, b"\x81\xbc\x24%bgfx1\x0f\x94\xc3\xeb\xee" % load[1])


def rename_variable(elf: Elf) -> None:
    """A user's ROCM_PATH must not lead XLA past the fixed compiler, nor ours mislead hipcc."""
    places = list(elf.find_all(".rodata", b"\0ROCM_PATH\0"))
    if not places:
        raise BuildError("The wheel does not read ROCM_PATH.")
    for at in places:
        elf.write(at, b"\0TF_ROCDIR\0")


def describe_list(package: Path, names: Sequence[str]) -> None:
    """Make the header say what the code now does, for extensions and for the audit."""
    listed = ", ".join(f'"{name}"' for name in names)
    for header in package.glob("include/**/stream_executor/device_description.h"):
        pattern = r"( supported_gfx_versions\(\) \{\s*return \{)[^}]*"
        header.write_text(re.sub(pattern, rf"\g<1>{listed}", header.read_text()))


def change_host(wheel: Path, names: Mapping[str, Mapping[str, int]]) -> None:
    """``names`` says where in each library the name of each target lies."""
    for library, files in SWITCHED_OFF.items():
        elf = Elf.open(wheel / library, writable=True)
        switch_off(elf, files)
        refuse_types(elf)
        allow(elf, list(names[library].values()))
    elf = Elf.open(wheel / KERNELS, writable=True)
    narrow_waves(elf)
    rename_variable(elf)
    describe_list(wheel / "tensorflow", list(names[KERNELS]))
