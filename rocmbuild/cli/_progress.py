"""Show a build's progress on standard error: a live line on a terminal, plain lines in a log."""

import os
import shutil
import sys
import threading
import time

from rocmbuild._reporter import Reporter
from rocmbuild._text import format_duration, printable_line
from rocmbuild.cli._estimate import Estimate
from rocmbuild.cli._output import close_fold, note, open_fold

_QUIET_SECONDS = 30


class Progress(Reporter):
    def __init__(self) -> None:
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._folds = os.environ.get("GITHUB_ACTIONS") == "true"
        self._in_fold = False
        self._start = self._step_start = self._last_line = time.monotonic()
        self._step = self._done = ""
        self._estimate = Estimate()
        self._lock = threading.RLock()
        self._stopped = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> "Progress":
        self._ticker.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopped.set()
        self._ticker.join()
        self._erase()
        self._close_fold()

    def phase(self, number: int, count: int, title: str) -> None:
        with self._lock:
            self._step = ""
            self._close_fold()
            if self._folds:
                open_fold(title)
                self._in_fold = True
            self._line(f"[{number}/{count}] {title}")

    def step(self, title: str) -> None:
        with self._lock:
            self._step, self._done, self._step_start = title, "", time.monotonic()
            self._estimate = Estimate()
            if title:
                self._line(f"      {title}")

    def progress(self, done: str) -> None:
        with self._lock:
            self._done = done
            self._estimate.add(time.monotonic(), done)

    def note(self, text: str) -> None:
        self._line(text)

    def _line(self, text: str) -> None:
        with self._lock:
            self._erase()
            self._last_line = time.monotonic()
            note(f"{format_duration(self._last_line - self._start):>7} {text}")

    def _tick(self) -> None:
        while not self._stopped.wait(1):
            with self._lock:
                if not self._step:
                    continue
                now = time.monotonic()
                elapsed = format_duration(now - self._step_start)
                details = filter(None, [self._done, elapsed, self._estimate.format_left(now)])
                status = f"      {self._step} ({', '.join(details)})"
                if self._live:
                    text = printable_line(f"{format_duration(now - self._start):>7} {status}")
                    sys.stderr.write(f"\r\x1b[K{text[: shutil.get_terminal_size().columns - 1]}")
                    sys.stderr.flush()
                elif now - self._last_line >= _QUIET_SECONDS:
                    self._line(status)

    def _erase(self) -> None:
        if self._live:
            sys.stderr.write("\r\x1b[K")

    def _close_fold(self) -> None:
        if self._in_fold:
            close_fold()
            self._in_fold = False
