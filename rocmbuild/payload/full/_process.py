"""Keep one worker alive, and tell what became of each request, also if the worker ended."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Dict, List, Optional, Tuple

from ._inventory import Inventory

_STOP_LINE = re.compile(r"rocmbuild-gpu: (failed|inconclusive): (.*)")
_SECONDS_TO_DIE = 10
_KEPT_OUTPUT = 6000
_SHOWN_OUTPUT = 400


class Worker:
    """Runs requests in a process that it starts anew when needed. There is an ``inventory`` only on
    the software GPU."""

    def __init__(self, folder: Path, inventory: Optional[Inventory]) -> None:
        self.inventory = inventory
        self.output, self.stops = folder / "output", folder / "stops"
        self.launches, self.calls = folder / "launches", folder / "calls"
        self.process: Optional["subprocess.Popen[bytes]"] = None  # noqa: UP037
        self.env: Dict[str, str] = {}
        self.requests = self.answers = -1
        self.calls.touch()

    def ask(self, request: Dict[str, str], env: Dict[str, str], timeout: int) -> Dict[str, Any]:
        """Return the ``outcome``, a ``message``, and what else the worker or the GPU told."""
        for path in (self.output, self.stops, self.launches):
            path.write_bytes(b"")
        if self.inventory:
            # In place, since running processes have it mapped.
            with self.calls.open("r+b") as file:
                file.write(self.inventory.call_list())
        if self.process is None or self.process.poll() is not None or env != self.env:
            self._start(env)
        answer = self._exchange(request, timeout)
        stop = _STOP_LINE.search(self.stops.read_text(errors="replace"))
        if stop:
            answer.update(
                outcome=stop.group(1), message=f"The software GPU stopped: {stop.group(2)}"
            )
        if answer.pop("spoilt", False) or stop:
            self.stop()
        if answer["outcome"] not in ("passed", "skipped"):
            answer["output"] = self._output()
        elif self.inventory and answer.get("compared"):
            answer["kernels"] = self.inventory.launched(self.launches)
            answer["routines"] = re.findall(r"^\+(.*)", self.calls.read_text(), re.MULTILINE)
        return answer

    def stop(self) -> None:
        """End the worker and its children."""
        if self.process is None:
            return
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        # A process that is stuck in the GPU driver outlives even SIGKILL.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(_SECONDS_TO_DIE)
        os.close(self.requests)
        os.close(self.answers)
        self.process = None

    def _start(self, env: Dict[str, str]) -> None:
        self.stop()
        self.env = env
        if self.inventory:
            env = {**env, **self._tracing()}
        requests, self.requests = os.pipe()
        self.answers, answers = os.pipe()
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}._worker", str(requests), str(answers)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=(requests, answers),
                env={**os.environ, **env},
                start_new_session=True,
            )
        os.close(requests)
        os.close(answers)

    def _tracing(self) -> Dict[str, str]:
        assert self.inventory is not None
        env = {
            "ROCMBUILD_EMULATE_REPORT": str(self.stops),
            "ROCMBUILD_EMULATE_LAUNCHES": str(self.launches),
        }
        if self.inventory.callers:
            env["ROCMBUILD_EMULATE_CALLS"] = str(self.calls)
            env["LD_AUDIT"] = os.environ["LD_PRELOAD"].split()[0]
        return env

    def _exchange(self, request: Dict[str, str], timeout: int) -> Dict[str, Any]:
        assert self.process is not None
        with contextlib.suppress(BrokenPipeError):
            os.write(self.requests, json.dumps(request).encode() + b"\n")
        deadline, blocks = time.monotonic() + timeout, [b""]
        while time.monotonic() < deadline:
            # A forked child may hold the pipe open, so its end is not the only sign.
            if select.select([self.answers], [], [], 0.2)[0]:
                blocks.append(os.read(self.answers, 1 << 20))
                if blocks[-1].endswith(b"\n"):
                    return dict(json.loads(b"".join(blocks).decode()))
                if blocks[-1]:
                    continue
                time.sleep(0.05)
            if self.process.poll() is not None:
                break
        outcome, message = self._ending(self.process.poll(), timeout)
        return {"outcome": outcome, "message": message, "spoilt": True}

    def _ending(self, code: Optional[int], timeout: int) -> Tuple[str, str]:
        if code is None:
            what = f"It hung for {timeout} seconds."
        elif code < 0:
            names = {int(number): number.name for number in signal.Signals}
            what = f"Its process crashed with {names.get(-code, -code)}."
        else:
            what = f"Its process ended with exit code {code}."
        # The software GPU ends an endless kernel itself.
        if self.inventory and code in (None, -signal.SIGKILL):
            return "inconclusive", f"{what} The machine may be too slow, or short of memory."
        last_words: List[str] = self._output().split("Fatal Python error")
        return "failed", f"{what} {last_words[0].strip()[-_SHOWN_OUTPUT:]}".strip()

    def _output(self) -> str:
        with self.output.open("rb") as file:
            file.seek(max(self.output.stat().st_size - _KEPT_OUTPUT, 0))
            return file.read().decode(errors="replace")
