"""List the files that a rendered Dockerfile takes from its context."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
from msgspec import structs

from rocmbuild._paths import PAYLOAD
from rocmbuild.plan import _payload
from rocmbuild.plan._comments import strip_python, strip_shell
from rocmbuild.plan._instructions import read_stages
from rocmbuild.plan._spec import ImageSpec, Spec


@dataclass(frozen=True)
class ContextFile:
    name: str
    content: bytes
    executable: bool = False


def context_files(spec: Spec, dockerfile: str) -> list[ContextFile]:
    """Return all but the user's own sources and wheels, which go in ``local/``."""
    paths = {path for stage in read_stages(dockerfile).values() for path in stage.context_paths}
    return [file for path in sorted(paths) for file in files_at(spec, path)]


def files_at(spec: Spec, path: str) -> Iterator[ContextFile]:
    """Yield the file of the context that has this path, or those in the folder that has it."""
    folder, _, name = path.partition("/")
    if folder == "payload" and name == "smoke":
        assert spec.image is not None
        for file in _payload.smoke_files(spec.image.smoke):
            yield ContextFile(f"payload/{file.relative_to(PAYLOAD)}", _read(file))
    elif folder == "payload":
        yield from _payload_files(name)
    elif folder == "files":
        yield ContextFile(path, spec.files[name].encode())
    elif folder == "fixes":
        yield from _fix_files(spec, path)
    elif folder == "smoke":
        yield ContextFile(path, spec.files[name].encode(), executable=True)
    elif folder == "rocmbuild-smoke":
        assert spec.image is not None
        yield _launcher(spec.image)
    elif folder != "local":
        raise AssertionError(f"A template names {path}, which no context has.")


@cache
def _read(path: Path) -> bytes:
    if path.suffix == ".py":
        return strip_python(path.read_text("utf-8")).encode()
    if path.parent == PAYLOAD / "bin":
        return strip_shell(path.read_text("utf-8")).encode()
    return path.read_bytes()


@cache
def _payload_files(name: str) -> list[ContextFile]:
    if name == "bin":
        tools = _payload.base_tools()
        return [ContextFile(f"payload/bin/{tool.name}", _read(tool), True) for tool in tools]
    if name.startswith("tools/"):
        return [ContextFile(f"payload/{name}", _read(PAYLOAD / "bin" / Path(name).name), True)]
    return [
        ContextFile(f"payload/{name}/{file.relative_to(PAYLOAD)}", _read(file))
        for file in _payload.program_files(name)
    ]


def _fix_files(spec: Spec, folder: str) -> Iterator[ContextFile]:
    """Yield a fix's diffs, and the fix.json that names them."""
    owners = [("rocm", spec.sdk_fixes), *((source.name, source.fixes) for source in spec.sources)]
    fix = next(
        fix for owner, fixes in owners for fix in fixes if folder == f"fixes/{owner}.{fix.id}"
    )
    changes = []
    for number, change in enumerate(fix.changes, 1):
        if change.diff:
            diff = change.diff.encode(errors="surrogateescape")
            yield ContextFile(f"{folder}/{number}.patch", diff)
            change = structs.replace(change, diff=f"{number}.patch")
        changes.append(change)
    content = {"id": fix.id, "changes": changes, "checks": fix.checks}
    yield ContextFile(f"{folder}/fix.json", msgspec.json.format(msgspec.json.encode(content)))


def _launcher(image: ImageSpec) -> ContextFile:
    test = shlex.join(["--backend", image.smoke])
    if own := image.smoke_test:
        test = shlex.join([f"--title={own.name}", "--command", json.dumps(own.run)])
    launch = f'/opt/venv/bin/python -m rocmbuild_smoke {test} "$@"'
    script = f"#!/bin/sh\nPYTHONPATH=/opt/rocmbuild exec {launch}\n"
    return ContextFile("rocmbuild-smoke", script.encode(), executable=True)
