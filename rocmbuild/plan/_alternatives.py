"""List other ways to use a card: what others offer, and other stacks of rocmbuild's."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Literal

import msgspec

from rocmbuild import _yaml
from rocmbuild._yaml import Line, Model
from rocmbuild.catalog import Target, numbers
from rocmbuild.plan._choose import combinations
from rocmbuild.plan._combination import Combination
from rocmbuild.plan._evidence import track_record
from rocmbuild.plan._plan import Alternative, OtherStack
from rocmbuild.plan._request import Request
from rocmbuild.plan._selectors import Selectors


class _Entry(Model, frozen=True, kw_only=True):
    gfx: tuple[Line, ...]
    what: Line
    command: Line
    source: Line
    checked: Line


class _File(Model, frozen=True, kw_only=True):
    format: Literal[1]
    alternatives: tuple[_Entry, ...]


def alternatives_for(targets: Sequence[str]) -> tuple[Alternative, ...]:
    return tuple(
        msgspec.convert(entry, Alternative, from_attributes=True)
        for entry in _yaml.load_table("alternatives.yaml", _File).alternatives
        if any(fnmatchcase(target, form) for target in targets for form in entry.gfx)
    )


def other_stacks(chosen: Combination, cards: Sequence[Target]) -> Iterator[OtherStack]:
    """Yield the stacks that have been proved further, and the newest release of the same
    framework."""
    if chosen.framework is None:
        return
    named = Selectors(framework=chosen.framework.name if chosen.is_own else None)
    every = list(combinations(chosen.catalog, named, cards, Request()))
    typed, own_record = ",".join(map(str, cards)), track_record(chosen)

    def stack(other: Combination, why: str) -> OtherStack:
        assert other.framework is not None
        what = f"{other.framework.title or other.framework.name} {other.facts.version} {why}"
        return OtherStack(what=what, command=f"rocmbuild plan {other.flags(typed)}")

    proven = [other for other in every if track_record(other) > own_record and not other.obstacles]
    for other in proven:
        yield stack(other, track_record(other).description)
    newest_first = sorted(
        (other for other in every if other.framework is chosen.framework and other not in proven),
        key=lambda other: numbers(other.facts.version),
        reverse=True,
    )
    for other in newest_first:
        if numbers(other.facts.version) > numbers(chosen.facts.version) and not other.obstacles:
            yield stack(other, "is newer, with more doubtful fixes" if other.doubts else "is newer")
            return
