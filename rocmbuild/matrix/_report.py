"""Merges the shards' results into one night, and compares it with the night before."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, get_args

import msgspec

from rocmbuild._paths import user_path
from rocmbuild.errors import InputError
from rocmbuild.matrix._cells import Dropped, Matrix
from rocmbuild.matrix._outcome import Outcome, Status, outcome_of, read_outcomes
from rocmbuild.records import utc_now

REPORT_FILE = "report.json"
BAD = ("failed", "missing")
Change = Literal["broke", "still failing", "mended", "new", ""]


class Row(msgspec.Struct, frozen=True, kw_only=True):
    """``before`` is the status of the night before; ``failing_since`` is a date."""

    outcome: Outcome
    before: Status | None = None
    change: Change = ""
    failing_since: str | None = None


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """report.json. ``compared_with`` is the date of the night before."""

    schema: Literal[1] = 1
    date: str
    compared_with: str | None = None
    cells: tuple[Row, ...]
    dropped: tuple[Dropped, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        statuses = [row.outcome.status for row in self.cells]
        return {status: statuses.count(status) for status in get_args(Status) if status in statuses}


def read_report(path: Path) -> Report:
    path = user_path(path)
    path = path / REPORT_FILE if path.is_dir() else path
    try:
        return msgspec.json.decode(path.read_bytes(), type=Report)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(
            "bad-report", f"{path} is not a matrix report: {error}.", "Name a report.json."
        ) from error


def make_report(
    folders: Iterable[str | Path], matrix: Matrix | None = None, previous: Report | None = None
) -> Report:
    """With a ``matrix``, its cells are the report's, and one without a result is `missing`."""
    by_name: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in read_outcomes(map(user_path, folders)):
        by_name[outcome.name].append(outcome)
    outcomes = [_decisive(found) for found in by_name.values()]
    if matrix is not None:
        absent = "It left no result: its job did not start, or its runner was lost."
        outcomes = [
            _decisive(
                [one for one in by_name[cell.plan.name] if one.digest == cell.plan.digest]
                or [outcome_of(cell, "missing", absent)]
            )
            for cell in matrix.cells
        ]
    elif not outcomes:
        raise InputError(
            "no-results", "Those folders hold no results.", "Name one that `matrix run` wrote to."
        )
    dates = [one.date for one in outcomes if one.status != "missing"]
    # The same night, reported again, keeps its comparison.
    if previous and dates and _marks(outcomes) == _marks([row.outcome for row in previous.cells]):
        return previous
    return Report(
        date=max(dates, default=utc_now()),
        compared_with=previous.date if previous else None,
        cells=tuple(_compared(outcome, previous) for outcome in outcomes),
        dropped=matrix.dropped if matrix else (),
    )


def _marks(outcomes: Sequence[Outcome]) -> list[object]:
    return [one.name if one.status == "missing" else one for one in outcomes]


def _decisive(outcomes: Sequence[Outcome]) -> Outcome:
    """A card's verdict on the very release replaces what the builder had heard of it."""

    def is_superseded(one: Outcome) -> bool:
        return bool(one.failure and one.failure.earlier) and any(
            (other.status, other.release) == ("gpu-tested", one.release) and other.date >= one.date
            for other in outcomes
        )

    standing = [one for one in outcomes if not is_superseded(one)]
    newest_first = sorted(standing, key=lambda one: one.date, reverse=True)
    return min(newest_first, key=lambda one: get_args(Status).index(one.status))


def _compared(outcome: Outcome, previous: Report | None) -> Row:
    """A cell is known by its name, or else by its entry, which may resolve to a newer version."""
    rows = previous.cells if previous else ()
    same = [row for row in rows if row.outcome.name == outcome.name]
    same += [row for row in rows if set(row.outcome.labels) & set(outcome.labels)]
    bad = outcome.status in BAD
    since = outcome.date[:10] if bad else None
    if not same:
        return Row(outcome=outcome, change="new" if previous else "", failing_since=since)
    before = same[0].outcome.status
    change: Change = "broke" if bad else ""
    if before in BAD:
        change = "still failing" if bad else "mended"
        since = since and (same[0].failing_since or since)
    return Row(outcome=outcome, before=before, change=change, failing_since=since)
