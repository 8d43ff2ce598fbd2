"""Check a compacted copy against the original, reading both afresh and trusting no plan."""

import json
import os
import signal
import subprocess
import sys
from typing import List, Optional, Sequence, Tuple

from . import _bundles, _elf, _references
from ._bundles import Bundle
from ._elf import Elf
from ._errors import CheckError, UnprovenError
from ._targets import Target

_PROBE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_probe.py")
_LOAD_SECONDS = 300


def check_copy(original: Elf, path: str, kept: Sequence[Target]) -> None:
    with open(path, "rb") as file:
        try:
            copy = Elf(file.fileno())
            registered = _registered(copy)
            _compare_bundles(original, copy, registered, kept)
            _compare_the_rest(original, copy)
        except UnprovenError as error:
            raise CheckError(f"the copy is malformed: {error}") from None
    failure = load_failure(path, registered)
    if failure:
        raise CheckError(f"the original loads, but the copy does not: {failure}")


def _registered(elf: Elf) -> List[Tuple[int, Bundle]]:
    """Return the address of each wrapper's pointer, and the bundle that it reaches."""
    fatbin = elf.section(".hip_fatbin")
    if fatbin is None:
        raise CheckError("the copy has no .hip_fatbin")
    bundles = {bundle.address: bundle for bundle in _bundles.read_bundles(elf, fatbin)}
    registered = []
    for pointer in _references.wrapper_pointers(elf, fatbin):
        if pointer.value not in bundles:
            raise CheckError(f"the pointer at {pointer.slot:#x} reaches no bundle")
        registered.append((pointer.slot, bundles[pointer.value]))
    return registered


def _compare_bundles(
    original: Elf, copy: Elf, after: Sequence[Tuple[int, Bundle]], kept: Sequence[Target]
) -> None:
    before = _registered(original)
    if [slot for slot, _ in before] != [slot for slot, _ in after]:
        raise CheckError("the wrappers have moved")
    compared = set()
    for (slot, old), (_, new) in zip(before, after):
        if (old.address, new.address) in compared:
            continue
        compared.add((old.address, new.address))
        stay, _ = _bundles.split(old, kept)
        if [(e.id, e.size) for e in stay] != [(e.id, e.size) for e in new.entries]:
            raise CheckError(f"the pointer at {slot:#x} reaches a bundle with the wrong entries")
        for source, entry in zip(stay, new.entries):
            if not _same(original, source.address, copy, entry.address, entry.size):
                raise CheckError(f"the {entry.id.decode()} code behind {slot:#x} has changed")


def _compare_the_rest(original: Elf, copy: Elf) -> None:
    for name, section in zip(original.names, original.sections):
        rewritten = name in (".hip_fatbin", ".hipFatBinSegment") or section.type in (
            _elf.SHT_RELA,
            _elf.SHT_DYNSYM,
        )
        loaded = section.flags & _elf.SHF_ALLOC and section.type != _elf.SHT_NOBITS
        address = section.address
        if loaded and not rewritten and not _same(original, address, copy, address, section.size):
            raise CheckError(f"the section {name} has changed")


def _same(first: Elf, address: int, other: Elf, other_address: int, size: int) -> bool:
    if not size:
        return True
    ours = first.chunks(first.offset_of(address, size), size)
    theirs = other.chunks(other.offset_of(other_address, size), size)
    return all(left == right for left, right in zip(ours, theirs))


def load_failure(path: str, registered: Sequence[Tuple[int, Bundle]] = ()) -> Optional[str]:
    """Load the library in a process of its own, and say what went wrong, if anything."""
    expected = [(slot, bundle.address, bundle.header().hex()) for slot, bundle in registered]
    try:
        done = subprocess.run(  # noqa: UP022 (Python 3.6)
            [sys.executable, "-I", "-S", _PROBE, path],
            input=json.dumps(expected).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            timeout=_LOAD_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"still loading after {_LOAD_SECONDS} seconds"
    # A constructor may exit with status 0, so success takes the probe's own last output.
    if done.returncode == 0 and done.stdout.endswith(b"loaded"):
        return None
    reasons = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
    if done.returncode < 0:
        names = {int(number): number.name for number in signal.Signals}
        reasons.insert(0, f"killed by {names.get(-done.returncode, 'a signal')}")
    return ": ".join(reasons) or f"it exits with status {done.returncode}"
