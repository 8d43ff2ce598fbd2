"""The same smoke test without Docker, against the wheels that a Python has installed."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rocmbuild import emulator
from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import OVERRIDE
from rocmbuild.container._emulation import CHECK_RACES, targets_to_emulate
from rocmbuild.container._result import (
    emulated_report,
    inconclusive_result,
    no_gpu_result,
    result_of,
)
from rocmbuild.container._selection import GpuSelection, compatible_gpus, select_each_gpu
from rocmbuild.container._watch import ENVIRONMENT, PIPES, Report, SmokeOptions, follow, new_log
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu, default_sysroot, detect_gpus
from rocmbuild.records import SmokeResult

_LIST_INSTALLED = """
import glob, importlib.util, os, sys
assert sys.version_info >= (3, 6) and importlib.util.find_spec("numpy")
for folder in filter(None, sys.path):
    print(*map(os.path.basename, glob.glob(glob.escape(folder) + "/*.dist-info")))
"""
_CHOICES_OF_CARD = (
    OVERRIDE,
    "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
)


def _interpreters(python: str | None) -> list[str]:
    """The one that was named, else the shell's and then rocmbuild's own."""
    if python is None:
        return list(dict.fromkeys(filter(None, (shutil.which("python3"), sys.executable))))
    found = shutil.which(f"python{python}" if re.fullmatch(r"[\d.]+", python) else python)
    if found is None:
        raise InputError(
            "no-python", f"There is no Python {python} here.", "Give --python the path of one."
        )
    return [found]


def _installed_targets(interpreter: str) -> list[str] | None:
    """The targets in the versions of rocmbuild's wheels; None if the test cannot run there."""
    listing = subprocess.run(
        [interpreter, "-c", _LIST_INSTALLED], stdin=subprocess.DEVNULL, capture_output=True
    )
    labels = " ".join(re.findall(r"\+rocm\S*", listing.stdout.decode(errors="replace")))
    return None if listing.returncode else sorted(set(re.findall(r"gfx[0-9a-f]+", labels)))


def smoke_test_local(
    backends: Sequence[str],
    python: str | None,
    gpus: Sequence[int],
    all_gpus: bool,
    trial: SmokeOptions,
) -> list[SmokeResult]:
    """Test each of ``backends`` that is installed."""

    def test(interpreter: str, targets: list[str]) -> list[SmokeResult]:
        # Without an AMD card the framework is still asked: it may have another GPU, or WSL's.
        unbound = trial.cpu or not (gpus or compatible_gpus(()))
        try:
            selections = [None] if unbound else select_each_gpu(targets, gpus, all_gpus)
        except MachineError as error:
            return [no_gpu_result(error)]
        results = []
        for selection in selections:
            trial.progress(
                f"Testing {interpreter}" + (f" on {selection.gpus[0]}" if selection else "")
            )
            # Nothing is known of another maker's wheel, so the user's own override stands.
            if selection and not targets:
                selection = GpuSelection(selection.gpus, os.environ.get(OVERRIDE) or None)
            for report, log in _reports(interpreter, backends, _on_card(selection), trial):
                results.append(result_of(report, trial, selection, log))
        return results

    return _with_first_python(python, backends, test)


def emulated_smoke_test_local(
    backends: Sequence[str],
    python: str | None,
    wanted: Sequence[str],
    trial: SmokeOptions,
    mirrors: Sequence[str] = (),
) -> list[SmokeResult]:
    """The same on the software GPU, as each of the ``wanted`` targets or of the wheels' own."""

    def test(interpreter: str, targets: list[str]) -> list[SmokeResult]:
        try:
            emulated = targets_to_emulate(targets, wanted)
            library = emulator.library(mirrors, trial.progress)
        except MachineError as error:
            return [inconclusive_result(error)]
        results = []
        # LD_PRELOAD cannot name a path with a space or a colon, as a home folder may have.
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            link = Path(folder, library.name)
            link.symlink_to(library)
            for target in emulated:
                trial.progress(f"Testing {interpreter} on the software GPU, as {target}")
                environment = (
                    _without_choice_of_card() | CHECK_RACES | {"ROCMBUILD_EMULATE": target}
                )
                environment["LD_PRELOAD"] = f"{link} {os.environ.get('LD_PRELOAD', '')}".strip()
                for report, log in _reports(interpreter, backends, environment, trial):
                    results.append(
                        result_of(emulated_report(report, target, log), trial, None, log)
                    )
        return results

    return _with_first_python(python, backends, test)


def _with_first_python(
    python: str | None, backends: Sequence[str], test: Callable[[str, list[str]], list[SmokeResult]]
) -> list[SmokeResult]:
    """The results of the first interpreter in which ``test`` finds a framework."""
    interpreters = _interpreters(python)
    for interpreter in interpreters:
        targets = _installed_targets(interpreter)
        if targets is not None and (results := test(interpreter, targets)):
            return results
    raise InputError(
        "no-framework",
        f"There is nothing to test in {' or '.join(interpreters)}: "
        f"that takes Python 3.6 or later, NumPy, and {' or '.join(backends)}.",
        "Install the wheel, or name the Python that has it with --python PATH.",
    )


def _without_choice_of_card() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _CHOICES_OF_CARD}


def _runtime_number(gpu: HostGpu) -> int:
    """The runtime counts only the cards whose render node it can open."""
    earlier = (one for one in detect_gpus()[: gpu.index] if one.render_node)
    closed = [
        one for one in earlier if not os.access(f"{default_sysroot()}/{one.render_node}", os.W_OK)
    ]
    return gpu.index - len(closed)


def _on_card(selection: GpuSelection | None) -> dict[str, str]:
    if selection is None:
        return dict(os.environ)
    environment = _without_choice_of_card()
    environment["ROCR_VISIBLE_DEVICES"] = str(_runtime_number(selection.gpus[0]))
    if selection.override:
        environment[OVERRIDE] = selection.override
    return environment


def _reports(
    interpreter: str, backends: Sequence[str], environment: dict[str, str], trial: SmokeOptions
) -> Iterator[tuple[Report, Path]]:
    """The report and the log of each backend that is installed."""
    for backend in backends:
        log = new_log()
        report = _run(interpreter, backend, environment, trial, log)
        if report.status == "absent":
            log.unlink()
        else:
            yield report, log


def _run(
    interpreter: str, backend: str, environment: dict[str, str], trial: SmokeOptions, log: Path
) -> Report:
    data = os.path.abspath(trial.data or "")
    command = [os.path.abspath(interpreter), "-m", "rocmbuild_smoke", f"--backend={backend}"]
    # From a folder of its own, the test sees neither rocmbuild's packages nor a source checkout.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rocmbuild_smoke").symlink_to(PAYLOAD / "smoke")
        with subprocess.Popen(
            [*command, *trial.arguments(data)],
            cwd=folder,
            env={**environment, **ENVIRONMENT, "PYTHONDONTWRITEBYTECODE": "1"},
            start_new_session=True,
            **PIPES,
        ) as process:
            try:
                return follow(process, trial, log)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
