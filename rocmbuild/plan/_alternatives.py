"""Other ways to use a card: what others offer, and other stacks of rocmbuild's."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from rocmbuild import _yaml
from rocmbuild._paths import DATA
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


@cache
def _entries() -> tuple[_Entry, ...]:
    return _yaml.load(DATA / "recipes" / "alternatives.yaml", _File).value.alternatives


def alternatives_for(targets: Sequence[str]) -> tuple[Alternative, ...]:
    return tuple(
        Alternative(what=one.what, command=one.command, source=one.source, checked=one.checked)
        for one in _entries()
        if any(fnmatchcase(target, form) for target in targets for form in one.gfx)
    )


def other_stacks(chosen: Combination, cards: Sequence[Target]) -> Iterator[OtherStack]:
    """Those that have been proved further, and the newest release of the same framework."""
    if chosen.framework is None:
        return
    named = Selectors(framework=chosen.framework.name if chosen.is_own else None)
    every = list(combinations(chosen.catalog, named, cards, Request()))
    typed, own_record = ",".join(map(str, cards)), track_record(chosen)

    def stack(one: Combination, why: str) -> OtherStack:
        assert one.framework is not None
        what = f"{one.framework.title or one.framework.name} {one.facts.version} {why}"
        return OtherStack(what=what, command=f"rocmbuild plan {one.flags(typed)}")

    proven = [one for one in every if track_record(one) > own_record and not one.obstacles]
    for one in proven:
        yield stack(one, track_record(one).in_words)
    newest_first = sorted(
        (one for one in every if one.framework is chosen.framework and one not in proven),
        key=lambda one: numbers(one.facts.version),
        reverse=True,
    )
    for one in newest_first:
        if numbers(one.facts.version) > numbers(chosen.facts.version) and not one.obstacles:
            yield stack(one, "is newer, with more doubtful fixes" if one.doubts else "is newer")
            return
