"""Takes each cell through build, smoke test, full check and push, and records its result."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

import filelock
from msgspec import structs

from rocmbuild._files import write_atomic
from rocmbuild._network import Mirrors, mirror_addresses
from rocmbuild._paths import user_path
from rocmbuild._secrets import Secrets
from rocmbuild.build import (
    BuildResult,
    Options,
    Reporter,
    build_and_test,
    compile_shard,
    current_commits,
    smoke_on_cards,
)
from rocmbuild.container import FullOptions, compatible_gpus, no_gpu_error
from rocmbuild.errors import FailedError, InputError, MachineError
from rocmbuild.matrix import _freshness, _outcome
from rocmbuild.matrix._cells import Cell
from rocmbuild.matrix._failure import failed_by_error, failed_by_smoke
from rocmbuild.matrix._outcome import UNFINISHED, Failure, Outcome, outcome_of
from rocmbuild.publish import Registry, Release, attach, card_failures, passed_targets, pull, push
from rocmbuild.records import Record, SmokeResult, emulation_failures, process_lock, utc_now

# A run that was killed longer ago than this belongs to another night.
_LONGEST_NIGHT = timedelta(hours=20)
# Of a time limit, a tenth is kept for saving the cache or for pushing, up to this.
_LONGEST_SAVE = timedelta(minutes=20)

# A cell's result, and the log of its failure.
_Attempt = tuple[Outcome, Path | None]


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Holds the flags of ``rocmbuild matrix run``; those of `build` are in ``build``."""

    results: str | Path = "results"
    max_age: timedelta = timedelta(days=7)
    smoke_only: bool = False
    full_check: bool = True
    build: Options = field(default_factory=Options)
    time_limit: timedelta | None = None
    compile_shard: tuple[int, int] | None = None


def run_cells(
    cells: Sequence[Cell],
    registry: Registry | None,
    options: RunOptions | None = None,
    reporter: Reporter | None = None,
) -> Iterator[Outcome]:
    """Run them all, also after a failure. A rerun after a kill keeps the finished cells."""
    options, reporter = options or RunOptions(), reporter or Reporter()
    folder = user_path(options.results)
    if options.build.rehearsal:
        raise InputError("usage", "A matrix takes no --rehearsal.", "Use `rocmbuild build`.")
    if options.smoke_only and not options.build.smoke:
        raise InputError("usage", "--no-smoke leaves --smoke-only nothing to do.", "Drop one.")
    if registry and registry.signer:
        options = replace(options, build=_with_signed_caches(options.build, registry.signer))
    if (limit := options.time_limit) is not None:
        deadline = time.time() + (limit - min(limit / 10, _LONGEST_SAVE)).total_seconds()
        options = replace(options, build=replace(options.build, deadline=deadline))
    tester = ""
    if options.smoke_only:
        if not compatible_gpus(()):
            raise no_gpu_error(())
        cells = [cell for cell in cells if _cards_for(cell)]
        tester = "+".join(sorted({str(gpu.gfx) for gpu in compatible_gpus(())}))
    # A file that is not a result stops the night before any cell does.
    paths = [_outcome.path_for(folder, cell.plan.name, tester) for cell in cells]
    for path in filter(Path.exists, paths):
        _outcome.read_outcome(path)
    what = repr((tester, str(registry), [cell.plan.digest for cell in cells]))
    marker = folder / f".running-{hashlib.sha256(what.encode()).hexdigest()[:12]}"
    try:
        with process_lock(hashlib.sha256(bytes(marker.absolute())).hexdigest()).acquire(0):
            started, resumed = _begin(marker)
            night = _Night(registry, options, reporter, started)
            for number, (cell, path) in enumerate(zip(cells, paths, strict=True), 1):
                reporter.note(f"Cell {number} of {len(cells)}: {cell.plan.name}")
                outcome = _finished(path, started) if resumed else None
                outcome = outcome or night.attempt(cell, path)
                reporter.note(f"{outcome.status}: {outcome.message}")
                yield outcome
            marker.unlink(missing_ok=True)
    except filelock.Timeout:
        raise MachineError(
            "already-running", f"These cells are being run into {folder}.", "Wait for that run."
        ) from None


