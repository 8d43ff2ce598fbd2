"""Runs an image's smoke test or a benchmark in a container, on each requested device."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from rocmbuild import _engine, _labels, emulator
from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.container._device import Device, DeviceRequest, select_devices
from rocmbuild.container._emulation import with_current_test, with_software_gpu
from rocmbuild.container._full import run_full_check, suite_for
from rocmbuild.container._options import base_container
from rocmbuild.container._redaction import redactor
from rocmbuild.container._result import result_of, unavailable_result, untested_result
from rocmbuild.container._selection import image_targets, require_image
from rocmbuild.container._watch import (
    ENVIRONMENT,
    PIPES,
    Measurement,
    Report,
    SmokeOptions,
    follow,
    new_log,
)
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import require_supported_kernel
from rocmbuild.records import (
    SmokeResult,
    map_texts,
    save_smoke_result,
    with_emulated_result,
    with_smoke_result,
)

_DATA = "/mnist"
_BENCH = "/run/rocmbuild-bench"


@dataclass(frozen=True)
class Run:
    """Holds the result on one device. Without a ``device``, it says why there was none."""

    result: SmokeResult
    device: Device | None = None
    measurements: tuple[Measurement, ...] = ()


def testable_image(image: str) -> _engine.Image:
    """Return the local image, which must hold a smoke test."""
    found = require_image(image)
    if _labels.FRAMEWORK not in found.labels:
        raise InputError(
            "foreign-image",
            f"{image} was not made by rocmbuild, so it holds no smoke test.",
            "Install rocmbuild inside it, and run `rocmbuild smoke --local` there.",
        )
    return found


def smoke_test(
    image: str, request: DeviceRequest, options: SmokeOptions, catalog: Catalog | None = None
) -> list[SmokeResult]:
    """Test a local image on each requested device.

    The results are stored with the image. Those with ``profiler`` are not, since its failure says
    nothing of the image's arithmetic, and nor is a full check that is narrowed, or that is cut
    short without a failure.
    """
    found, results = testable_image(image), []
    suite = suite_for(found, catalog or load_catalog()) if options.full else None
    add = with_emulated_result if request.emulate else with_smoke_result
    is_narrowed = bool(options.full and options.full.only)
    for run in run_in_image(image, found, request, options, catalog):
        result = run.result
        if suite and run.device and result.status in ("passed", "emulated"):
            result = run_full_check(result, found, run.device, suite, options)
        results.append(result)
        is_unfinished = result.full and result.full.partial and result.status != "failed"
        if run.device and not (options.profiler or is_narrowed or is_unfinished):
            save_smoke_result(found.id, result, add)
    return results


def run_in_image(
    name: str,
    image: _engine.Image,
    request: DeviceRequest,
    options: SmokeOptions,
    catalog: Catalog | None,
    benchmark: str | None = None,
    counts: Path | None = None,
) -> Iterator[Run]:
    """Run the image's smoke test, or else the ``benchmark`` of that backend.

    The folder ``counts`` holds the software GPU's counts of the run that was yielded last.
    """
    rocm, slim = image.labels.get(_labels.ROCM), image.labels.get(_labels.SLIM) == "true"
    try:
        devices = select_devices(request, image_targets(image), options.progress, rocm, catalog)
        if devices[0].card:
            require_supported_kernel(name, image.labels, catalog)
        containers = [_container(image, device, options, benchmark) for device in devices]
    except MachineError as error:
        yield Run(structs.replace(unavailable_result(error, request), image_id=image.id))
        return
    for device, container in zip(devices, containers, strict=True):
        if options.full and options.full.only:
            yield Run(structs.replace(untested_result(device), image_id=image.id), device)
            continue
        options.progress(f"{'Measuring' if benchmark else 'Testing'} {name} on {device}")
        if counts and device.emulated_gfx:
            container = emulator.counting(container, counts)
        log = new_log()
        redact = redactor([*map("=".join, image.env.items()), *container.env])
        report = _run(container, options, device, log, redact)
        result = map_texts(result_of(report, options, device, log, slim), redact)
        yield Run(structs.replace(result, image_id=image.id), device, report.measurements)


def _container(
    image: _engine.Image, device: Device, options: SmokeOptions, benchmark: str | None
) -> _engine.Container:
    # By id and with the image's own home, so that the result is about this image and nothing else.
    base = base_container(image.id, device.card)
    data = [_engine.Mount(options.data.absolute(), _DATA, read_only=True)] if options.data else []
    container = replace(
        base,
        entrypoint="rocmbuild-smoke",
        command=options.arguments(device, _DATA),
        network="none",
        mounts=data,
        env=[*base.env, *(f"{name}={value}" for name, value in ENVIRONMENT.items())],
    )
    if benchmark:
        container = replace(
            container,
            entrypoint="python3",
            command=["-m", "payload.bench", f"--backend={benchmark}", *container.command],
            mounts=[_engine.Mount(PAYLOAD, f"{_BENCH}/payload", read_only=True)],
            workdir=_BENCH,
        )
    if device.emulated_gfx and device.library:
        return with_software_gpu(
            container, image, device.emulated_gfx, device.library, races=not benchmark
        )
    return with_current_test(container, image)


def _run(
    container: _engine.Container,
    options: SmokeOptions,
    device: Device,
    log: Path,
    redact: Callable[[str], str],
) -> Report:
    name = f"rocmbuild-smoke-{os.urandom(6).hex()}"
    with _engine.start_container(replace(container, name=name), **PIPES) as process:
        try:
            report = follow(process, options, device, log, redact)
        finally:
            process.kill()
            _engine.remove_container(name)
    if process.returncode == _engine.DOCKER_ERROR_EXIT_CODE:
        raise _engine.command_error(
            "run", log.read_text(errors="replace").rpartition("\nfailed: ")[0]
        )
    return report
