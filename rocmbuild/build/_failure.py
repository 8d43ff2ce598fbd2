"""From a failed step's output to an error that shows the lines that matter."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from rocmbuild import _engine, _yaml
from rocmbuild._paths import DATA
from rocmbuild._yaml import Model, Name
from rocmbuild.errors import FailedError, InputError, MachineError, RocmbuildError

_CLASSES = {"build": FailedError, "input": InputError, "machine": MachineError}
_NAMED_CAUSE = re.compile(r"^rocmbuild-error: ([a-z-]+): (.*)", re.MULTILINE)
_ERROR_LINE = re.compile(
    r"(?:^|[\s:])(?:fatal )?error(?: \w+)?:|^\s*(?:ERROR|FAILED|E):"
    r"|CMake Error|\w+Error:|undefined (?:reference|symbol)"
)
_FIRST_ERRORS, _LAST_LINES, _LINE_WIDTH = 8, 12, 300
# Rules look at the end of the output: a fault that the step got over is not why it failed.
_JUDGED_LINES = 400


class _Rule(Model, frozen=True, kw_only=True):
    id: Name
    blame: Literal["build", "input", "machine"]
    patterns: tuple[str, ...] = ()
    message: str = ""
    remedy: str


class _RuleFile(Model, frozen=True, kw_only=True):
    format: Literal[1]
    errors: tuple[_Rule, ...]


@cache
def _rules() -> tuple[_Rule, ...]:
    return _yaml.load(DATA / "recipes" / "build_errors.yaml", _RuleFile).value.errors


@dataclass(frozen=True)
class Excerpt:
    """``shown`` is for the user; ``judged`` is what the rules are held against."""

    shown: str
    judged: str


def excerpt(lines: Iterable[str]) -> Excerpt:
    """The first errors, which a parallel build buries, and the last lines."""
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
    def error(rule: _Rule, message: str) -> RocmbuildError:
        return _CLASSES[rule.blame](rule.id, f"{message}\n{output.shown}", rule.remedy)

    if (stopped := _engine.failure("build", output.judged)).id == "no-engine":
        return MachineError("no-engine", "The Docker engine stopped answering.", stopped.remedy)
    named = _NAMED_CAUSE.search(output.judged)
    for rule in _rules():
        if named and named[1] == rule.id:
            return error(rule, named[2])
        for pattern in rule.patterns:
            if found := re.search(pattern, output.judged, re.MULTILINE):
                return error(rule, rule.message.format_map(found.groupdict()))
    return FailedError(
        named[1] if named else "build-failed",
        f"{named[2] if named else f'The step {step!r} failed.'}\n{output.shown}",
        "Mend the cause and run it again; finished steps and files are cached.",
    )