def _with_signed_caches(options: Options, signer: str) -> Options:
    """Return options with which nobody but the signer can put anything into the build."""
    if options.cache_from:
        raise InputError(
            "usage",
            "--cache-from cannot be verified, so what is built from it is not signed.",
            "Use --compiler-cache, or drop --sign.",
        )
    return replace(options, sign=signer)


def _begin(marker: Path) -> tuple[str, bool]:
    """Return when the night began, and whether that was before this run."""
    # Those of other nights that were killed.
    for other in marker.parent.glob(".running-" + "[0-9a-f]" * 12):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _LONGEST_NIGHT.total_seconds():
                other.unlink()
    with suppress(OSError, ValueError, TypeError):
        started = marker.read_text()
        if datetime.fromisoformat(utc_now()) - datetime.fromisoformat(started) < _LONGEST_NIGHT:
            return started, True
    write_atomic(marker, (started := utc_now()).encode())
    return started, False


def _finished(path: Path, started: str) -> Outcome | None:
    """Return a killed run's result, unless the machine was to blame: that is tried again."""
    with suppress(InputError):
        outcome = _outcome.read_outcome(path)
        failure = outcome.failure
        again = failure and (
            failure.id == UNFINISHED or failure.exit_code == MachineError.exit_code
        )
        if outcome.date >= started and not again:
            return outcome
    return None


class _Night:
    def __init__(
        self, registry: Registry | None, options: RunOptions, reporter: Reporter, started: str
    ) -> None:
        self.registry = registry
        self.options = options
        self.reporter = reporter
        self.started = started
        self.cutoff = datetime.fromisoformat(started) - options.max_age

    def attempt(self, cell: Cell, path: Path) -> Outcome:
        # This is what remains if the process is killed, or its runner's time is up.
        remedy = "Run it again; if it ran out of time, give the cell a faster runner."
        stopped = Failure(id=UNFINISHED, remedy=remedy)
        message = "It was stopped before it finished."
        _outcome.write_outcome(path, outcome_of(cell, "failed", message, stopped), self._secrets())
        start = time.time()
        try:
            outcome, log = self._test_only(cell) if self.options.smoke_only else self._make(cell)
        # Not even a fault of rocmbuild's own may cost the other cells their night.
        except Exception as error:
            outcome, log = failed_by_error(cell, error, self.options.build)
        outcome = structs.replace(outcome, seconds=round(time.time() - start, 1))
        return _outcome.write_outcome(path, outcome, self._secrets(), log)

    def _secrets(self) -> Secrets:
        addresses = mirror_addresses(self.options.build.mirrors)
        if self.registry is None:
            return Secrets(addresses)
        return self.registry.repository.connection.secrets(addresses)

    def _published(self, cell: Cell) -> Release | None:
        if self.registry is None:
            return None
        self.registry.refresh()
        return next(self.registry.made_from(cell.plan), None)

    def _test_only(self, cell: Cell) -> _Attempt:
        if (release := self._published(cell)) is None:
            return outcome_of(cell, "skipped", "There is no release of it to test."), None
        return self._keep(cell, release)

    def _make(self, cell: Cell) -> _Attempt:
        # Whether a published release will do is decided here, by its age and its commits.
        options, resolution = replace(self.options.build, registry=None), cell.resolution
        if options.min_disk_gb is None and cell.stated_disk_gb:
            options = replace(options, min_disk_gb=cell.stated_disk_gb)
        release, registry = self._published(cell), self.registry
        # Whoever else can write to the registry must not be able to stand in for this build.
        if release and registry and registry.signer:
            release = release if registry.has_own_signature(release.fixed_tag) else None
        commits = current_commits(resolution, Mirrors(options.mirrors))
        aged = release is not None and (release.time <= self.cutoff or release.dated_in_future)
        if release and release.commits == commits and not aged and not options.refresh:
            return self._keep(cell, release)
        if options.refresh or _freshness.must_refresh(
            resolution, options, commits, self.cutoff, aged
        ):
            _freshness.require_live_links(resolution, options)
            options = replace(options, refresh=True)
        if shard := self.options.compile_shard:
            compile_shard(resolution, options, shard, self.reporter)
            return outcome_of(
                cell, "skipped", f"Only shard {shard[0]}/{shard[1]} was compiled."
            ), None
        if self.registry:
            self.registry.require_writable()
        tested = _require_verdicts(build_and_test(resolution, options, self.reporter))
        record = tested.record
        if failed := card_failures(record.smoke):
            return failed_by_smoke(cell, failed[0])
        pushed = self._push(cell, record)
        # The push may have emulated it.
        result = pushed or record
        fresh = record.created >= self.started
        message = "Compiled and audited" if fresh else f"Built here on {record.created[:10]}"
        message += _emulation(result) + _passes(tested.on_cards) + ("; pushed." if pushed else ".")
        if tested.on_cards:
            outcome = outcome_of(cell, "gpu-tested", message)
        else:
            outcome = outcome_of(cell, "built" if fresh or pushed else "skipped", message)
        if pushed:
            return _of_release(outcome, pushed), None
        return structs.replace(outcome, emulated=record.emulated), None

    def _push(self, cell: Cell, record: Record) -> Release | None:
        if self.registry is None:
            return None
        build = self.options.build
        check = FullOptions(jobs=build.jobs, deadline=build.deadline)
        return push(
            record,
            self.registry,
            build.mirrors,
            catalog=cell.resolution.catalog,
            full_check=check if self.options.full_check else None,
        )

    def _keep(self, cell: Cell, release: Release) -> _Attempt:
        """Compile nothing, but test the release on any card here that has not passed it yet."""
        assert self.registry is not None
        results: Sequence[SmokeResult] = ()
        emulated_failures = emulation_failures(release.emulation)
        own_results = [result for result in release.smoke if not result.reported_by]
        untested = _cards_for(cell) - passed_targets(own_results)
        if self.options.build.smoke and untested and not emulated_failures:
            catalog = cell.resolution.catalog
            record = pull(release, self.registry, out=None, catalog=catalog)
            tested = _require_verdicts(smoke_on_cards(record, catalog, self.reporter))
            results, release = tested.on_cards, attach(tested.record, self.registry)
        message = f"The registry holds it, {release.evidence}, from {release.created[:10]}"
        log = None
        if failed := card_failures(results) or card_failures(release.smoke) or emulated_failures:
            outcome, log = failed_by_smoke(cell, failed[0])
        else:
            status: _outcome.Status = "gpu-tested" if results else "skipped"
            outcome = outcome_of(cell, status, f"{message}{_emulation(release)}{_passes(results)}.")
        # What is published has been compiled, so its failure counts.
        return structs.replace(_of_release(outcome, release), trial=False), log


