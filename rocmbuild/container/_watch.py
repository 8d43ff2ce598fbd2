"""Follows one run of the smoke payload, keeping its log and reading its report."""

import os
import re
import selectors
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from rocmbuild._paths import state_dir
from rocmbuild.container._device import Device
from rocmbuild.records import Check, SkippedCheck, SmokeStatus

_TIMEOUT = 600
# The search for races can double the time of a step.
_EMULATED_TIMEOUT = 2 * _TIMEOUT
PIPES: dict[str, Any] = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.PIPE,
}
# On a busy machine the threads of NumPy's BLAS spin, and the CPU's side takes far longer.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1"}
# The payload times each of its steps. This outer limit is for when it is stuck itself.
_MAX_STEPS = 32
_SECONDS_TO_EXIT = 30
_MAX_BUFFER = 1 << 16
_LOGS_KEPT = 20
_LOG_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}\.log")
_CHECK_LINE = re.compile(r"^[\w -]+: (?:ok|WRONG|skipped) \(.*\)$", re.MULTILINE)


class Measurement(msgspec.Struct, frozen=True, kw_only=True):
    """Holds one speed. A matrix product's has a ``precision``, and perhaps the card's ``peak``."""

    name: str
    value: float
    unit: str
    precision: str = ""
    peak: float | None = None


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """Holds what the payload prints."""

    status: SmokeStatus | Literal["bad-data", "bad-option", "absent"]
    message: str
    framework: str | None = None
    device: str | None = None
    gfx: str | None = None
    emulated_gfx: str | None = None
    pci: str | None = None
    kernel: str | None = None
    accuracy: float | None = None
    drift: float | None = None
    images_per_second: float | None = None
    checks: tuple[Check, ...] = ()
    skipped: tuple[SkippedCheck, ...] = ()
    measurements: tuple[Measurement, ...] = ()


@dataclass(frozen=True, kw_only=True)
class FullOptions:
    """Holds the flags that go with ``--full``. Once ``time.time()`` passes ``deadline``, the run
    stops with a partial result, and a later one goes on from there."""

    only: tuple[str, ...] = ()
    jobs: int | None = None
    fresh: bool = False
    online: bool = False
    deadline: float | None = None


@dataclass(frozen=True, kw_only=True)
class SmokeOptions:
    """Holds the flags of ``rocmbuild smoke``. ``timeout`` is for each step or case, in seconds."""

    data: Path | None = None
    profiler: bool = False
    full: FullOptions | None = None
    timeout: int | None = None
    progress: Callable[[str], None] = lambda line: None

    def timeout_on(self, device: Device) -> int:
        return self.timeout or (_EMULATED_TIMEOUT if device.emulated_gfx else _TIMEOUT)

    def arguments(self, device: Device, data: str) -> list[str]:
        arguments = ["--json", f"--timeout={self.timeout_on(device)}"]
        if device.cpu:
            arguments.append("--cpu")
        if self.data:
            arguments.append(f"--data={data}")
        if self.profiler:
            arguments.append("--profiler")
        return arguments


def new_log() -> Path:
    """Return the path for a run's log, and remove the oldest of the earlier ones."""
    folder = state_dir() / "smoke"
    folder.mkdir(parents=True, exist_ok=True)
    own = (path for path in folder.iterdir() if _LOG_NAME.fullmatch(path.name))
    for old in sorted(own)[: 1 - _LOGS_KEPT]:
        old.unlink(missing_ok=True)
    return folder / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}.log"


def follow(
    process: subprocess.Popen[bytes],
    options: SmokeOptions,
    device: Device,
    log: Path,
    redact: Callable[[str], str],
) -> Report:
    """Copy the payload's log to a file until it ends. Return its report, or one in its place."""
    assert process.stdout is not None
    assert process.stderr is not None
    deadline = time.monotonic() + options.timeout_on(device) * _MAX_STEPS + _SECONDS_TO_EXIT
    stdout = partial = b""
    with selectors.DefaultSelector() as pipes, log.open("w", encoding="utf-8") as file:
        for pipe in (process.stdout, process.stderr):
            pipes.register(pipe, selectors.EVENT_READ)
        while pipes.get_map() and (left := deadline - time.monotonic()) > 0:
            for key, _ in pipes.select(min(left, _TIMEOUT)):
                if not (block := os.read(key.fd, _MAX_BUFFER)):
                    pipes.unregister(key.fileobj)
                elif key.fileobj is process.stdout:
                    stdout = (stdout + block)[-_MAX_BUFFER:]
                    if b'"status"' in block:
                        deadline = time.monotonic() + _SECONDS_TO_EXIT
                else:
                    # Only whole lines are redacted, so that no secret is cut in two.
                    lines, end, partial = (partial[-_MAX_BUFFER:] + block).rpartition(b"\n")
                    text = redact((lines + end).decode(errors="replace"))
                    file.write(text)
                    for line in _CHECK_LINE.findall(text):
                        options.progress(f"  {line}")
        try:
            code: int | None = process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            code = None
        report = _checked_report(stdout, code)
        file.write(
            redact(f"{partial.decode(errors='replace')}\n{report.status}: {report.message}\n")
        )
    return report


def _checked_report(stdout: bytes, code: int | None) -> Report:
    ending = "hung" if code is None else f"ended with exit code {code}"
    try:
        report = msgspec.json.decode(stdout.rstrip().rpartition(b"\n")[2], type=Report)
    except (msgspec.DecodeError, ValueError):
        return Report(status="failed", message=f"The smoke test {ending}, and gave no report.")
    if code != 0 and report.status in ("passed", "emulated", "self-test"):
        return msgspec.structs.replace(report, status="failed", message=f"The smoke test {ending}.")
    return report
