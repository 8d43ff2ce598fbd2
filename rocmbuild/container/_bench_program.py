"""Runs a user's program on the software GPU, and works out the bound of each of its kernels."""

import contextlib
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from rocmbuild import _engine, emulator
from rocmbuild.container._bench_result import BenchResult, KernelBound
from rocmbuild.container._device import DeviceRequest, select_devices
from rocmbuild.container._foreground import run_in_foreground
from rocmbuild.container._selection import image_targets
from rocmbuild.records import SmokeStatus


def bench_program(
    container: _engine.Container,
    image: _engine.Image,
    request: DeviceRequest,
    sample: int,
    progress: Callable[[str], None],
) -> list[BenchResult]:
    """Run the container's command once for each target, and return its kernels' bounds.

    What it prints goes to standard error, clear of the results.
    """
    results = []
    for device in select_devices(replace(request, emulate=True), image_targets(image), progress):
        target, library = device.emulated_gfx, device.library
        assert target is not None
        assert library is not None
        progress(f"Counting on {device}")
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            attached = emulator.attach(container, target, library, folder)
            with _output_to_stderr():
                code = run_in_foreground(emulator.counting(attached, folder, sample))
            if code - 128 in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                raise KeyboardInterrupt
            results.append(_program_result(code, folder, target))
    return results


@contextlib.contextmanager
def _output_to_stderr() -> Iterator[None]:
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def _program_result(code: int, folder: Path, target: str) -> BenchResult:
    card = emulator.reference_card(target)
    bounds, total = emulator.bounds_by_kernel(emulator.read_counts(folder), card)
    sampled = any(bound.sampled for bound in bounds.values())
    status: SmokeStatus = "emulated"
    message = f"The program ran on the software GPU, as {target}. No card was tested."
    if stop := emulator.read_stop(folder):
        status, message = stop.status, f"The software GPU stopped the program: {stop.message}"
    elif code != 0:
        status, message = "failed", f"The program ended with exit code {code}."
    elif not bounds:
        status, message = "inconclusive", "The program ran no kernel, so there is no bound."
    remedy = ""
    if sampled and status != "emulated":
        status = "inconclusive"
        remedy = "With --sample its results were wrong, which may be the cause. Try without it."
    result = BenchResult(
        status=status,
        message=message,
        remedy=remedy,
        emulated_gfx=target,
        meaningful=False,
        kernels=tuple(KernelBound.of(name, bound) for name, bound in bounds.items()),
    )
    return result.with_total(total, card) if total else result
