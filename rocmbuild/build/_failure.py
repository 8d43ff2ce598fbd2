"""Turn a failed step's output into an error that shows the lines that matter."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import BinaryIO

from rocmbuild import _engine
from rocmbuild.diagnose import build_error, diagnose
from rocmbuild.errors import MachineError, RocmbuildError

_ERROR_LINE = re.compile(
    r"(?:^|[\s:])(?:fatal )?error(?: \w+)?:|^\s*(?:ERROR|FAILED|E):"
    r"|CMake Error|\w+Error:|undefined (?:reference|symbol)"
)
_FIRST_ERRORS, _LAST_LINES, _LINE_WIDTH = 8, 12, 300
# Rules look at the end of the output: a fault that the step got over is not why it failed.
_JUDGED_LINES = 400


@dataclass(frozen=True)
class Excerpt:
    """Holds the lines that are ``shown`` to the user, and those ``judged`` by the rules."""

    shown: str
    judged: str


def excerpt(lines: Iterable[str]) -> Excerpt:
    """Return the first errors, which a parallel build buries, and the last lines."""
    errors: list[tuple[int, str]] = []
    last: deque[tuple[int, str]] = deque(maxlen=_JUDGED_LINES)
    for number, whole in enumerate(lines):
        line = whole.rstrip()[:2000]
        if line:
            last.append((number, line))
            if len(errors) < _FIRST_ERRORS and _ERROR_LINE.search(line):
                errors.append((number, line))
    shown: list[str] = []
    previous = None
    for number, line in sorted({*errors, *list(last)[-_LAST_LINES:]}):
        if previous is not None and number > previous + 3:
            shown.append("...")
        shown.append(line if len(line) <= _LINE_WIDTH else line[:_LINE_WIDTH] + "...")
        previous = number
    judged = "\n".join(line for _, line in sorted({*errors, *last}))
    return Excerpt("\n".join(f"  | {line}" for line in shown), judged)


def explain(step: str, output: Excerpt) -> RocmbuildError:
    if (stopped := _engine.command_error("build", output.judged)).id == "no-engine":
        return MachineError("no-engine", "The Docker engine stopped answering.", stopped.remedy)
    return build_error(step, output.judged, output.shown)


def likely_causes(log: BinaryIO, most: int) -> list[str]:
    causes = [finding for finding in diagnose(log) if finding.severity != "harmless"]
    return [f"Likely cause, {cause.id}: {cause.message} {cause.remedy}" for cause in causes[:most]]
