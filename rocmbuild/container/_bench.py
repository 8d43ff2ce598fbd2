"""Measures an image's speed on this machine's cards, against what each can do at most."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from rocmbuild import _engine, _labels, emulator
from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.container._emulation import targets_to_emulate, with_software_gpu
from rocmbuild.container._result import emulated_report, no_gpu_result, result_of
from rocmbuild.container._selection import GpuSelection, image_targets, select_each_gpu
from rocmbuild.container._trial import run_trial, testable_image, trial_container
from rocmbuild.container._watch import TIMEOUT, Measurement, Progress, SmokeOptions, new_log
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu, require_supported_kernel
from rocmbuild.records import Card, Check, SmokeResult, SmokeStatus

_MOUNTED = "/run/rocmbuild-bench"


class BenchResult(msgspec.Struct, frozen=True, kw_only=True):
    """One card's. Only work that gave the CPU's result is among the ``measurements``, and those of
    the software GPU are not ``meaningful`` as a speed."""

    status: SmokeStatus
    message: str
    remedy: str
    card: Card | None
    emulated_gfx: str | None
    framework: str | None
    meaningful: bool
    measurements: tuple[Measurement, ...]
    checks: tuple[Check, ...]
    log: str | None


def bench(
    image: str,
    *,
    gpus: Sequence[int] = (),
    all_gpus: bool = False,
    timeout: int = TIMEOUT,
    progress: Progress = lambda line: None,
    catalog: Catalog | None = None,
) -> list[BenchResult]:
    """Measure a local image on the numbered cards, on all that it serves, or on the first."""
    found, catalog = testable_image(image), catalog or load_catalog()
    trial = SmokeOptions(timeout=timeout, progress=progress)
    rocm = found.labels.get(_labels.ROCM)
    try:
        selections = select_each_gpu(image_targets(found), gpus, all_gpus, rocm, catalog)
        require_supported_kernel(image, found.labels, catalog)
    except MachineError as error:
        return [no_gpu_bench(error)]
    results = []
    for selection in selections:
        progress(f"Measuring {image} on {selection.gpus[0]}")
        log = new_log()
        report = run_trial(_container(found, selection, trial, catalog), trial, log)
        measured = [_with_peak(one, selection.gpus[0], catalog) for one in report.measurements]
        results.append(_result(result_of(report, trial, selection, log), measured))
    return results


def emulated_bench(
    image: str,
    *,
    targets: Sequence[str] = (),
    timeout: int = TIMEOUT,
    mirrors: Sequence[str] = (),
    progress: Progress = lambda line: None,
    catalog: Catalog | None = None,
) -> list[BenchResult]:
    """The same, with small sizes, on the software GPU."""
    found, trial = testable_image(image), SmokeOptions(timeout=timeout, progress=progress)
    container = _container(found, None, trial, catalog or load_catalog())
    results = []
    for target in targets_to_emulate(image_targets(found), targets):
        emulating = with_software_gpu(container, found, target, emulator.library(mirrors, progress))
        progress(f"Measuring {image} on the software GPU, as {target}")
        log = new_log()
        report = emulated_report(run_trial(emulating, trial, log), target, log)
        results.append(_result(result_of(report, trial, None, log), report.measurements))
    return results


def no_gpu_bench(error: MachineError) -> BenchResult:
    """The result where no card could be measured."""
    return _result(no_gpu_result(error), ())


def _container(
    image: _engine.Image, selection: GpuSelection | None, trial: SmokeOptions, catalog: Catalog
) -> _engine.Container:
    name = image.labels[_labels.FRAMEWORK]
    recipe = catalog.frameworks.get(name)
    if recipe is None or recipe.smoke is None:
        served = sorted({one.smoke for one in catalog.frameworks.values() if one.smoke})
        raise InputError(
            "no-benchmark",
            f"There is no benchmark for {name}.",
            f"There is one for recipes whose `smoke` is {', '.join(served)}; give --recipes for "
            "one of your own.",
        )
    base = trial_container(image, selection, trial)
    return replace(
        base,
        entrypoint="python3",
        command=["-m", "payload.bench", f"--backend={recipe.smoke}", *base.command],
        mounts=[_engine.Mount(PAYLOAD, f"{_MOUNTED}/payload", read_only=True)],
        workdir=_MOUNTED,
    )


def _with_peak(measurement: Measurement, gpu: HostGpu, catalog: Catalog) -> Measurement:
    known = catalog.gpus.gpus.get(gpu.gfx or "")
    per_clock = known.flops_per_clock.get(measurement.precision, 0) if known else 0
    peak = per_clock * (gpu.compute_units or 0) * (gpu.clock_mhz or 0) / 1000
    return msgspec.structs.replace(measurement, peak=peak or None)


def _result(result: SmokeResult, measured: Sequence[Measurement]) -> BenchResult:
    shared = ("status", "message", "remedy", "card", "emulated_gfx", "framework", "checks", "log")
    return BenchResult(
        **{name: getattr(result, name) for name in shared},
        meaningful=result.card is not None,
        # A run that failed in no check, as on the wrong card, vouches for none of its figures.
        measurements=tuple(measured) if _is_sound(result) else (),
    )


def _is_sound(result: SmokeResult) -> bool:
    return result.status != "failed" or not all(check.ok for check in result.checks)
