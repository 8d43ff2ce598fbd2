"""Gives a container the software GPU in place of a card."""

import os
from dataclasses import replace
from pathlib import Path

from rocmbuild import _engine, _labels
from rocmbuild.emulator._stop import REPORT_NAME
from rocmbuild.errors import InputError

TARGETS = ("gfx803", "gfx900", "gfx906", "gfx1010", "gfx1030")
_LIBRARY = "/run/rocmbuild-gpu/librocmbuild-gpu.so"
_REPORT = "/run/rocmbuild-gpu/report"
_TUNING = tuple(
    f"ROCMBUILD_EMULATE_{name}"
    for name in ("RACES", "SEED", "COMPUTE_UNITS", "THREADS", "LANES", "STEPS", "ROCM", "LINUX")
)


def attach(
    container: _engine.Container, target: str, library: Path, report_folder: Path | None = None
) -> _engine.Container:
    """Return the container with the software GPU as ``target``, keeping what it preloads.

    With a ``report_folder``, ``read_stop`` can later say why a process ended.
    """
    if target not in TARGETS:
        raise InputError(
            "not-emulated",
            f"The software GPU cannot emulate {target}.",
            f"It emulates {', '.join(TARGETS)}.",
        )
    image = _engine.inspect_image(container.image)
    mounts = [_engine.Mount(library, _LIBRARY, read_only=True)]
    settings = [
        f"LD_PRELOAD={_LIBRARY} {variable_in(container, image, 'LD_PRELOAD')}".strip(),
        f"ROCMBUILD_EMULATE={target}",
    ]
    # Some rules depend on the release.
    if image and (rocm := image.labels.get(_labels.ROCM)):
        settings.append(f"ROCMBUILD_EMULATE_ROCM={rocm}")
    if report_folder is not None:
        report = report_folder / REPORT_NAME
        report.write_text("")
        # The container's user need not be this one.
        report.chmod(0o666)
        mounts.append(_engine.Mount(report, _REPORT))
        settings.append(f"ROCMBUILD_EMULATE_REPORT={_REPORT}")
    tuning = [f"{name}={os.environ[name]}" for name in _TUNING if os.environ.get(name)]
    # A stop cannot flush Python's output while another thread holds the interpreter's lock.
    env = ["PYTHONUNBUFFERED=1", *tuning, *container.env, *settings]
    return replace(container, mounts=[*container.mounts, *mounts], env=env)


def variable_in(container: _engine.Container, image: _engine.Image | None, wanted: str) -> str:
    """Return the value that an environment variable would have in the container."""
    for setting in reversed(container.env):
        name, has_value, value = setting.partition("=")
        if name == wanted:
            return value if has_value else os.environ.get(name, "")
    return image.env.get(wanted, "") if image else ""
