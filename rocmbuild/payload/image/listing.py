"""List ROCm's files before fixes are applied, and tell afterwards which of them differ."""

import argparse
import json
import os
import shutil
from pathlib import Path
from typing import Dict, List, Tuple

_LISTING = Path("/opt/rocmbuild/files-before-fixes.json")


def _files(prefix: Path) -> Dict[str, List[int]]:
    """Return each plain file's size and time. An exported layer keeps only whole seconds."""
    found = {}
    for parent, folders, names in os.walk(prefix.resolve()):
        folders[:] = [name for name in folders if name != "__pycache__"]
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                status = path.stat()
                found[str(path)] = [status.st_size, int(status.st_mtime)]
    return found


def differences(prefix: Path) -> Tuple[List[Path], List[Path]]:
    """Return the files that are changed or new, and those that are gone. Remove the listing."""
    before, now = json.loads(_LISTING.read_text()), _files(prefix)
    _LISTING.unlink()
    changed = [Path(name) for name in sorted(now) if now[name] != before.get(name)]
    return changed, [Path(name) for name in sorted(before) if name not in now]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--collect", type=Path, help="copies what has changed there, as under /")
    options = parser.parse_args()
    if options.collect is None:
        _LISTING.write_text(json.dumps(_files(options.prefix)))
        return
    options.collect.mkdir()
    for path in differences(options.prefix)[0]:
        copy = options.collect / path.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
        print(f"Fixed {path}")


if __name__ == "__main__":
    main()
