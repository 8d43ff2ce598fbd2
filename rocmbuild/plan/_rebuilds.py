"""Choose the ROCm libraries that a build compiles."""

import re
from collections.abc import Iterable, Sequence

from rocmbuild.errors import InputError
from rocmbuild.plan._combination import Combination
from rocmbuild.plan._user_inputs import known_name


def choose_rebuilds(
    combination: Combination, typed: Sequence[str], patched: Iterable[str], replaced: Iterable[str]
) -> dict[str, list[str]]:
    """Return each library with its reasons, compilers first. The arguments after ``combination``
    come from ``--rebuild``, ``--patch`` and ``--source``."""
    asked = [(combination.library, "--library asks for it")] if combination.library else []
    for word in filter(str.strip, re.split(r"[,;]", ",".join(typed))):
        name = known_name(word, combination.libraries, "--rebuild")
        asked.append((name, "--rebuild asks for it"))
    asked += [(combination.owners[name], "--patch changes it") for name in patched]
    asked += [(combination.owners[name], "--source replaces it") for name in replaced]
    # With --allow-unsupported, a library that cannot be rebuilt is left as it is.
    rebuilds = {
        name: list(reasons)
        for name, reasons in combination.rebuilds.items()
        if not combination.why_not_rebuilt(name)
    }
    for name, reason in asked:
        if name not in combination.libraries:
            continue
        if why := combination.why_not_rebuilt(name):
            raise InputError(
                "cannot-rebuild",
                f"{name} cannot be built on ROCm {combination.rocm.name}: {why}.",
                "Choose another --rocm, or add what is missing with --recipes.",
            )
        if reason not in rebuilds.setdefault(name, []):
            rebuilds[name].append(reason)
    # In front of a rebuilt library, an overlay would hide that library's fixes.
    for overlay, library in combination.overlays.items():
        if library in rebuilds and overlay in rebuilds:
            del rebuilds[overlay]
            rebuilds[library].append(f"it takes over the fixes of {overlay}")
    order = sorted(rebuilds, key=lambda name: (name not in combination.compilers, name))
    return {name: rebuilds[name] for name in order}
