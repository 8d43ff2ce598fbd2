"""Zips an unpacked wheel again. rocmbuild then renews its RECORD, and compresses it well."""

import re
import shutil
import zipfile
from pathlib import Path

from retarget.host import KERNELS
from retarget.jobs import run
from retarget.places import Places


def trim(places: Places) -> None:
    """Drop symbol tables, and the parts of ROCm 6.0's headers that TensorFlow's do not include.

    The framework's library keeps its symbols, by which the audit finds its check for AVX.
    """
    for library in (places.wheel / KERNELS, *places.package.rglob("*.so")):
        run("/usr/lib/llvm-17/bin/llvm-objcopy", "--strip-all-gnu", library)
    for folder in ("ck", "hipfort", "hipify"):
        shutil.rmtree(places.rocm_headers / folder)


def pack(folder: Path, version: str, out: Path) -> Path:
    """With this version, it satisfies what other packages require of the release."""
    (info,) = folder.glob("*.dist-info")
    name = f"{info.name.partition('-')[0]}-{version}"
    (tag,) = re.findall(r"(?m)^Tag: (\S+)", (info / "WHEEL").read_text())
    # It now needs Debian 13's libraries.
    new_tag = re.sub(r"manylinux\d+", "linux", tag)
    edits = {
        info / "METADATA": (r"(?m)^Version: .*", f"Version: {version}"),
        info / "WHEEL": (re.escape(tag), new_tag),
    }
    out.mkdir(parents=True, exist_ok=True)
    wheel = out / f"{name}-{new_tag}.whl"
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            inside = str(path.relative_to(folder)).replace(info.name, f"{name}.dist-info")
            if path in edits:
                archive.writestr(inside, re.sub(*edits[path], path.read_text(), count=1))
            else:
                archive.write(path, inside)
    return wheel
