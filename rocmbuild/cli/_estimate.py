"""Estimate the time that a step has left, from how its count has grown."""

import re

_FEWEST_SAMPLES = 6
_SHORTEST_SECONDS = 20


class Estimate:
    def __init__(self) -> None:
        self._samples: list[tuple[float, int]] = []
        self._total = 0

    def add(self, time: float, done: str) -> None:
        """Add a sample. ``done`` is ``12/66`` or ``40%``."""
        found = re.fullmatch(r"(\d{1,9})(?:/([1-9]\d{0,8})|%)", done, re.ASCII)
        if found is None:
            return
        count, self._total = int(found[1]), int(found[2] or 100)
        # A count that falls is that of another build within the step.
        if self._samples and count < self._samples[-1][1]:
            self._samples.clear()
        if not self._samples or count > self._samples[-1][1]:
            self._samples.append((time, count))

    def seconds_left(self, now: float) -> float | None:
        """Return the time left at the pace of the later half of the samples: a compile starts with
        a burst of cache hits, or with its slowest files."""
        if len(self._samples) < _FEWEST_SAMPLES:
            return None
        since, then = self._samples[len(self._samples) // 2]
        count = self._samples[-1][1]
        if now - since < _SHORTEST_SECONDS or count >= self._total:
            return None
        return (self._total - count) * (now - since) / (count - then)

    def format_left(self, now: float) -> str:
        if (seconds := self.seconds_left(now)) is None:
            return ""
        minutes = max(1, round(seconds / 60))
        if minutes < 60:
            return f"about {minutes} min left"
        hours, rest = divmod(round(minutes, -1), 60)
        return f"about {hours} h {rest} min left" if rest else f"about {hours} h left"
