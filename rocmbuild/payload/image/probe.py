"""Describe installed distributions as JSON, for `extend`. Runs on the image's Python.

The arguments name those to try out; with none, it only lists them all.
"""

import csv
import json
import mmap
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any, Dict, List

SITE = Path(sysconfig.get_paths()["purelib"])
_NOT_FOR_IMPORT = re.compile(r"_.*|tests?|testing|docs?|examples?|benchmarks?|scripts|setup")
_IMPORT_SECONDS = 120


def _import_error(module: str) -> str:
    command = [sys.executable, "-B", "-c", "import " + module]
    try:
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=_IMPORT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return "the import does not end"
    if not done.returncode:
        return ""
    lines = done.stdout.decode(errors="replace").strip().splitlines()
    errors = [line for line in lines if re.match(r"[\w.]+(Error|Exception)\b", line)]
    return (errors or lines or [f"exit code {done.returncode}"])[-1][:300]


def _missing_libraries(libraries: List[Path]) -> List[str]:
    done = subprocess.run(
        ["ldd", *map(str, libraries)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    return sorted(set(re.findall(r"(\S+) => not found", done.stdout.decode(errors="replace"))))


def _has_cuda_code(library: Path) -> bool:
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.rfind(b"\0.nv_fatbin\0") >= 0


def _describe(folder: Path, try_out: bool) -> Dict[str, Any]:
    name, _, version = folder.stem.partition("-")
    found: Dict[str, Any] = {"folder": folder.name, "name": name, "version": version}
    if not try_out:
        return found
    with (folder / "RECORD").open(encoding="utf-8", newline="") as record:
        files = [row[0] for row in csv.reader(record) if row]
    paths = [SITE / file for file in files if re.search(r"\.so(\.\d+)*$", file)]
    libraries = [path for path in paths if path.is_file() and path.stat().st_size]
    tops = (re.fullmatch(r"(\w+)(/__init__\.py|\.py|\.[\w.-]*so)", file) for file in files)
    modules = sorted({top.group(1) for top in tops if top})
    errors = []
    for module in modules:
        if not _NOT_FOR_IMPORT.fullmatch(module):
            errors.append(_import_error(module))
    return dict(
        found,
        files=[str(SITE / file) for file in files if not file.endswith((".py", ".pyc"))],
        # One module that imports shows that the others may be optional.
        import_error=errors[0] if errors and all(errors) else "",
        missing_libraries=_missing_libraries(libraries),
        has_cuda_code=any(map(_has_cuda_code, libraries)),
    )


if __name__ == "__main__":
    wanted = [SITE / name for name in sys.argv[1:]] or sorted(SITE.glob("*.dist-info"))
    print(json.dumps([_describe(folder, len(sys.argv) > 1) for folder in wanted]))
