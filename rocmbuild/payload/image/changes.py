"""Find the files of ROCm that rebuilds and fixes have changed, and keep apt from undoing that."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import Dict, List, NamedTuple

from .listing import differences

CHANGED = Path("/opt/rocmbuild/changed-files.txt")
HELD = Path("/opt/rocmbuild/held-packages.txt")
_DIVERTED = Path("/var/lib/rocmbuild/diverted")


class Packaged(NamedTuple):
    package: str
    md5: str


def _packaged() -> Dict[Path, Packaged]:
    found = {}
    for listing in Path("/var/lib/dpkg/info").glob("*.md5sums"):
        for line in os.fsdecode(listing.read_bytes()).splitlines():
            md5, _, name = line.partition("  ")
            found[Path("/", name)] = Packaged(listing.stem.partition(":")[0], md5)
    return found


def protect(prefix: Path) -> None:
    packaged = _packaged()
    changed, removed = differences(prefix)
    # A step may have installed, updated or removed a package.
    changed = [path for path in changed if path not in packaged or packaged[path].md5 != _md5(path)]
    removed = [path for path in removed if path in packaged]
    packages = sorted({packaged[path].package for path in changed + removed if path in packaged})
    _divert(changed + removed)
    if packages:
        subprocess.check_call(["apt-mark", "hold", *packages])
    CHANGED.write_bytes(b"".join(bytes(path) + b"\n" for path in changed))
    HELD.write_text("".join(f"{name}\n" for name in packages))


def _md5(path: Path) -> str:
    return hashlib.md5(path.read_bytes()).hexdigest()


def _divert(paths: List[Path]) -> None:
    """Make dpkg unpack its own copies elsewhere. A hold alone stops neither a reinstall nor a
    package that is installed later."""
    _DIVERTED.mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(paths):
        command = ["dpkg-divert", "--local", "--divert", str(_DIVERTED / str(number)), "--add"]
        # Newer ones warn unless they get --no-rename, which older ones do not know.
        done = subprocess.run(
            [*command, str(path)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        if done.returncode:
            raise SystemExit(os.fsdecode(done.stdout))


if __name__ == "__main__":
    protect(Path(sys.argv[1]))
