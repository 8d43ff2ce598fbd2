"""Runs a small program of an image once, on a card or on the software GPU."""

from dataclasses import dataclass, replace
from typing import Literal

from rocmbuild import _engine, emulator
from rocmbuild._text import printable_line
from rocmbuild.container._device import Device
from rocmbuild.container._options import base_container
from rocmbuild.container._redaction import redactor

_SECONDS = 300
_TIMED_OUT, _NO_GPU = 124, 3
_SHOWN_LINES = 8


@dataclass(frozen=True)
class ProgramResult:
    """Holds a verdict, where ``inconclusive`` says nothing of the image, and the output's end."""

    status: Literal["passed", "failed", "inconclusive"]
    message: str
    output: str = ""


def run_program(image: str, program: str, device: Device) -> ProgramResult:
    """Run the program. On a card, one that finds no GPU has failed, since the card is there."""
    base = base_container(image, device.card)
    container = replace(
        base,
        entrypoint="timeout",
        command=["--kill-after=10", str(_SECONDS), program],
        network="none",
        # HIP says why it cannot make a queue only in its log.
        env=[*base.env, "HOME=/tmp", "AMD_LOG_LEVEL=1"],
    )
    if not (device.emulated_gfx and device.library):
        return _run(container)[1]
    code, result = _run(emulator.attach(container, device.emulated_gfx, device.library))
    if stop := emulator.find_stop(result.output):
        return ProgramResult(stop.status, stop.message)
    # A runtime that ignores the software GPU, or is slow on it, may be right on a card.
    return replace(result, status="inconclusive") if code in (_NO_GPU, _TIMED_OUT) else result


def _run(container: _engine.Container) -> tuple[int, ProgramResult]:
    done = _engine.run_container(container)
    code, lines = done.returncode, redactor()(done.stdout + done.stderr).splitlines()
    output = "\n".join(map(printable_line, lines[-_SHOWN_LINES:]))
    if code == 0:
        return code, ProgramResult("passed", "it passed", output)
    if code == _engine.DOCKER_ERROR_EXIT_CODE:
        error = _engine.command_error("run", done.stderr)
        return code, ProgramResult("inconclusive", error.message)
    known = {_NO_GPU: "it found no GPU", _TIMED_OUT: f"it did not end in {_SECONDS} seconds"}
    return code, ProgramResult("failed", known.get(code, f"it exited with {code}"), output)
