"""Put the fixed parts in a wheel, as a package that the wheel's own packages import first."""

import ast
import codecs
import io
import json
import re
from pathlib import Path
from typing import Iterator

from ..build.wheels import Member, members, write_wheel
from ._parts import Parts

_LOADER = Path(__file__).with_name("_loader.py")
_TOP_MODULE = re.compile(r"([^/]+\.data/(purelib|platlib)/)?\w+(/__init__)?\.py")


def pack_wheel(wheel: Path, result: Path, parts: Parts) -> None:
    write_wheel(result, _contents(wheel, parts))


def _contents(wheel: Path, parts: Parts) -> Iterator[Member]:
    package = f"_{wheel.name.partition('-')[0].lower().replace('.', '_')}_rocm"
    hooked = False
    for member in members(wheel):
        if _TOP_MODULE.fullmatch(member.path):
            hooked = True
            member = member._replace(
                content=io.BytesIO(with_import(member.content.read(), package))
            )
        yield member
    if not hooked:
        yield Member(f"{package}.pth", io.BytesIO(f"import {package}\n".encode()))
    described = {key: value for key, value in parts._asdict().items() if key != "files"}
    yield Member(f"{package}/__init__.py", io.BytesIO(_LOADER.read_bytes()))
    yield Member(f"{package}/parts.json", io.BytesIO(json.dumps(described, indent=1).encode()))
    for name, path in sorted(parts.files.items()):
        with path.open("rb") as file:
            status = path.stat()
            yield Member(f"{package}/{name}", file, status.st_mode << 16, status.st_size)


def with_import(source: bytes, package: str) -> bytes:
    """Import ``package`` before all but the docstring and what comes from ``__future__``."""
    tree = ast.parse(source)
    body = tree.body if ast.get_docstring(tree) is None else tree.body[1:]
    code = [statement for statement in body if getattr(statement, "module", "") != "__future__"]
    source = source[len(codecs.BOM_UTF8) :] if source.startswith(codecs.BOM_UTF8) else source
    lines = (source if source.endswith(b"\n") else source + b"\n").splitlines(keepends=True)
    at = len(lines)
    if code:
        at = (
            min(
                statement.lineno for statement in [code[0], *getattr(code[0], "decorator_list", [])]
            )
            - 1
        )
    lines.insert(at, f'__import__("{package}")  # rocmbuild\'s fixes to ROCm\n'.encode())
    return b"".join(lines)
