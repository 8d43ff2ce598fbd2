"""Apply the rules to what the scanner found."""

from collections.abc import Iterable
from typing import BinaryIO, get_args

import msgspec

from rocmbuild.catalog import Catalog, Target, shipped_gpus
from rocmbuild.diagnose._derived import cards_among, derived_signs, real_targets
from rocmbuild.diagnose._reading import plain_blocks
from rocmbuild.diagnose._rules import Cause, Severity, shipped_rules
from rocmbuild.diagnose._scanner import Hit, scan


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """``line`` is the text that shows the cause; ``line_number`` counts line feeds from 1."""

    id: str
    severity: Severity
    message: str
    line: str
    line_number: int
    remedy: str


def diagnose(
    stream: BinaryIO, *, gfx: Iterable[str] = (), catalog: Catalog | None = None
) -> list[Finding]:
    """Return the causes in a buffered stream, most serious first. ``gfx`` names known GPUs."""
    rules = shipped_rules()
    hits = scan(plain_blocks(stream), rules.patterns())
    signs = {
        name: _in_order(found)
        for name, patterns in rules.signs.items()
        if (found := [hits[pattern] for pattern in patterns if pattern in hits])
    }
    table = catalog.gpus if catalog else shipped_gpus()
    targets = {Target.from_id(target).name for target in gfx} or real_targets(signs, table)
    present = {*signs, *targets, *derived_signs(signs, targets, table)}
    shown = {
        id: hit for id, cause in rules.causes.items() if (hit := _first_line(cause, hits, present))
    }
    explained = {other for id in shown for other in rules.causes[id].explains}
    option = f" --gfx {','.join(sorted(cards_among(targets, table)))}" if targets else ""
    findings = [
        Finding(
            id=id,
            severity=cause.severity,
            message=cause.message,
            line=shown[id].line,
            line_number=shown[id].line_number,
            remedy=cause.remedy.replace(" {gfx}", option),
        )
        for id, cause in rules.causes.items()
        if id in shown and id not in explained
    ]
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


def _in_order(hits: list[Hit]) -> list[str]:
    taken = sorted((offset, value) for hit in hits for value, offset in hit.values.items())
    return list(dict.fromkeys(value for _, value in taken))


def _first_line(cause: Cause, hits: dict[str, Hit], signs: set[str]) -> Hit | None:
    """Return the earliest line of the first clue that holds."""
    for clue in cause.clues:
        found = [hits[pattern] for pattern in clue.lines if pattern in hits]
        has_any = not clue.any_of or signs.intersection(clue.any_of)
        if found and has_any and signs.issuperset(clue.needs) and signs.isdisjoint(clue.unless):
            return min(found, key=lambda hit: hit.line_number)
    return None
