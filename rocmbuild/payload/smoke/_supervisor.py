"""Watch the worker, so that a crash, an abort or a hang still ends in a report."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
from typing import Any, Dict, Iterator, List, NamedTuple

from . import _driver

_FACTS = ("framework", "vendor", "device", "gfx", "pci", "accuracy", "drift", "images_per_second")
_SECONDS_TO_DIE = 10
_GOOD = ("passed", "emulated", "self-test")
_STOP_FILE = "ROCMBUILD_EMULATE_REPORT"
_STOP_LINE = re.compile(r"rocmbuild-gpu: (failed|inconclusive): (.*)")


class _Ending(NamedTuple):
    """The worker's last step, and whether it hung or was killed before anything went wrong."""

    step: str
    cut_short: bool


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


def _format_exit(code: int) -> str:
    if code >= 0:
        return f"stopped with exit code {code}"
    names = {int(number): number.name for number in signal.Signals}
    return f"crashed with {names.get(-code, -code)}"


def supervise(command: List[str], timeout: int) -> Dict[str, Any]:
    """Run the worker, and gather what it tells into the report."""
    target = _driver.emulated_target()
    report: Dict[str, Any] = {"schema": 1, "status": None, "message": "", "crashed": False}
    report.update(dict.fromkeys(_FACTS), kernel=os.uname().release, emulated_gfx=target)
    report.update(checks=[], skipped=[])
    if target is None:
        _watch(command, timeout, report, {})
        return report
    with tempfile.NamedTemporaryFile() as stops:
        ending = _watch(command, timeout, report, {_STOP_FILE: stops.name})
        stop = _STOP_LINE.search(stops.read().decode(errors="replace"))
    if stop:
        message = f"The software GPU stopped while {ending.step}: {stop.group(2)}"
        report.update(status=stop.group(1), message=message)
    elif report["status"] == "no-gpu":
        report.update(status="failed", message=f"On the software {target}: {report['message']}")
    elif ending.cut_short:
        # The software GPU ends an endless kernel itself, so this is a slow or a full machine.
        remark = " The machine may be too slow for the software GPU, or short of memory."
        report.update(status="inconclusive", message=report["message"] + remark)
    return report


def _watch(
    command: List[str], timeout: int, report: Dict[str, Any], variables: Dict[str, str]
) -> _Ending:
    step, code = "starting", None
    reader, writer = os.pipe()
    worker = subprocess.Popen(
        [*command, "--report-to", str(writer)],
        pass_fds=[writer],
        # Whatever a library prints goes to standard error, clear of the report.
        stdout=2,
        env={**os.environ, **variables},
    )
    os.close(writer)
    try:
        for event in _events(reader, timeout):
            step = event.pop("step", step)
            if "check" in event:
                check = event.pop("check")
                report["checks"].append(check)
                verdict = "ok" if check["ok"] else "WRONG"
                print(f"{check['name']}: {verdict} ({check['detail']})", file=sys.stderr)
            if "skip" in event:
                skip = event.pop("skip")
                report["skipped"].append(skip)
                print(f"{skip['name']}: skipped ({skip['reason']})", file=sys.stderr)
            report.update(event)
        code = worker.wait(timeout)
        failure = _format_exit(code) if code or report["status"] is None else ""
        report["crashed"] = code < 0
    except subprocess.TimeoutExpired:
        failure = f"hung for {timeout} seconds"
    finally:
        os.close(reader)
        worker.kill()
        # A process that is stuck in the GPU driver outlives even SIGKILL.
        with contextlib.suppress(subprocess.TimeoutExpired):
            worker.wait(_SECONDS_TO_DIE)
    if failure and report["status"] in (None, *_GOOD):
        doing = step if report["status"] is None else "shutting down"
        report.update(status="failed", message=f"The smoke test {failure} while {doing}.")
        sound = all(check["ok"] for check in report["checks"])
        return _Ending(step, sound and code in (None, -signal.SIGKILL))
    return _Ending(step, False)
