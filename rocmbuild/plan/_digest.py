"""Compute a plan's two digests. Each is taken over rendered stages and the files that they take
from the context, which is what BuildKit keys its layers by."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from rocmbuild.plan._context import files_at
from rocmbuild.plan._dockerfile import dockerfile_text
from rocmbuild.plan._instructions import RenderedStage, needed_for, read_stages
from rocmbuild.plan._plan import Plan
from rocmbuild.plan._spec import Spec


@dataclass(frozen=True)
class Digests:
    """The two digests. ``compile`` covers what makes the wheels, programs and libraries; ``image``
    covers all."""

    compile: str
    image: str


def digests_of(draft: Plan, spec: Spec) -> Digests:
    """Return the digests. ``draft`` has the stock names and no digest yet, since names are made
    from the digest."""
    local = {source.name: source.local for source in spec.sources if source.local}
    stages = read_stages(dockerfile_text(draft, spec, local))
    local |= {wheel.name: wheel.sha256 for wheel in spec.given_wheels if wheel.sha256}

    def digest(targets: Iterable[str]) -> str:
        lines = (
            line for stage in needed_for(stages, targets) for line in _inputs(stage, spec, local)
        )
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()

    return Digests(
        compile=digest(name for name in stages if name.startswith("export-")),
        image=digest(stages),
    )


def _inputs(stage: RenderedStage, spec: Spec, local: dict[str, str]) -> list[str]:
    lines = list(stage.instructions)
    for path in sorted(stage.context_paths):
        if path.startswith("local/"):
            lines.append(f"{path} {local[path.removeprefix('local/')]}")
        lines += (
            f"{file.name} {file.executable} {_sha256(file.content)}"
            for file in files_at(spec, path)
        )
    return lines


@lru_cache(maxsize=512)
def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
