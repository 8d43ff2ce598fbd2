"""Pack a framework's programs with the fixed parts, each behind a script that selects those."""

import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Iterator, List

from ._parts import Parts


def pack_programs(folder: Path, programs: List[str], archive: Path, parts: Parts) -> None:
    """Change ``folder`` in place. A program stays one folder deep, as its run path expects."""
    for name, path in parts.files.items():
        copy = folder / "rocm" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    (folder / "libexec").mkdir(exist_ok=True)
    for name in programs:
        script = folder / "bin" / name
        # One that is a link into bin/ must still find its file.
        shutil.copy(script, folder / "libexec" / name)
    for name in programs:
        script = folder / "bin" / name
        script.unlink()
        script.write_text("".join(f"{line}\n" for line in _launcher(name, parts)))
        script.chmod(0o755)
    pack = ["tar", "--sort=name", "--mtime=@0", "-czf", str(archive), "-C", "/"]
    subprocess.check_call([*pack, str(folder.relative_to("/"))])


def _launcher(program: str, parts: Parts) -> Iterator[str]:
    def inside(name: str) -> str:
        return '"$top"' + shlex.quote(f"/rocm/{name}")

    yield "#!/bin/sh"
    yield "# Starts the program with rocmbuild's fixes to ROCm."
    yield 'top=$(dirname "$(dirname "$(readlink -f "$0")")")'
    for name in parts.in_place:
        own = shlex.quote(f"/{name}")
        yield f"if [ -e {own} ] && ! cmp -s {own} {inside(name)}; then"
        yield f"    echo 'For right results, copy as root' {inside(name)} over {own} >&2; exit 1"
        yield "fi"
    for name, value in parts.defaults.items():
        yield f'[ -n "${{{name}+set}}" ] || export {name}={shlex.quote(value)}'
    for name, folder in parts.folders.items():
        yield f"export {name}={inside(folder)}"
    for name, folders in parts.search_paths.items():
        yield f'export {name}={":".join(map(inside, folders))}"${{{name}:+:${name}}}"'
    yield f'exec "$top"/libexec/{program} "$@"'
