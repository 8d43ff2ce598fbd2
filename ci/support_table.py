"""Write docs/support.md from the catalog and the shipped evidence: python ci/support_table.py"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from rocmbuild.catalog import Fix, Target, load_catalog
from rocmbuild.plan import (
    EMULATED_LABELS,
    EVIDENCE_LABELS,
    CoverageSummary,
    Offer,
    Share,
    format_stale,
    offers,
)

PAGE = Path(__file__).parent.parent / "docs" / "support.md"
COMPILED = ("built", "gpu-tested")


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (head, ["---"] * len(head), *rows)
    cells = ((cell.replace("|", "\\|") for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def stack(offer: Offer) -> tuple[str, str]:
    return f"{offer.framework.name} {offer.framework.version}", offer.rocm


def stack_rows(builds: Sequence[Offer]) -> Iterator[Sequence[str]]:
    for (framework, rocm), group in groupby(builds, stack):
        own = list(group)
        targets = sorted({offer.gfx[0] for offer in own}, key=lambda name: Target(name).version)
        levels = [offer.evidence for offer in own]
        compiled = sum(level in COMPILED for level in levels)
        unproved = "no, only rehearsed" if "rehearsed" in levels else "no"
        stale = (offer.stale_evidence for offer in own)
        if any(summary and summary.level in COMPILED for summary in stale):
            unproved = "only by an earlier recipe"
        yield (
            framework,
            f"{rocm} (inferred)" if own[0].inferred else rocm,
            ", ".join(dict.fromkeys(offer.python for offer in own)),
            ", ".join(name.removeprefix("gfx") for name in targets),
            f"{compiled} of {len(own)} builds" if compiled else unproved,
        )


def check_rows(builds: Sequence[Offer]) -> Iterator[Sequence[str]]:
    for offer in builds:
        for check in offer.full_checks:
            coverage = check.coverage or CoverageSummary(kernels=0, checked=0)
            yield (
                stack(offer)[0],
                check.gfx,
                f"{'passed' if check.ok else '**failed**'} on {check.date}",
                check.description,
                f"{coverage.description}: {shares(coverage.libraries)}",
                shares(coverage.routines),
            )


def shares(libraries: Mapping[str, Share]) -> str:
    return ", ".join(f"{name} {share.checked}/{share.of}" for name, share in libraries.items())


def tried_on(fix: Fix) -> str:
    if fix.tried_on:
        return fix.tried_on
    if any(
        change.touches_files or change.rocm_step or change.runtime_step for change in fix.changes
    ):
        return "**no real file was to be had**"
    return "none: it changes only settings"


def doubts(fix: Fix) -> str:
    refused = fix.wrong_result and f"**Refused:** {fix.wrong_result}"
    return " ".join(filter(None, (refused, fix.incomplete, fix.doubt)))


def page() -> str:
    builds = offers()
    proved = [
        (
            *stack(offer),
            offer.python,
            ", ".join(offer.gfx),
            offer.evidence,
            "yes" if offer.emulated else "no",
            format_stale(offer.stale_evidence) if offer.stale_evidence else "",
        )
        for offer in builds
        if offer.evidence != "untested" or offer.stale_evidence
    ]
    checks = list(check_rows(builds))
    counts = [
        (f"`{level}`", words, str(sum(offer.evidence == level for offer in builds)))
        for level, words in EVIDENCE_LABELS.items()
    ]
    fixes = [
        (f"`{name}`", str(fix.when), tried_on(fix), doubts(fix))
        for name, fix in load_catalog().fixes.items()
    ]
    parts = [
        "# What has been compiled, and what has not",
        "`python ci/support_table.py` generates this page from the recipes and from `evidence/`.",
        "A build is one framework release, ROCm release, Python and target. Its evidence counts\n"
        "while its [digest](architecture.md#two-digests) is unchanged; then it is stale.",
        table(("Evidence", "Meaning", "Builds"), counts),
        f"An emulated build {EMULATED_LABELS}.\nThat never raises its evidence.",
        "## Builds with evidence",
        table(
            ("Framework", "ROCm", "Python", "Target", "Evidence", "Emulated", "Stale evidence"),
            proved,
        )
        if proved
        else "None.",
        "## Full checks",
        "These ran on the software GPU. A kernel template counts once whatever its types, if a\n"
        "case that ran it compared its result. Routines are those that the framework imports from\n"
        "ROCm's libraries. Each file in `evidence/` names the templates that did not run.",
        table(("Framework", "Target", "Result", "Cases", "Coverage", "Routines"), checks)
        if checks
        else "No current build has had one.",
        "## Stacks",
        "Cards that run a sibling's code are not listed: `rocmbuild list --gfx CARD` answers for\n"
        "any card. A pairing marked as inferred is not one that its makers name.",
        table(("Framework", "ROCm", "Python", "Targets (gfx)", "Compiled"), stack_rows(builds)),
        "## Fixes",
        "Trying a fix on a real file shows that it applies and takes effect there, not that it\n"
        "cures the fault on a card. `rocmbuild fixes ID` shows one in full.",
        table(("Fix", "For", "Real file that it was tried on", "Doubts"), fixes),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