def _of_release(outcome: Outcome, release: Release) -> Outcome:
    """Add what the published release shows."""
    message = outcome.message
    if release.plan.image and not outcome.failure:
        message += f" {release.full_check_summary}"
    return structs.replace(
        outcome,
        message=message,
        release=release.fixed_tag,
        emulated=release.emulated,
        fully_checked=release.fully_checked,
    )


def _cards_for(cell: Cell) -> set[str | None]:
    """Return the targets of this machine's cards that can test the cell."""
    cards = compatible_gpus(cell.plan.gfx, cell.plan.rocm, cell.resolution.catalog)
    return {gpu.gfx for gpu in cards} if cell.plan.image else set()


def _require_verdicts(tested: BuildResult) -> BuildResult:
    """Raise unless each test passed or failed."""
    for result in tested.on_cards:
        if result.status not in ("passed", "failed"):
            kind = MachineError if result.status == "no-gpu" else FailedError
            message = f"The smoke test did not reach the card: {result.message}"
            raise kind("no-gpu", message, result.remedy or "`rocmbuild doctor` says why.")
    return tested


def _emulation(build: Record | Release) -> str:
    if failed := emulation_failures(build.emulation):
        return f"; warning: it FAILED on the software GPU ({failed[0].message})"
    return "; passed the smoke test on the software GPU" if build.emulated else ""


def _passes(results: Sequence[SmokeResult]) -> str:
    cards = ", ".join(f"{run.card.name} ({run.card.gfx})" for run in results if run.card)
    return cards and f"; passed the smoke test on {cards}"
