"""Read the kernel's files. A missing or unreadable file counts as empty."""

import os
import re
from pathlib import Path


def default_sysroot() -> Path:
    """Return the folder that holds sys, dev and proc. ROCMBUILD_SYSROOT moves it."""
    return Path(os.environ.get("ROCMBUILD_SYSROOT") or "/")


def read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def read_number(path: Path, base: int = 10) -> int | None:
    try:
        return int(read(path), base)
    except ValueError:
        return None


def read_pairs(path: Path) -> dict[str, int]:
    """Parse lines of a name and a decimal number, as in meminfo and KFD's properties."""
    pairs = re.findall(r"^\s*(\w+):?[ \t]+(\d{1,20})\b", read(path), re.MULTILINE)
    return {name: int(value) for name, value in pairs}


def cpu_flags(sysroot: Path | None = None) -> frozenset[str]:
    """Return the processor's features as /proc/cpuinfo spells them, or none if unknown."""
    text = read((sysroot or default_sysroot()) / "proc/cpuinfo")
    found = re.search(r"^flags\s*:(.*)", text, re.MULTILINE)
    return frozenset(found[1].split() if found else ())


def kernel_version(release: str) -> tuple[int, ...]:
    """Return three numbers, or none if the text does not start with a version."""
    found = re.match(r"(\d+)\.(\d+)(?:\.(\d+))?", release)
    return tuple(map(int, found.groups("0"))) if found else ()


def kernel_release(sysroot: Path) -> str | None:
    banner = re.match(r"Linux version (\S+)", read(sysroot / "proc/version"))
    return read(sysroot / "proc/sys/kernel/osrelease") or (banner[1] if banner else None)
