"""Words the result of `smoke --full`."""

import textwrap
from collections.abc import Iterator, Sequence

from rocmbuild._text import format_duration
from rocmbuild.records import Coverage, FullCheck, Unchecked

_SHOWN_FAILURES = 20
_SHOWN_NAMES = 8
_LONGEST_LINE = 300

Row = tuple[str, str]


def case_rows(full: FullCheck) -> Iterator[Row]:
    took = f"{format_duration(full.cpu_seconds)} of CPU"
    seed = "" if full.seed is None else f", seed {full.seed}"
    yield "cases", f"{full.passed:,} of {full.cases:,}, in {took} ({full.cases_version}{seed})"
    for label, groups in (("skipped", full.skipped), ("known", full.known)):
        for group in groups:
            others = f" and {group.count - 1:,} more" if group.count > 1 else ""
            yield label, f"{group.example}{others}: {group.reason}"
    for failure in full.failures[:_SHOWN_FAILURES]:
        yield "failed", f"{failure.name}: {textwrap.shorten(failure.message, _LONGEST_LINE)}"
    if full.failed > _SHOWN_FAILURES:
        yield "failed", f"{full.failed - _SHOWN_FAILURES:,} more, which the log has"


def coverage_rows(coverage: Coverage) -> Iterator[Row]:
    if coverage.kernels:
        # Rounded down, so that 100% means all.
        share = 100 * coverage.checked // coverage.kernels
        yield "coverage", f"{coverage.checked:,} of {coverage.kernels:,} templates ({share}%)"
    for library in coverage.libraries:
        counts = f"{library.checked:,} of {library.kernels:,}" if library.kernels else "none here"
        yield "", f"{library.name}: {counts}{_unexplained(library.unchecked)}"
    for number, used in enumerate(coverage.routines):
        counts = f"{used.called:,} of {used.imported:,}, with {used.launched:,} of its templates"
        yield "" if number else "routines", f"{used.name}: {counts}{_unexplained(used.uncalled)}"


def _unexplained(rest: Sequence[Unchecked]) -> str:
    names = [item.name for item in rest if item.reason is None]
    if len(names) > _SHOWN_NAMES:
        return f"; {len(names):,} unexplained, which --json names"
    return f"; unexplained: {', '.join(names)}" if names else ""
