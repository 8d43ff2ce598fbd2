"""Read BuildKit's plain progress, and the marks that payload/bin/step prints into it."""

import re
from collections import deque

from rocmbuild._reporter import Reporter

_OUTPUT = re.compile(r"#(\d+) \d+\.\d+ (.*)")
_DONE = re.compile(r"#(\d+) DONE ")
_RUN = re.compile(r"#(\d+) \[(\S+) +\d+/\d+\] (RUN .*)")
_ERROR = re.compile(r"#(\d+) ERROR: (?!.*context canceled)")
_EXPORT = re.compile(r"#\d+ exporting to (?:\w+ )?image")


class Transcript:
    def __init__(self, reporter: Reporter) -> None:
        self.reporter = reporter
        self.recent: deque[str] = deque(maxlen=60)
        self.failed_log = self.failed_title = ""
        self.failed_run: tuple[str, str] | None = None  # Its stage, and its instruction.
        self._runs: dict[str, tuple[str, str]] = {}
        self.cpu_seconds = 0.0
        self._exporting = False
        self._running: dict[str, str] = {}

    def read(self, line: str) -> bool:
        """Return whether the line belongs in the log."""
        output = _OUTPUT.match(line)
        vertex, text = output.groups() if output else ("", line)
        mark, _, rest = text.partition(" ") if output else ("", "", "")
        if mark == "::alive":
            return False
        if mark == "::cpu" and rest.isdecimal():
            self.cpu_seconds += int(rest) / 100
            return False
        if mark == "::progress":
            self.reporter.progress(rest)
            return False
        if mark == "::step":
            self._running[vertex] = rest.partition(" ")[2]
            self.reporter.step(self._running[vertex])
        elif mark == "::failed" and not self.failed_log:
            self.failed_log, self.failed_title = rest, self._running.get(vertex, "")
        elif run := _RUN.match(line):
            self._runs[run[1]] = run[2], run[3]
        elif error := _ERROR.match(line):
            self.failed_run = self.failed_run or self._runs.get(error[1])
        elif done := _DONE.match(line):
            self._finish(done[1])
        elif _EXPORT.match(line) and not self._exporting:
            self._exporting = True
            self.reporter.step("Store the layers")
        self.recent.append(text)
        return True

    @property
    def running_title(self) -> str:
        return next(reversed(self._running.values()), "")

    def _finish(self, vertex: str) -> None:
        """Show another running step when the shown one ends, since stages run in parallel."""
        is_shown = vertex == next(reversed(self._running), None)
        self._running.pop(vertex, None)
        if is_shown and self._running:
            self.reporter.step(next(reversed(self._running.values())))
