"""Measures an image's speed on this machine's cards, against what each can do at most."""

import msgspec

from rocmbuild import _engine, _labels
from rocmbuild.catalog import Catalog
from rocmbuild.container._device import DeviceRequest
from rocmbuild.container._result import unavailable_result
from rocmbuild.container._runner import Run, run_in_image, testable_image
from rocmbuild.container._watch import Measurement, SmokeOptions
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu
from rocmbuild.records import Card, Check, SmokeResult, SmokeStatus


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
    image: str, request: DeviceRequest, options: SmokeOptions, catalog: Catalog
) -> list[BenchResult]:
    """Measure a local image on each requested device. The software GPU gets small sizes."""
    found = testable_image(image)
    runs = run_in_image(image, found, request, options, catalog, _backend(found, catalog))
    return [_result(run, catalog) for run in runs]


def no_gpu_bench(error: MachineError, catalog: Catalog) -> BenchResult:
    """Return the result for a machine that has no card."""
    return _result(Run(unavailable_result(error, DeviceRequest())), catalog)


def _backend(image: _engine.Image, catalog: Catalog) -> str:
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
