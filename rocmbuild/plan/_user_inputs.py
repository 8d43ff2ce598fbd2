"""The user's own patches, sources and wheels. Their contents shape the plan; their paths do not."""

import hashlib
import os
import re
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path

from rocmbuild._files import sha256_of
from rocmbuild._paths import user_path
from rocmbuild._text import spelling_hint
from rocmbuild.catalog import Change, read_diff
from rocmbuild.errors import InputError
from rocmbuild.plan._spec import FixSpec, GivenWheel

_WHEEL_FILE = re.compile(
    r"(?P<name>[\w.]+)-(?P<version>[\w.+!]+)(?:-\d\w*)?"
    r"-(?P<python>[\w.]+)-(?P<abi>[\w.]+)-(?P<platform>[\w.]+)\.whl",
    re.ASCII,
)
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
    """``FILE`` or ``COMPONENT=FILE``, as fixes in the order given."""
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
                "bad-source", f"--source: {path} is no file or folder.", "Check the path."
            )
        sources[known_name(name, names, "--source")] = path
    return sources


def read_wheel(text: str) -> tuple[GivenWheel, Path | None]:
    if _WHEEL_REQUIREMENT.fullmatch(text.strip()):
        return GivenWheel(name=text.replace(" ", "").strip().lower().replace("_", "-")), None
    path = user_path(text).absolute()
    file = _WHEEL_FILE.fullmatch(path.name)
    if not file or not path.is_file():
        raise InputError(
            "bad-wheel",
            f"--wheel {text!r} is neither a wheel file nor a pinned requirement.",
            "Give the path of a .whl file under its own name, or NAME==VERSION.",
        )
    if not re.search(r"^any$|(?<!musl)linux\w*_x86_64", file["platform"]):
        raise InputError(
            "bad-wheel",
            f"{path.name} is for {file['platform']}, and the image is x86-64 Linux with glibc.",
            "Give a wheel whose name ends in linux_x86_64.whl, or a manylinux one.",
        )
    if not zipfile.is_zipfile(path):
        raise InputError(
            "bad-wheel", f"{path} is damaged: it is not a whole zip file.", "Download it again."
        )
    return GivenWheel(name=path.name, sha256=sha256_of(path)), path


def wheel_identity(wheel: GivenWheel) -> tuple[str, str, str | None]:
    """Its distribution, its version, and the Python that a file's name states."""
    if file := _WHEEL_FILE.fullmatch(wheel.name):
        # With the stable ABI, the tag is only the oldest Python that it takes.
        python = file["abi"] != "abi3" and re.fullmatch(r"cp3(\d+)", file["python"])
        return file["name"], file["version"], f"3.{python[1]}" if python else None
    name, _, version = wheel.name.partition("==")
    return name, version, None
