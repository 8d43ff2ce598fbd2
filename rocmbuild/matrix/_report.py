"""Merges the shards' results into one night, and compares it with the night before."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, get_args

import msgspec

from rocmbuild._paths import user_path
from rocmbuild.errors import InputError
from rocmbuild.matrix._cells import Cell, Dropped, Matrix
from rocmbuild.matrix._outcome import Outcome, Status, outcome_of, read_outcomes
from rocmbuild.records import utc_now

REPORT_FILE = "report.json"
BAD = ("failed", "missing")
Change = Literal["broke", "still failing", "mended", "new", ""]


class Row(msgspec.Struct, frozen=True, kw_only=True):
    """Holds a cell's result, its status the night ``before``, and the date of its first failure."""

    outcome: Outcome
    before: Status | None = None
    change: Change = ""
    failing_since: str | None = None


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """Holds report.json. ``compared_with`` is the date of the night before."""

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
    """Merge the results. With a ``matrix``, a cell of it without one is `missing`."""
    by_name: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in read_outcomes(map(user_path, folders)):
        by_name[outcome.name].append(outcome)
    outcomes = [_combined(found) for found in by_name.values()]
    if matrix is not None:
        outcomes = [_of_cell(cell, by_name[cell.plan.name]) for cell in matrix.cells]
    elif not outcomes:
        raise InputError(
            "no-results", "Those folders hold no results.", "Name one that `matrix run` wrote to."
        )
    dates = [outcome.date for outcome in outcomes if outcome.status != "missing"]
    # The same night, reported again, keeps its comparison.
    earlier = [row.outcome for row in previous.cells] if previous else []
    if previous and dates and _comparable(outcomes) == _comparable(earlier):
        return previous
    return Report(
        date=max(dates, default=utc_now()),
        compared_with=previous.date if previous else None,
        cells=tuple(_compared(outcome, previous) for outcome in outcomes),
        dropped=matrix.dropped if matrix else (),
    )


def _of_cell(cell: Cell, outcomes: Sequence[Outcome]) -> Outcome:
    absent = "It left no result: its job did not start, or its runner was lost."
    own = [outcome for outcome in outcomes if outcome.digest == cell.plan.digest]
    return _combined(own) if own else outcome_of(cell, "missing", absent)


def _comparable(outcomes: Sequence[Outcome]) -> list[object]:
    return [outcome.name if outcome.status == "missing" else outcome for outcome in outcomes]


def _combined(outcomes: Sequence[Outcome]) -> Outcome:
    """Return the result that counts. A card's pass replaces a failure read from the registry."""

    def is_superseded(outcome: Outcome) -> bool:
        return bool(outcome.failure and outcome.failure.earlier) and any(
            (other.status, other.release) == ("gpu-tested", outcome.release)
            and other.date >= outcome.date
            for other in outcomes
        )

    standing = [outcome for outcome in outcomes if not is_superseded(outcome)]
    newest_first = sorted(standing, key=lambda outcome: outcome.date, reverse=True)
    return min(newest_first, key=lambda outcome: get_args(Status).index(outcome.status))


def _compared(outcome: Outcome, previous: Report | None) -> Row:
    """Find the cell's last night by its name, or by its entry if that now resolves otherwise."""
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
