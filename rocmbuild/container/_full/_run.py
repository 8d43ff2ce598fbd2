"""Runs the cases in a container, and shows their progress."""

import contextlib
import os
import platform
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs

from rocmbuild import _engine, emulator
from rocmbuild._text import format_duration, printable_line
from rocmbuild.catalog import KnownFailure, suite_files
from rocmbuild.container._device import Device
from rocmbuild.container._emulation import with_software_gpu
from rocmbuild.container._full import _online
from rocmbuild.container._full._coverage import coverage_of
from rocmbuild.container._full._folder import RunFolder, run_folder
from rocmbuild.container._full._job import ROOT, job_of
from rocmbuild.container._full._suite import RUNNER, Suite, version_of
from rocmbuild.container._full._verdict import is_new_failure, judge
from rocmbuild.container._options import base_container
from rocmbuild.container._redaction import redactor
from rocmbuild.container._watch import FullOptions, SmokeOptions
from rocmbuild.errors import InputError
from rocmbuild.records import FullCheck, SmokeResult, map_texts, utc_now

_SEED = "ROCMBUILD_EMULATE_SEED"
# The workers are the parallelism, and idle threads would spin.
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
_SECONDS_BETWEEN_NOTES = 20


def run_full_check(
    base: SmokeResult, image: _engine.Image, device: Device, suite: Suite, options: SmokeOptions
) -> SmokeResult:
    """Run the cases, and return the passed smoke test ``base`` with their verdict."""
    assert options.full is not None
    full, emulated = options.full, device.emulated_gfx
    own = emulated or (device.card and device.card.gpus[0].gfx)
    if own in suite.facts.gfx:
        suite = replace(suite, facts=replace(suite.facts, gfx=(own,)))
    known = [
        failure
        for failure in suite.check.failures
        if failure.when.covers(suite.facts) and (emulated or failure.kind != "emulator")
    ]
    files = suite_files(suite.folder, suite.check)
    version = version_of(files)
    with run_folder(image.id, None if full.only else _folder_name(device)) as folder:
        machine = emulator.fingerprint() if emulated else f"{platform.release()} {device.card}"
        seed = folder.begin(files, f"{version} {machine} {full.online}", full.fresh, _seed())
        folder.write("job.json", job_of(suite, device, options, folder))
        container = _container(image, device, suite, folder, seed)
        container = _online.with_network(container) if full.online else container
        redact = redactor([*map("=".join, image.env.items()), *container.env])
        options.progress(f"Running the cases on {device}")
        cut_short = _run(
            container, folder, known, full, lambda text: options.progress(redact(text))
        )
        outcomes, names = folder.outcomes(), folder.names()
        if full.only and names == []:
            raise InputError(
                "no-such-case",
                f"No case has a name like {' or '.join(full.only)}.",
                f"A name is FILE::CASE, and the files are {', '.join(suite.files())}.",
            )
        if not cut_short and {*(names or ())} - {outcome.name for outcome in outcomes}:
            cut_short = "The results of some are lost."
        summary = FullCheck(
            cases_version=version,
            partial=bool(full.only),
            online=full.online,
            seed=seed if emulated else None,
            cases=len(names or outcomes),
            passed=0,
        )
        result = judge(base, summary, outcomes, known, cut_short)
        if inventory := folder.inventory():
            coverage = coverage_of(outcomes, inventory, suite.check, suite.facts)
            result = structs.replace(result, coverage=coverage)
        if not cut_short and result.status != "inconclusive":
            folder.finish()
    return map_texts(structs.replace(result, date=utc_now(), log=str(folder.results)), redact)


def _folder_name(device: Device) -> str:
    return f"card-{device.card.gpus[0].index}" if device.card else f"emulated-{device.emulated_gfx}"


def _seed() -> int | None:
    text = os.environ.get(_SEED, "")
    if text and not (text.isascii() and text.isdecimal() and len(text) < 19):
        raise InputError("bad-seed", f"{_SEED} is not a whole number.", "Correct it, or unset it.")
    return int(text) if text else None


def _container(
    image: _engine.Image, device: Device, suite: Suite, folder: RunFolder, seed: int
) -> _engine.Container:
    base = base_container(image.id, device.card)
    env = {
        **dict.fromkeys(_ONE_THREAD, "1"),
        "HOME": f"{ROOT}/cache",
        "PYTHONHASHSEED": "0",
        "PYTHONUNBUFFERED": "1",
        "ROCMBUILD_FULL_CACHE": f"{ROOT}/cache",
        "ROCMBUILD_FULL_GFX": suite.facts.gfx[0],
        **suite.check.env,
    }
    if device.emulated_gfx:
        env |= {_SEED: str(seed), "ROCMBUILD_EMULATE_THREADS": "1"}
    container = replace(
        base,
        entrypoint="python3",
        command=["-m", "rocmbuild_full", f"{ROOT}/run"],
        workdir=f"{ROOT}/runner",
        network="none",
        mounts=[
            _engine.Mount(RUNNER, f"{ROOT}/runner/rocmbuild_full", read_only=True),
            _engine.Mount(folder.path, f"{ROOT}/run"),
            _engine.Mount(folder.cache, f"{ROOT}/cache"),
        ],
        env=[*base.env, *map("=".join, env.items())],
    )
    if device.emulated_gfx and device.library:
        return with_software_gpu(container, image, device.emulated_gfx, device.library, races=True)
    return container


def _run(
    container: _engine.Container,
    folder: RunFolder,
    known: Sequence[KnownFailure],
    options: FullOptions,
    note: Callable[[str], None],
) -> str:
    """Run the container. Return why it ended early, or nothing."""
    name, log = f"rocmbuild-smoke-{os.urandom(6).hex()}", folder.path / "runner.log"
    progress = _Progress(folder, known, note)
    with log.open("wb") as output:
        process = _engine.start_container(
            replace(container, name=name), stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    with process:
        try:
            while process.poll() is None:
                if options.deadline is not None and time.time() > options.deadline:
                    return "The time ran out."
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                progress.show()
        finally:
            process.kill()
            _engine.remove_container(name)
    said = log.read_text(errors="replace").strip()
    if process.returncode == _engine.DOCKER_ERROR_EXIT_CODE:
        raise _engine.command_error("run", said)
    last_line = said.rpartition("\n")[2]
    return f"The runner exited with {process.returncode}. {last_line}" if process.returncode else ""


class _Progress:
    """Tells of each new failure at once, and of the count now and then."""

    def __init__(
        self, folder: RunFolder, known: Sequence[KnownFailure], note: Callable[[str], None]
    ) -> None:
        self.folder, self.known, self.note = folder, known, note
        sizes = [len(line) for line, _ in folder.lines()]
        self.done, self.offset = len(sizes), sum(sizes)
        self.start = self.last_note = time.monotonic()
        if self.done:
            note(f"  going on after {self.done:,} cases; --fresh starts again")

    def show(self) -> None:
        for line, outcome in self.folder.lines(self.offset):
            self.done += 1
            self.offset += len(line)
            if is_new_failure(outcome, self.known):
                self.note(f"  {outcome.outcome}: {printable_line(outcome.name)}")
        now = time.monotonic()
        if now - self.last_note >= _SECONDS_BETWEEN_NOTES and (names := self.folder.names()):
            self.last_note = now
            self.note(f"  {format_duration(now - self.start)} {self.done:,}/{len(names):,} cases")
