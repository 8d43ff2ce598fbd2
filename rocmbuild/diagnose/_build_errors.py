"""Explain a failed build step whose cause is the machine or the inputs."""

import io
import re

from rocmbuild.diagnose._findings import diagnose
from rocmbuild.diagnose._rules import BuildError, shipped_rules
from rocmbuild.diagnose._scanner import scan
from rocmbuild.errors import (
    FailedError,
    InputError,
    MachineError,
    OutOfMemoryError,
    RocmbuildError,
    StepFailedError,
)

_CLASSES = {"build": FailedError, "input": InputError, "machine": MachineError}
_NAMED_CAUSE = re.compile(r"^rocmbuild-error: ([a-z-]+): (.*)", re.MULTILINE)


def build_error(step: str, output: str, shown: str) -> RocmbuildError:
    """Return the error for a step that failed with ``output``. Its message ends with ``shown``."""

    def error(id: str, rule: BuildError, message: str) -> RocmbuildError:
        kind = OutOfMemoryError if id == "compiler-killed-oom" else _CLASSES[rule.blame]
        return kind(id, f"{message}\n{shown}", rule.remedy)

    rules = shipped_rules().build_errors
    text = output.encode(errors="replace") + b"\n"
    causes = {finding.id for finding in diagnose(io.BytesIO(text))}
    hits = scan([text], tuple(line for rule in rules.values() for line in rule.lines))
    named = _NAMED_CAUSE.search(output)
    for id, rule in rules.items():
        if named and named[1] == id:
            return error(id, rule, named[2])
        if rule.cause in causes:
            return error(id, rule, rule.message)
        if hit := next((hits[line] for line in rule.lines if line in hits), None):
            return error(id, rule, rule.message.replace("{host}", ", ".join(sorted(hit.values))))
    return StepFailedError(
        named[1] if named else "build-failed",
        f"{named[2] if named else f'The step {step!r} failed.'}\n{shown}",
        "Fix the cause and run it again; finished steps and files are cached.",
    )
