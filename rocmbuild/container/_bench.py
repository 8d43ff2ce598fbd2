"""Measures an image's speed on this machine's cards, or its bounds on the software GPU."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from rocmbuild import _engine, _labels, emulator
from rocmbuild.catalog import Catalog
from rocmbuild.container._bench_result import BenchResult, BoundMeasurement
from rocmbuild.container._device import DeviceRequest
from rocmbuild.container._result import unavailable_result
from rocmbuild.container._runner import Run, run_in_image, testable_image
from rocmbuild.container._watch import Measurement, SmokeOptions
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu
from rocmbuild.records import SmokeResult


def bench(
    image: str, request: DeviceRequest, options: SmokeOptions, catalog: Catalog
) -> list[BenchResult]:
    """Measure a local image on each requested device."""
    found = testable_image(image)
    backend = _backend(found, catalog)
    results = []
    with tempfile.TemporaryDirectory() as name:
        counts = Path(name)
        for run in run_in_image(image, found, request, options, catalog, backend, counts):
            result = _result(run, catalog)
            if result.measurements and run.device and (target := run.device.emulated_gfx):
                result = _with_bounds(result, list(emulator.read_counts(counts)), target)
            results.append(result)
    return results


def no_gpu_bench(error: MachineError, catalog: Catalog) -> BenchResult:
    """Return the result for a machine that has no card."""
    return _result(Run(unavailable_result(error, DeviceRequest())), catalog)


def _backend(image: _engine.Image, catalog: Catalog) -> str:
    name = image.labels[_labels.FRAMEWORK]
    recipe = catalog.frameworks.get(name)
    if recipe is None or recipe.smoke is None:
        served = sorted({other.smoke for other in catalog.frameworks.values() if other.smoke})
        raise InputError(
            "no-benchmark",
            f"There is no benchmark for {name}.",
            f"There is one for recipes whose `smoke` is {', '.join(served)}; give --recipes for "
            "one of your own.",
        )
    return recipe.smoke


def _with_peak(measurement: Measurement, gpu: HostGpu, catalog: Catalog) -> Measurement:
    known = catalog.gpus.gpus.get(gpu.gfx or "")
    per_clock = known.flops_per_clock.get(measurement.precision, 0) if known else 0
    peak = per_clock * (gpu.compute_units or 0) * (gpu.clock_mhz or 0) / 1000
    return msgspec.structs.replace(measurement, peak=peak or None)


def _result(run: Run, catalog: Catalog) -> BenchResult:
    result, measured = run.result, run.measurements
    if run.device and run.device.card:
        measured = tuple(_with_peak(item, run.device.card.gpus[0], catalog) for item in measured)
    shared = ("status", "message", "remedy", "card", "emulated_gfx", "framework", "checks", "log")
    return BenchResult(
        **{name: getattr(result, name) for name in shared},
        meaningful=result.card is not None,
        # A run that failed in no check, as on the wrong card, vouches for none of its figures.
        measurements=measured if _is_sound(result) else (),
    )


def _is_sound(result: SmokeResult) -> bool:
    return result.status != "failed" or not all(check.ok for check in result.checks)


def _with_bounds(
    result: BenchResult, launches: Sequence[emulator.Launch], target: str
) -> BenchResult:
    """Turn each measurement from the work of one run into the most that the card could do."""
    card = emulator.reference_card(target)
    measurements: list[Measurement] = []
    counted: list[emulator.Launch] = []
    flops = 0.0
    for measurement in result.measurements:
        own = [launch for launch in launches if launch.label == measurement.name]
        if not own:
            message = f"The {measurement.name} ran no kernel on the GPU."
            return msgspec.structs.replace(
                result, status="failed", message=message, measurements=()
            )
        is_product = bool(measurement.precision)
        bound = emulator.bound(own, card, measurement.value * 1e9 if is_product else None)
        measurements.append(
            BoundMeasurement(
                name=measurement.name,
                unit=measurement.unit,
                precision=measurement.precision,
                value=measurement.value / bound.least_seconds,
                peak=card.peak_flops / 1e9 if is_product else None,
                bound=bound.share,
                limited_by=bound.limited_by,
                least_seconds=bound.least_seconds,
            )
        )
        counted += own
        flops += bound.flops
    result = msgspec.structs.replace(result, measurements=tuple(measurements))
    return result.with_total(emulator.bound(counted, card, flops), card)
