"""Switches the software GPU's counters on, and reads what they counted."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from rocmbuild import _engine
from rocmbuild.errors import MachineError

_FILE_NAME = "counts.jsonl"
_MOUNTED = "/run/rocmbuild-gpu/counts.jsonl"


class Load(msgspec.Struct, frozen=True, kw_only=True):
    """The work that work-groups give to the parts of a compute unit."""

    vector_instructions: int
    lds_cycles: int
    cache_cycles: int


class Launch(msgspec.Struct, frozen=True, kw_only=True):
    """One launch. The counts are of the work-groups that ran, unless a field says otherwise."""

    kernel: str
    label: str
    workgroups: int
    workgroups_run: int
    workgroup_size: int
    wave_size: int
    units_per_workgroup: int
    """2 in the WGP mode of gfx10, and otherwise 1."""
    vgprs: int
    sgprs: int
    lds_size: int
    scratch_size: int
    """The bytes that each work-item has for spilled registers and its stack."""
    total: Load
    least: Load
    """The least that any one work-group had, field by field."""
    lds_conflict_cycles: int
    scratch_bytes: int
    fetched_bytes: int
    """The distinct bytes that the whole launch read before it wrote them."""
    written_bytes: int
    """The distinct bytes that the whole launch wrote."""
    opcodes: dict[str, int]
    """How often a wave ran each mnemonic."""
    active_lanes: dict[str, int]


def counting(container: _engine.Container, folder: Path, sample: int = 0) -> _engine.Container:
    """Return the container with counters that write into ``folder``.

    With a ``sample``, only so many work-groups of each launch run, and results are wrong.
    """
    path = folder / _FILE_NAME
    path.write_text("")
    # The container's user need not be this one.
    path.chmod(0o666)
    settings = [f"ROCMBUILD_EMULATE_COUNTS={_MOUNTED}", f"ROCMBUILD_EMULATE_SAMPLE={sample}"]
    mounts = [*container.mounts, _engine.Mount(path, _MOUNTED)]
    return replace(container, mounts=mounts, env=[*container.env, *settings])


def read_counts(folder: Path) -> Iterator[Launch]:
    """Yield the launches that were counted into ``folder``, in the order in which they ended."""
    decoder = msgspec.json.Decoder(Launch)
    with (folder / _FILE_NAME).open(encoding="utf-8", errors="replace", newline="\n") as file:
        for number, line in enumerate(file, 1):
            try:
                yield decoder.decode(line)
            except msgspec.DecodeError as error:
                raise MachineError(
                    "bad-counts",
                    f"Line {number} of the software GPU's counts cannot be read: {error}",
                    "Check that the disk has room, and unset ROCMBUILD_EMULATE_LIBRARY.",
                ) from error
