"""The same smoke test without Docker, against the wheels that a Python has installed."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rocmbuild._paths import PAYLOAD
from rocmbuild.container._exposure import Exposure, one_by_one, served_gpus
from rocmbuild.container._result import no_gpu_result, result_of
from rocmbuild.container._watch import ENVIRONMENT, PIPES, Report, Trial, follow, new_log
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host._system import OVERRIDE
from rocmbuild.records import SmokeResult

_LIST_INSTALLED = """
import glob, importlib.util, os, sys
assert sys.version_info >= (3, 6) and importlib.util.find_spec("numpy")
for folder in filter(None, sys.path):
    print(*map(os.path.basename, glob.glob(glob.escape(folder) + "/*.dist-info")))
"""
_OTHER_CHOICES_OF_CARD = ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL")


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
    backends: Sequence[str], python: str | None, gpus: Sequence[int], all_gpus: bool, trial: Trial
) -> list[SmokeResult]:
    """Test each of ``backends`` that is installed."""
    interpreters = _interpreters(python)
    for interpreter in interpreters:
        targets = _installed_targets(interpreter)
        if targets is None:
            continue
        # Without an AMD card the framework is still asked: it may have another GPU, or WSL's.
        unbound = trial.cpu or not (gpus or served_gpus(()))
        try:
            exposures = [None] if unbound else one_by_one(targets, gpus, all_gpus)
        except MachineError as error:
            return [no_gpu_result(error)]
        results = []
        for exposure in exposures:
            trial.progress(
                f"Testing {interpreter}" + (f" on {exposure.gpus[0]}" if exposure else "")
            )
            # Nothing is known of another maker's wheel, so the user's own override stands.
            if exposure and not targets:
                exposure = Exposure(exposure.gpus, os.environ.get(OVERRIDE) or None)
            for backend in backends:
                log = new_log()
                report = _run(interpreter, backend, exposure, trial, log)
                if report.status == "absent":
                    log.unlink()
                else:
                    results.append(result_of(report, trial, exposure, log))
        if results:
            return results
    raise InputError(
        "no-framework",
        f"There is nothing to test in {' or '.join(interpreters)}: "
        f"that takes Python 3.6 or later, NumPy, and {' or '.join(backends)}.",
        "Install the wheel, or name the Python that has it with --python PATH.",
    )


def _run(
    interpreter: str, backend: str, exposure: Exposure | None, trial: Trial, log: Path
) -> Report:
    environment = {**os.environ, **ENVIRONMENT, "PYTHONDONTWRITEBYTECODE": "1"}
    if exposure:
        for name in (OVERRIDE, *_OTHER_CHOICES_OF_CARD):
            environment.pop(name, None)
        environment["ROCR_VISIBLE_DEVICES"] = str(exposure.gpus[0].index)
        environment |= {OVERRIDE: exposure.override} if exposure.override else {}
    data = os.path.abspath(trial.data or "")
    command = [os.path.abspath(interpreter), "-m", "rocmbuild_smoke", f"--backend={backend}"]
    # From a folder of its own, the test sees neither rocmbuild's packages nor a source checkout.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rocmbuild_smoke").symlink_to(PAYLOAD / "smoke")
        with subprocess.Popen(
            [*command, *trial.arguments(data)],
            cwd=folder,
            env=environment,
            start_new_session=True,
            **PIPES,
        ) as process:
            try:
                return follow(process, trial, log)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
