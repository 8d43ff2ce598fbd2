"""The container of one smoke test or benchmark, and its run."""

import dataclasses
import os
from pathlib import Path

from rocmbuild import _engine, _labels
from rocmbuild.container._emulation import NEWEST_TEST, has_older_test
from rocmbuild.container._options import base_container
from rocmbuild.container._selection import GpuSelection
from rocmbuild.container._watch import ENVIRONMENT, PIPES, Report, SmokeOptions, follow
from rocmbuild.errors import InputError

_DATA = "/mnist"


def testable_image(image: str) -> _engine.Image:
    found = _engine.inspect_image(image)
    if found is None:
        raise InputError(
            "no-image", f"There is no image {image} here.", "`docker images` lists them."
        )
    if _labels.FRAMEWORK not in found.labels:
        raise InputError(
            "foreign-image",
            f"{image} was not made by rocmbuild, so it holds no smoke test.",
            "Install rocmbuild inside it, and run `rocmbuild smoke --local` there.",
        )
    return found


def trial_container(
    image: _engine.Image, selection: GpuSelection | None, trial: SmokeOptions
) -> _engine.Container:
    # By id and with the image's own home, so that the result is about this image and nothing else.
    base = base_container(image.id, selection)
    mounts = [_engine.Mount(trial.data.absolute(), _DATA, read_only=True)] if trial.data else []
    mounts += [NEWEST_TEST] if has_older_test(image) else []
    return dataclasses.replace(
        base,
        entrypoint="rocmbuild-smoke",
        command=trial.arguments(_DATA),
        network="none",
        mounts=mounts,
        env=[*base.env, *(f"{name}={value}" for name, value in ENVIRONMENT.items())],
    )


def run_trial(container: _engine.Container, trial: SmokeOptions, log: Path) -> Report:
    name = f"rocmbuild-smoke-{os.urandom(6).hex()}"
    with _engine.start_container(dataclasses.replace(container, name=name), **PIPES) as process:
        try:
            report = follow(process, trial, log)
        finally:
            process.kill()
            _engine.remove_container(name)
    if process.returncode == _engine.DOCKER_ERROR_EXIT_CODE:
        raise _engine.command_error(
            "run", log.read_text(errors="replace").rpartition("\nfailed: ")[0]
        )
    return report
