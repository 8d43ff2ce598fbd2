"""Read a rendered Dockerfile back: its stages, and what each takes from others and the context."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

_FLAGS = re.compile(r"(?:RUN|COPY)((?: --\S+)*) (.*)")


@dataclass
class RenderedStage:
    """A stage of the Dockerfile. ``instructions`` are whole lines, without comments."""

    instructions: list[str] = field(default_factory=list)
    stages: set[str] = field(default_factory=set)
    context_paths: set[str] = field(default_factory=set)


def read_stages(dockerfile: str) -> dict[str, RenderedStage]:
    """Return the stages by name. What stands before the first stage is named ``""``, and an unnamed
    last stage ``" "``."""
    stage = RenderedStage()
    stages = {"": stage}
    lines = (line.strip() for line in dockerfile.split("\n"))
    text = "\n".join(line for line in lines if line and not line.startswith("#"))
    for line in text.replace(" \\\n", " ").split("\n"):
        if line.startswith("FROM "):
            _, parent, *name = line.split()
            stage = stages[name[-1] if name else " "] = RenderedStage(stages={"", parent})
        elif found := _FLAGS.match(line):
            _note_inputs(stage, line, found[1].split(), found[2])
        stage.instructions.append(line)
    return stages


def _note_inputs(stage: RenderedStage, line: str, flags: list[str], arguments: str) -> None:
    for flag in flags:
        if other := re.search(r"[-,]from=([^,]+)", flag):
            stage.stages.add(other[1])
        elif path := re.search(r",source=([^,]+)", flag):
            stage.context_paths.add(path[1])
    if line.startswith("COPY") and not any(flag.startswith("--from=") for flag in flags):
        stage.context_paths.update(path.rstrip("/") for path in arguments.split()[:-1])


def needed_for(stages: dict[str, RenderedStage], targets: Iterable[str]) -> list[RenderedStage]:
    """Return the targets and all the stages that they are made from, in the Dockerfile's order."""
    names = list(targets)
    for name in names:
        names += (other for other in stages[name].stages if other in stages and other not in names)
    return [stage for name, stage in stages.items() if name in names]
