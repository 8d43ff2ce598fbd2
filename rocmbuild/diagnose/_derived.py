"""Derive the signs that no single pattern can show, such as the GPUs that a log names."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping

from packaging.version import InvalidVersion, Version

from rocmbuild.catalog import GpuTable, Target
from rocmbuild.errors import InputError

Signs = Mapping[str, list[str]]
"""The signs in a log, each with the texts that it captured, in the log's order."""


def _targets(words: Iterable[str], table: GpuTable) -> list[str]:
    found = []
    for word in words:
        with contextlib.suppress(InputError):
            found.append(table.parse(word)[0].name)
    return found


def _overridden_to(signs: Signs, table: GpuTable) -> set[str]:
    return {name for name in table.gpus if Target(name).override in signs.get("override", ())}


def real_targets(signs: Signs, table: GpuTable) -> set[str]:
    """Return the targets of the log's GPUs. An override changes a stated target, but no name."""
    known = (table.by_pci_id(int(text, 16)) for text in signs.get("pci-id", ()))
    named = {*_targets(signs.get("card", ()), table), *(entry[0] for entry in known if entry)}
    overridden = _overridden_to(signs, table)
    stated = set(_targets(signs.get("stated-target", ()), table)) - overridden
    mentioned = set(_targets(signs.get("mentioned-target", ()), table)) - overridden
    return named | stated or (mentioned if len(mentioned) == 1 else set())


def cards_among(targets: set[str], table: GpuTable) -> set[str]:
    """Return the discrete GPUs, or all GPUs if none is discrete."""
    return (targets - _integrated(targets, table)) or targets


def _integrated(targets: Iterable[str], table: GpuTable) -> set[str]:
    return {name for name in targets if name in table.gpus and table.gpus[name].integrated}


def derived_signs(signs: Signs, targets: set[str], table: GpuTable) -> set[str]:
    """Return the names of the derived signs that hold for the log."""
    return {*_gpu_signs(signs, targets, table), *_library_signs(signs), *_pin_signs(signs)}


def _gpu_signs(signs: Signs, targets: set[str], table: GpuTable) -> Iterator[str]:
    integrated = _integrated(targets, table)
    if targets:
        yield "known-gpu"
    elif "nvidia-card" in signs and "amd" not in signs:
        yield "only-nvidia"
    if targets and targets == integrated:
        yield "only-integrated"
    if targets and not integrated:
        yield "only-discrete"
    if targets - integrated and _uses_integrated(signs, table):
        yield "integrated-chosen"
    for name in _overridden_to(signs, table):
        for real in cards_among(targets, table) & table.gpus.keys():
            if name not in (real, table.gpus[real].runs_as):
                yield "wrong-override"
                # From gfx10 on, the members of a family differ in little.
                family = Target(real).version[:2]
                if family != Target(name).version[:2] or family < (10, 0):
                    yield "foreign-override"


def _uses_integrated(signs: Signs, table: GpuTable) -> bool:
    """Judge by the GPU that an error names, else by the one in use, else by the first listed."""
    if failing := _targets(signs.get("failing-target", ()), table):
        return bool(_integrated(failing[:1], table))
    if in_use := _targets(signs.get("device-in-use", ()), table):
        return bool(_integrated(in_use[:1], table))
    listed = _targets(signs.get("stated-target", ()), table)
    if "nameless-device-in-use" in signs:
        # A card that libdrm does not know calls itself "AMD Radeon Graphics" too.
        return not listed or bool(_integrated(listed, table))
    return "devices-chosen" not in signs and bool(_integrated(listed[:1], table))


def _library_signs(signs: Signs) -> Iterator[str]:
    missing = set(signs.get("missing-library", ()))
    stems = {name.partition(".so.")[0] for name in missing if ".so." in name}
    if any(name.partition(".so.")[0] in stems for name in set(signs.get("library", ())) - missing):
        yield "other-version-present"
    if missing.intersection(signs.get("installed-library", ())):
        yield "same-version-present"


def _pin_signs(signs: Signs) -> Iterator[str]:
    # If the index offers both older and newer versions, the Python is not the cause.
    if "pin" not in signs:
        return
    with contextlib.suppress(InvalidVersion):
        pin = Version(signs["pin"][0]).release
        offered = [Version(text).release for text in signs.get("offered-version", ())]
        if offered:
            is_within = min(offered) <= pin <= max(offered)
            yield "pin-within-offered" if is_within else "pin-beyond-offered"
