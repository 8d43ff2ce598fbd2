"""Stores each cell's result in a file of its own, so that shards merge by copying."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import msgspec

from rocmbuild._files import sha256_of, write_atomic
from rocmbuild._secrets import Secrets
from rocmbuild.diagnose import Finding
from rocmbuild.errors import InputError
from rocmbuild.matrix._cells import Cell
from rocmbuild.records import encode_json, utc_now

# Where a cell has several results, the one that stands earliest here counts.
Status = Literal["failed", "gpu-tested", "built", "skipped", "missing"]
UNFINISHED = "unfinished"
_ENDING = ".result.json"


class Failure(msgspec.Struct, frozen=True, kw_only=True):
    """Says why a cell failed, with `build`'s exit code. An ``earlier`` verdict is the
    registry's."""

    id: str
    remedy: str = ""
    exit_code: int = 1
    earlier: bool = False
    findings: tuple[Finding, ...] = ()


class Outcome(msgspec.Struct, frozen=True, kw_only=True):
    """Holds a cell's result. ``release`` is its fixed tag in the registry, and ``log_sha256`` shows
    that the log beside it is rocmbuild's own. A failed ``trial`` does not fail the night."""

    schema: Literal[1] = 1
    name: str
    labels: tuple[str, ...]
    digest: str
    stack: str
    gfx: tuple[str, ...]
    status: Status
    message: str
    date: str
    seconds: float = 0
    emulated: bool = False
    fully_checked: bool = False
    release: str | None = None
    failure: Failure | None = None
    log_sha256: str | None = None
    trial: bool = False


def outcome_of(cell: Cell, status: Status, message: str, failure: Failure | None = None) -> Outcome:
    plan = cell.plan
    parts = [f"{plan.software.name} {cell.branch or plan.software.version}", f"ROCm {plan.rocm}"]
    if plan.python:
        parts.append(f"Python {plan.python}")
    if plan.cpu_flags:
        parts.append(plan.cpu_level)
    return Outcome(
        name=plan.name,
        labels=cell.labels,
        digest=plan.digest,
        stack=", ".join(parts),
        gfx=plan.gfx,
        status=status,
        message=message,
        date=utc_now(),
        failure=failure,
        trial=cell.trial,
    )


def path_for(folder: Path, name: str, tester: str = "") -> Path:
    """Return a result's file. Each ``tester`` has its own, beside the builder's."""
    return folder / (name + (tester and "." + re.sub(r"\W", "-", tester)) + _ENDING)


def write_outcome(
    path: Path, outcome: Outcome, secrets: Secrets, log: Path | None = None
) -> Outcome:
    """Replace the cell's earlier result and log, and return the result. Both get published, so
    they are written without the ``secrets``."""
    copy = path.with_name(path.name.removesuffix(_ENDING) + ".log")
    if path.exists() and copy.is_file() and sha256_of(copy) == read_outcome(path).log_sha256:
        copy.unlink()
    outcome = msgspec.convert(_redacted(msgspec.to_builtins(outcome), secrets), Outcome)
    if log and log.is_file() and os.path.lexists(copy):
        message = f"{outcome.message}\nIts log was not copied, since {copy.name} is in the way."
        outcome = msgspec.structs.replace(outcome, message=message)
    elif log and log.is_file():
        write_atomic(copy, secrets.redact(log.read_text(errors="replace")).encode())
        outcome = msgspec.structs.replace(outcome, log_sha256=sha256_of(copy))
    write_atomic(path, encode_json(outcome))
    return outcome


def _redacted(value: object, secrets: Secrets, key: str = "") -> object:
    if isinstance(value, dict):
        return {key: _redacted(item, secrets, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(item, secrets) for item in value]
    return secrets.redact(str(value)) if key in ("message", "remedy", "line") else value


def read_outcome(path: Path) -> Outcome:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Outcome)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(
            "bad-result", f"{path} is not a cell's result: {error}.", "Move or remove it."
        ) from error


def read_outcomes(folders: Iterable[Path]) -> Iterator[Outcome]:
    for folder in folders:
        if not folder.is_dir():
            raise InputError(
                "bad-path", f"{folder} is not a folder.", "Name one that `matrix run` wrote to."
            )
        yield from map(read_outcome, sorted(folder.rglob(f"*{_ENDING}")))
