"""Define what evidence keeps of a full check on the software GPU, and put it in words."""

from collections.abc import Sequence

import msgspec

from rocmbuild.catalog import Target


class Share(msgspec.Struct, frozen=True, kw_only=True):
    """Counts a library's kernel templates or routines, and those that ran under a check."""

    checked: int
    of: int


class CoverageSummary(msgspec.Struct, frozen=True, kw_only=True):
    """Counts the kernel templates that the build compiled, in all and by library, and the
    ``routines`` of others' libraries. ``unexplained`` counts those of either kind that did not run,
    and have no stated reason."""

    kernels: int
    checked: int
    libraries: dict[str, Share] = {}
    routines: dict[str, Share] = {}
    unchecked: tuple[str, ...] = ()
    unexplained: int = 0

    @property
    def description(self) -> str:
        # Rounded down, so that 100% means all.
        share = f" ({100 * self.checked // self.kernels}%)" if self.kernels else ""
        return f"{self.checked:,} of {self.kernels:,} kernel templates{share}"


class FullCheckSummary(msgspec.Struct, frozen=True, kw_only=True):
    """Describes one target's check. A ``known`` failure gives no wrong number, and is excused."""

    gfx: str
    ok: bool
    date: str
    cases_version: str
    cases: int
    passed: int
    failed: int
    known: int
    skipped: int
    cpu_seconds: float
    coverage: CoverageSummary | None = None

    @property
    def description(self) -> str:
        counts = {"failed": self.failed, "known to fail": self.known, "skipped": self.skipped}
        parts = [f"{self.passed:,} of {self.cases:,} cases right"]
        parts += [f"{count:,} {kind}" for kind, count in counts.items() if count]
        return ", ".join(parts)


def format_full_check(check: FullCheckSummary) -> str:
    verdict = "passed" if check.ok else "FAILED"
    words = f"{verdict} on the software GPU as {check.gfx}, with {check.description}"
    if check.coverage and check.coverage.kernels:
        words += f"; {check.coverage.description} ran under a check"
    return words


def is_fully_checked(gfx: Sequence[str], checks: Sequence[FullCheckSummary]) -> bool:
    """Tell whether each of a build's targets has passed."""
    passed = {check.gfx for check in checks if check.ok}
    return all(Target.from_id(target).name in passed for target in gfx)
