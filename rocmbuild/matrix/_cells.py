"""Turns the matrix file into the cells that are to be built."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

import msgspec

from rocmbuild import _yaml
from rocmbuild._paths import user_path
from rocmbuild._text import spelling_hint
from rocmbuild._yaml import Document
from rocmbuild.catalog import Catalog, load_catalog, starts_with
from rocmbuild.errors import InputError
from rocmbuild.matrix._file import AXES, Entry, MatrixFile, Pattern
from rocmbuild.plan import Plan, Request, Resolution, read_selectors, resolve

_MOST_COMBINATIONS = 5000
# Any other error is a typing mistake, which must not quietly shrink the matrix.
_IMPOSSIBLE = ("unsupported", "conflicting-options")


@dataclass(frozen=True)
class Cell:
    """Holds one plan. ``labels`` are the entries that led to it. A ``trial`` may fail."""

    resolution: Resolution
    labels: tuple[str, ...]
    runner: tuple[str, ...]
    branch: str | None = None
    stated_disk_gb: int | None = None
    shards: int = 1
    trial: bool = False

    @property
    def disk_gb(self) -> int:
        """Return the file's figure, or else the recipes' estimate."""
        return self.stated_disk_gb or self.resolution.disk_gb

    @property
    def plan(self) -> Plan:
        return self.resolution.plan


class Dropped(msgspec.Struct, frozen=True):
    label: str
    reason: str


@dataclass(frozen=True)
class Matrix:
    cells: tuple[Cell, ...]
    dropped: tuple[Dropped, ...]

    def shard(self, number: int, count: int) -> "Matrix":
        """Keep every ``count``-th cell, from the ``number``-th on."""
        if not 1 <= number <= count:
            raise InputError("usage", f"There is no shard {number}/{count}.", "Count from 1/N.")
        return replace(self, cells=self.cells[number - 1 :: count])

    def only(self, globs: tuple[str, ...]) -> "Matrix":
        known = [cell.plan.name for cell in self.cells]
        found = {glob: [name for name in known if fnmatchcase(name, glob)] for glob in globs}
        if unknown := [glob for glob in globs if not found[glob]]:
            raise InputError(
                "unknown-cell",
                f"The matrix has no cell {unknown[0]}.{spelling_hint(unknown[0], known)}",
                "`rocmbuild matrix list` names them.",
            )
        names = set(chain(*found.values()))
        return replace(self, cells=tuple(cell for cell in self.cells if cell.plan.name in names))


def read_matrix(path: str | Path, catalog: Catalog | None = None) -> Matrix:
    """Return the included entries, and then the product of the axes less what is excluded.
    Trials come last."""
    catalog = catalog or load_catalog()
    document = _yaml.load(user_path(path), MatrixFile)
    file = document.value
    _check(document, catalog)
    entries = [(f"include[{at}]", entry) for at, entry in enumerate(file.include)]
    entries += [("axes", entry) for entry in file.axes.entries()]
    cells: dict[str, Cell] = {}
    dropped: dict[str, Dropped] = {}
    exclusions = list(_split_by_target(file, catalog))
    for where, entry in entries:
        label, rules = entry.label(), exclusions if where == "axes" else ()
        with _errors_at(document, where):
            try:
                resolution = resolve(entry.request(), catalog)
            except InputError as error:
                if error.id not in _IMPOSSIBLE:
                    raise
                if not any(_excludes(rule, entry, None, catalog) for rule in rules):
                    dropped[label] = Dropped(label, error.message)
                continue
        if any(_excludes(rule, entry, resolution.plan, catalog) for rule in rules):
            continue
        # Two ways to ask for one plan can still give two names.
        key = resolution.plan.digest
        cell = cells.get(key, Cell(resolution, (), (), entry.branch))
        if cell.runner and entry.runner and cell.runner != entry.runner:
            message = f"an earlier entry gives {cell.plan.name} another runner."
            raise document.error(f"{where}.runner", message)
        labels = tuple(dict.fromkeys((*cell.labels, label)))
        if entry.shards > 1 and not resolution.can_be_sharded:
            raise document.error(f"{where}.shards", f"{cell.plan.name} cannot be split.")
        cells[key] = replace(
            cell,
            labels=labels,
            runner=cell.runner or entry.runner,
            stated_disk_gb=cell.stated_disk_gb or entry.disk_gb,
            shards=max(cell.shards, entry.shards),
            trial=cell.trial or entry.trial,
        )
    in_order = sorted(cells.values(), key=lambda cell: cell.trial)
    return Matrix(
        tuple(replace(cell, runner=cell.runner or file.runner) for cell in in_order),
        tuple(dropped.values()),
    )


@contextmanager
def _errors_at(document: Document[MatrixFile], where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(where, error.message, error.remedy) from error


def _check(document: Document[MatrixFile], catalog: Catalog) -> None:
    """Check each value on its own, so that an error names its line."""
    file = document.value
    values = [
        (f"axes.{key}[{at}]", key, value)
        for key in AXES
        for at, value in enumerate(getattr(file.axes, key))
    ]
    if not values and not file.include:
        raise document.error("", "there are no axes, and nothing is included.", "Add either.")
    if values and not file.axes.gfx:
        raise document.error("axes", "the axes name no gfx.", "Add `gfx: [gfx803]` or the like.")
    if math.prod(len(getattr(file.axes, key)) or 1 for key in AXES) > _MOST_COMBINATIONS:
        raise document.error("axes", f"the axes give over {_MOST_COMBINATIONS} combinations.")
    if not file.runner:
        raise document.error("runner", "the runner has no label.")
    for part, patterns in (("include", file.include), ("exclude", file.exclude)):
        for at, pattern in enumerate(patterns):
            given = [(key, value) for key in AXES if (value := getattr(pattern, key)) is not None]
            if part == "include" and pattern.gfx is None:
                raise document.error(f"{part}[{at}]", "this entry names no gfx.", "Add one.")
            if not given:
                raise document.error(f"{part}[{at}]", "an empty entry excludes everything.")
            values += [(f"{part}[{at}].{key}", key, value) for key, value in given]
    for where, key, value in values:
        with _errors_at(document, where):
            read_selectors(catalog, Request(**{key: value}))
            if key == "gfx":
                catalog.gpus.parse(value)


def _split_by_target(file: MatrixFile, catalog: Catalog) -> Iterator[Pattern]:
    """Split an exclusion of several targets, unless the axes build those as one cell."""
    on_axis = [catalog.gpus.parse(value) for value in file.axes.gfx]
    for rule in file.exclude:
        if rule.gfx is None or (targets := catalog.gpus.parse(rule.gfx)) in on_axis:
            yield rule
        else:
            yield from (msgspec.structs.replace(rule, gfx=str(target)) for target in targets)


def _excludes(rule: Pattern, entry: Entry, plan: Plan | None, catalog: Catalog) -> bool:
    """Compare cards as they were requested, and the rest as it resolved."""
    if rule.gfx and catalog.gpus.parse(rule.gfx) != catalog.gpus.parse(entry.gfx or ""):
        return False
    wanted = read_selectors(
        catalog, Request(rocm=rule.rocm, framework=rule.framework, python=rule.python)
    )
    has = read_selectors(catalog, entry.request())
    if plan and plan.framework:
        software = plan.framework
        has = replace(has, framework=software.name, version=software.version, python=plan.python)
    return (
        (wanted.fits_rocm(catalog.rocm[plan.rocm]) if plan else wanted.rocm in (None, has.rocm))
        and wanted.framework in (None, has.framework)
        and starts_with(has.version or "", wanted.version or "")
        and wanted.fits_python(has.python or "")
    )
