"""Watches the worker, so that a crash, an abort or a hang still ends in a report."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
from typing import Any, Dict, Iterator, List

_FACTS = ("framework", "vendor", "device", "gfx", "pci", "accuracy", "drift", "images_per_second")
_SECONDS_TO_DIE = 10


def _events(pipe: int, timeout: int) -> Iterator[Dict[str, Any]]:
    pending = b""
    while True:
        if not select.select([pipe], [], [], timeout)[0]:
            raise subprocess.TimeoutExpired("worker", timeout)
        block = os.read(pipe, 1 << 16)
        if not block:
            return
        *lines, pending = (pending + block).split(b"\n")
        for line in lines:
            yield json.loads(line.decode())


def _ending(code: int) -> str:
    if code >= 0:
        return f"stopped with exit code {code}"
    names = {int(number): number.name for number in signal.Signals}
    return f"crashed with {names.get(-code, -code)}"


def supervise(command: List[str], timeout: int) -> Dict[str, Any]:
    """Run the worker, and gather what it tells into the report."""
    report: Dict[str, Any] = {"schema": 1, "status": None, "message": "", "crashed": False}
    report.update(dict.fromkeys(_FACTS), kernel=os.uname().release, checks=[])
    step = "starting"
    reader, writer = os.pipe()
    # Whatever a library prints goes to standard error, clear of the report.
    worker = subprocess.Popen([*command, "--report-to", str(writer)], pass_fds=[writer], stdout=2)
    os.close(writer)
    try:
        for event in _events(reader, timeout):
            step = event.pop("step", step)
            if "check" in event:
                check = event.pop("check")
                report["checks"].append(check)
                verdict = "ok" if check["ok"] else "WRONG"
                print(f"{check['name']}: {verdict} ({check['detail']})", file=sys.stderr)
            report.update(event)
        code = worker.wait(timeout)
        mishap = _ending(code) if code or report["status"] is None else ""
        report["crashed"] = code < 0
    except subprocess.TimeoutExpired:
        mishap = f"hung for {timeout} seconds"
    finally:
        os.close(reader)
        worker.kill()
        # A process that is stuck in the GPU driver outlives even SIGKILL.
        with contextlib.suppress(subprocess.TimeoutExpired):
            worker.wait(_SECONDS_TO_DIE)
    if mishap and report["status"] in (None, "passed", "self-test"):
        report.update(status="failed", message=f"The smoke test {mishap} while {step}.")
    return report
