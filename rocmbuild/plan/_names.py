"""Name images, wheels and result folders."""

import re
from dataclasses import dataclass

from rocmbuild.plan._combination import Combination

_LONGEST_TAG = 128 - len("-rehearsal")


@dataclass(frozen=True)
class Names:
    name: str
    image: str | None = None
    wheel_version: str | None = None


def names_for(combination: Combination, digest: str, custom: bool) -> Names:
    gfx = ".".join(target.label for target in combination.targets.compiled)
    ref = re.sub(r"[^a-z0-9]+", ".", combination.ref.lower()).strip(".")[:12].strip(".")
    version = combination.facts.version
    python = f"py{combination.python}" if combination.python else ""
    head = "-".join(filter(None, [version, ref, f"rocm{combination.rocm.name}", python]))
    suffix = digest[:8] if custom else ""
    if len(head) + len(gfx) + 10 > _LONGEST_TAG:
        gfx, suffix = f"{len(combination.targets.compiled)}targets", digest[:8]
    tag = "-".join(filter(None, [head, gfx, suffix])).replace("+", ".")
    if combination.framework is None:
        return Names(f"{combination.library}-{tag}")
    # A part of digits alone would lose its leading zeros when pip normalises the version.
    parts = re.split(r"[-_+.]+", f"rocm{combination.rocm.name}.{gfx}.{suffix}".strip("."))
    local = ".".join(str(int(part)) if part.isdigit() else part for part in parts)
    name = combination.framework.name
    return Names(f"{name}-{tag}", f"rocmbuild/{name}:{tag}", f"{version}+{local}")
