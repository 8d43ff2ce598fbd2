"""Runs the smoke test without Docker, on the wheels that a Python has installed."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import OVERRIDE
from rocmbuild.container._device import Device, DeviceRequest, select_devices
from rocmbuild.container._emulation import RACES_VARIABLE
from rocmbuild.container._redaction import redactor
from rocmbuild.container._result import result_of, unavailable_result
from rocmbuild.container._selection import GpuSelection, compatible_gpus
from rocmbuild.container._watch import ENVIRONMENT, PIPES, Report, SmokeOptions, follow, new_log
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu, default_sysroot, detect_gpus
from rocmbuild.records import SmokeResult, map_texts

_LIST_INSTALLED = """
import glob, importlib.util, os, sys
assert sys.version_info >= (3, 6) and importlib.util.find_spec("numpy")
for folder in filter(None, sys.path):
    print(*map(os.path.basename, glob.glob(glob.escape(folder) + "/*.dist-info")))
"""
_GPU_VARIABLES = (
    OVERRIDE,
    "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
)


def _interpreters(python: str | None) -> list[str]:
    """Return the named Python, or else the shell's and rocmbuild's own."""
    if python is None:
        return list(dict.fromkeys(filter(None, (shutil.which("python3"), sys.executable))))
    found = shutil.which(f"python{python}" if re.fullmatch(r"[\d.]+", python) else python)
    if found is None:
        raise InputError(
            "no-python", f"There is no Python {python} here.", "Give --python the path of one."
        )
    return [found]


def _installed_targets(interpreter: str) -> list[str] | None:
    """Return the targets of the installed wheels, or None if the test cannot run there."""
    listing = subprocess.run(
        [interpreter, "-c", _LIST_INSTALLED], stdin=subprocess.DEVNULL, capture_output=True
    )
    labels = " ".join(re.findall(r"\+rocm\S*", listing.stdout.decode(errors="replace")))
    return None if listing.returncode else sorted(set(re.findall(r"gfx[0-9a-f]+", labels)))


def smoke_test_local(
    backends: Sequence[str], python: str | None, request: DeviceRequest, options: SmokeOptions
) -> list[SmokeResult]:
    """Test those of ``backends`` that are installed, in the first Python that has any."""
    interpreters = _interpreters(python)
    for interpreter in interpreters:
        if (targets := _installed_targets(interpreter)) is None:
            continue
        try:
            devices = _devices(request, targets, options)
        except MachineError as error:
            return [unavailable_result(error, request)]
        if results := list(_results(interpreter, backends, devices, options)):
            return results
    raise InputError(
        "no-framework",
        f"There is nothing to test in {' or '.join(interpreters)}: "
        f"that takes Python 3.6 or later, NumPy, and {' or '.join(backends)}.",
        "Install the wheel, or name the Python that has it with --python PATH.",
    )


def _devices(request: DeviceRequest, targets: list[str], options: SmokeOptions) -> list[Device]:
    # Without an AMD card the framework is still asked: it may have another GPU, or WSL's.
    if not (request.cpu or request.emulate or request.gpus or compatible_gpus(())):
        return [Device()]
    devices = select_devices(request, targets, options.progress)
    if targets:
        return devices
    # Nothing is known of a wheel from elsewhere, so the user's own override stands.
    override = os.environ.get(OVERRIDE) or None
    return [
        Device(card=GpuSelection(device.card.gpus, override)) if device.card else device
        for device in devices
    ]


def _runtime_number(gpu: HostGpu) -> int:
    """Return the card's number in ROCm's runtime, which skips the cards that it cannot open."""
    nodes = (other.render_node for other in detect_gpus()[: gpu.index])
    return sum(not node or os.access(f"{default_sysroot()}/{node}", os.W_OK) for node in nodes)


def _environment(device: Device, folder: str) -> dict[str, str]:
    dropped = _GPU_VARIABLES if device.card or device.library else ()
    variables = {name: value for name, value in os.environ.items() if name not in dropped}
    if device.card:
        variables["ROCR_VISIBLE_DEVICES"] = str(_runtime_number(device.card.gpus[0]))
        if device.card.override:
            variables[OVERRIDE] = device.card.override
    if device.emulated_gfx and device.library:
        link = Path(folder, device.library.name)
        link.symlink_to(device.library)
        variables |= {RACES_VARIABLE: "1", "ROCMBUILD_EMULATE": device.emulated_gfx}
        variables["LD_PRELOAD"] = f"{link} {os.environ.get('LD_PRELOAD', '')}".strip()
    return variables | ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"}


def _results(
    interpreter: str, backends: Sequence[str], devices: Sequence[Device], options: SmokeOptions
) -> Iterator[SmokeResult]:
    for device in devices:
        options.progress(f"Testing {interpreter} on {device}")
        for backend in backends:
            log = new_log()
            report = _run(interpreter, backend, device, options, log)
            if report.status == "absent":
                log.unlink()
            else:
                yield map_texts(result_of(report, options, device, log), redactor())


def _run(
    interpreter: str, backend: str, device: Device, options: SmokeOptions, log: Path
) -> Report:
    command = [os.path.abspath(interpreter), "-m", "rocmbuild_smoke", f"--backend={backend}"]
    command += options.arguments(device, os.path.abspath(options.data or ""))
    # From a folder of its own, the test sees neither rocmbuild's packages nor a source checkout.
    # LD_PRELOAD cannot name a path with a space or a colon, as TMPDIR may have.
    with tempfile.TemporaryDirectory(dir="/tmp" if device.library else None) as folder:
        Path(folder, "rocmbuild_smoke").symlink_to(PAYLOAD / "smoke")
        env = _environment(device, folder)
        with subprocess.Popen(
            command, cwd=folder, env=env, start_new_session=True, **PIPES
        ) as process:
            try:
                return follow(process, options, device, log, redactor())
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
