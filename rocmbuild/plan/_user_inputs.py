"""Read the user's own patches, sources and wheels. Their paths do not shape the plan."""

import hashlib
import os
import re
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from rocmbuild._files import sha256_of
from rocmbuild._paths import user_path
from rocmbuild._text import spelling_hint
from rocmbuild.catalog import Change, read_diff
from rocmbuild.errors import InputError
from rocmbuild.plan._spec import FixSpec, GivenWheel

_WHEEL_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*) *== *([\w.+!]+)", re.ASCII)


def known_name(name: str, known: Collection[str], flag: str) -> str:
    name = name.strip().lower()
    if name not in known:
        raise InputError(
            "unknown-component",
            f"{flag}: {name!r} is not part of this build.{spelling_hint(name, known)}",
            f"Choose from: {', '.join(sorted(known))}.",
        )
    return name


def read_patches(
    typed: Sequence[str], components: Collection[str], default: str
) -> list[tuple[str, FixSpec]]:
    """Read each ``FILE`` or ``COMPONENT=FILE`` as a fix, in the order given."""
    patches = []
    for text in typed:
        component, path = default, text
        if not os.path.lexists(text) and (named := re.match(r"([\w.+-]+)=(.+)", text, re.DOTALL)):
            component, path = known_name(named[1], components, "--patch"), named[2]
        diff = read_diff(user_path(path))
        name = "user-" + hashlib.sha256(diff.encode(errors="surrogateescape")).hexdigest()[:8]
        patches.append((component, FixSpec(id=name, changes=(Change(diff=diff),))))
    return patches


def read_sources(typed: Sequence[str], names: Collection[str]) -> dict[str, Path]:
    sources = {}
    for text in typed:
        name, _, place = text.partition("=")
        if not place:
            raise InputError("bad-source", f"--source {text!r} has no path.", "Write NAME=PATH.")
        path = user_path(place).absolute()
        if not path.is_file() and not path.is_dir():
            raise InputError(
                "bad-source", f"--source: {path} is not a file or folder.", "Check the path."
            )
        sources[known_name(name, names, "--source")] = path
    return sources


def read_wheel(text: str) -> tuple[GivenWheel, Path | None]:
    """Return the wheel that ``--wheel`` names, and its path if it is a file."""
    path = user_path(text).absolute()
    try:
        if pinned := _WHEEL_REQUIREMENT.fullmatch(text.strip()):
            name = pinned[1].lower().replace("_", "-")
            return GivenWheel(name=f"{name}=={Version(pinned[2])}"), None
        platforms = sorted({tag.platform for tag in parse_wheel_filename(path.name)[3]})
    except (InvalidVersion, InvalidWheelFilename):
        platforms = []
    # The name goes into a COPY instruction.
    if not (platforms and re.fullmatch(r"[\w.+!-]+", path.name, re.ASCII) and path.is_file()):
        raise InputError(
            "bad-wheel",
            f"--wheel {text!r} is neither a wheel file nor a pinned requirement.",
            "Give the path of a .whl file under its own name, or NAME==VERSION.",
        )
    if not any(re.fullmatch(r"any|(many)?linux\w*_x86_64", name) for name in platforms):
        raise InputError(
            "bad-wheel",
            f"{path.name} is for {platforms[0]}, and the image is x86-64 Linux with glibc.",
            "Give a wheel whose name ends in linux_x86_64.whl, or a manylinux one.",
        )
    if not zipfile.is_zipfile(path):
        raise InputError(
            "bad-wheel", f"{path} is damaged: it is not a whole zip file.", "Download it again."
        )
    return GivenWheel(name=path.name, sha256=sha256_of(path)), path


def wheel_identity(wheel: GivenWheel) -> tuple[str, Version, str | None]:
    """Return its distribution, its version, and the Python that a file's name states."""
    if not wheel.sha256:
        name, _, pinned = wheel.name.partition("==")
        return name, Version(pinned), None
    name, version, _, tags = parse_wheel_filename(wheel.name)
    # With the stable ABI, the tag is only the oldest Python that it takes.
    interpreters = ".".join({tag.interpreter for tag in tags if tag.abi != "abi3"})
    python = re.fullmatch(r"cp3(\d+)", interpreters)
    return name, version, f"3.{python[1]}" if python else None
