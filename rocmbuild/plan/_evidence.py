"""Find how far a plan has been proved. Only summaries that a build wrote count, matched by
digest."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Literal, get_args

import msgspec

from rocmbuild._paths import DATA
from rocmbuild.errors import InputError
from rocmbuild.plan._combination import Combination
from rocmbuild.plan._digest import Digests
from rocmbuild.plan._full_check import FullCheckSummary
from rocmbuild.plan._plan import EvidenceLevel, StaleEvidence

_LEVELS: tuple[EvidenceLevel, ...] = get_args(EvidenceLevel)

EVIDENCE_LABELS: dict[str, str] = {
    "untested": "renders, but has never been compiled",
    "rehearsed": "ran against stand-ins; nothing real was compiled",
    "built": "compiled and audited, but not run on that card",
    "gpu-tested": "passed the smoke test on that card",
}
EMULATED_LABELS = "passed the smoke test on the software GPU, which is not a real card"
FULL_CHECK_LABEL = "passed `smoke --full`, which compares its operators with the CPU at many sizes"


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """A file of evidence/."""

    schema: Literal[1] = 1
    name: str
    digest: str
    compile_digest: str | None = None
    level: EvidenceLevel
    emulated: bool = False
    date: str
    rocmbuild: str
    artifacts: dict[str, str] = {}
    cards: tuple[str, ...] = ()
    commits: dict[str, str] = {}
    full_checks: tuple[FullCheckSummary, ...] = ()


@cache
def shipped_summaries() -> list[Summary]:
    summaries = []
    for path in sorted((DATA / "evidence").glob("*.json")):
        try:
            summaries.append(msgspec.json.decode(path.read_bytes(), type=Summary))
        except msgspec.DecodeError as error:
            raise InputError("bad-file", f"{path}: {error}.", "Remove that file.") from error
    return summaries


@dataclass(frozen=True)
class Evidence:
    level: EvidenceLevel = "untested"
    emulated: bool = False
    full_checks: tuple[FullCheckSummary, ...] = ()
    stale: StaleEvidence | None = None


def evidence_for(name: str, digests: Digests) -> Evidence:
    """Return the evidence. ``stale`` is set where an earlier form of the build was proved further
    than this one."""
    current = [summary for summary in shipped_summaries() if summary.digest == digests.image]
    level = _LEVELS[max((_LEVELS.index(summary.level) for summary in current), default=0)]
    emulated = any(summary.emulated for summary in current)
    checks = (check for summary in current for check in summary.full_checks)
    latest = {check.gfx: check for check in sorted(checks, key=lambda check: check.date)}
    full_checks = tuple(latest.values())
    earlier = [
        summary
        for summary in shipped_summaries()
        if summary.name == name
        and (_LEVELS.index(summary.level), summary.emulated) > (_LEVELS.index(level), emulated)
    ]
    if not earlier:
        return Evidence(level, emulated, full_checks)
    best = max(
        earlier, key=lambda summary: (_LEVELS.index(summary.level), summary.emulated, summary.date)
    )
    stale = StaleEvidence(
        level=best.level,
        date=best.date,
        emulated=best.emulated,
        same_compile=best.compile_digest == digests.compile,
    )
    return Evidence(level, emulated, full_checks, stale)


class TrackRecord(IntEnum):
    """What a framework's release on a ROCm release has been shown to do; the best is highest."""

    NONE = 0
    BUILT_ELSEWHERE = 1
    BUILT = 2
    RUN_ELSEWHERE = 3
    RUN = 4

    @property
    def description(self) -> str:
        if self is TrackRecord.NONE:
            return "has never been built"
        done = "built and run" if self > TrackRecord.BUILT else "built"
        here = self in (TrackRecord.BUILT, TrackRecord.RUN)
        return f"has been {done} for {'this' if here else 'another'} target"


def track_record(combination: Combination) -> TrackRecord:
    """Rank by the summaries of any Python. Stale ones count, so that an edit does not change what
    is chosen. A rehearsal does not, and another revision has no record."""
    facts = combination.facts
    if combination.release is None or combination.ref:
        return TrackRecord.NONE
    stack = f"{facts.framework}-{facts.version}-rocm{facts.rocm}-py"
    built = [
        summary
        for summary in shipped_summaries()
        if summary.name.startswith(stack) and summary.level in ("built", "gpu-tested")
    ]

    def cover_targets(summaries: list[Summary]) -> bool:
        names = " ".join(summary.name for summary in summaries)
        return set(combination.targets.names) <= set(re.findall(r"gfx[0-9a-f]+", names))

    if run := [summary for summary in built if summary.emulated or summary.level == "gpu-tested"]:
        return TrackRecord.RUN if cover_targets(run) else TrackRecord.RUN_ELSEWHERE
    if built:
        return TrackRecord.BUILT if cover_targets(built) else TrackRecord.BUILT_ELSEWHERE
    return TrackRecord.NONE


def format_stale(stale: StaleEvidence) -> str:
    what = f"{stale.level} and emulated" if stale.emulated else stale.level
    changed = "its image has" if stale.same_compile else "its recipe has"
    return f"{what} on {stale.date}, but {changed} changed since"
