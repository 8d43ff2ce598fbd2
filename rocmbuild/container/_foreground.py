"""Runs a container attached to the user's terminal or pipes, and stops it on a signal."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import replace

from rocmbuild import _engine

# As for `docker stop`.
_GRACE_SECONDS = 10


def run_in_foreground(container: _engine.Container) -> int:
    """Return the exit code of the container's command, or 130 after Ctrl-C.

    The command gets each signal, and is killed if it has not ended some seconds after the first.
    With a terminal, Ctrl-C is a key that the command reads, and no signal arrives here.
    """
    name = f"rocmbuild-run-{os.urandom(6).hex()}"
    # A client that reads the keyboard stays in the shell's job, where Ctrl-C reaches it directly.
    in_job = os.isatty(0)
    process = _engine.start_container(replace(container, name=name), start_new_session=not in_job)
    received: dict[int, float] = {}

    def forward(number: int, frame: object) -> None:
        received.setdefault(number, time.monotonic())
        if not (in_job and number == signal.SIGINT):
            process.send_signal(number)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it.
        numbers.append(signal.SIGHUP)
    previous = {number: signal.signal(number, forward) for number in numbers}
    try:
        while not received or time.monotonic() < min(received.values()) + _GRACE_SECONDS:
            if _wait(process, 1) is not None:
                break
    finally:
        _engine.remove_container(name)
        # The client then ends by itself, and restores the terminal.
        if _wait(process, _GRACE_SECONDS) is None:
            process.kill()
        for number, handler in previous.items():
            signal.signal(number, handler)
    code = -signal.SIGINT if signal.SIGINT in received else process.wait()
    return code if code >= 0 else 128 - code


def _wait(process: subprocess.Popen[bytes], seconds: float) -> int | None:
    with suppress(subprocess.TimeoutExpired):
        return process.wait(seconds)
    return None
