"""Smoke-tests an image on this machine's cards, and writes the results into its record."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from rocmbuild import _engine, _labels
from rocmbuild.container._exposure import Exposure, image_targets, one_by_one
from rocmbuild.container._options import bind, common_options
from rocmbuild.container._result import no_gpu_result, result_of
from rocmbuild.container._watch import ENVIRONMENT, PIPES, TIMEOUT, Progress, Trial, follow, new_log
from rocmbuild.errors import InputError, MachineError
from rocmbuild.records import Record, SmokeResult
from rocmbuild.records._smoke import proving_cards
from rocmbuild.records._store import update_record

_DOCKER_ITSELF_FAILED = 125


def smoke_test(
    image: str,
    *,
    gpus: Sequence[int] = (),
    all_gpus: bool = False,
    cpu: bool = False,
    data: Path | None = None,
    timeout: int = TIMEOUT,
    progress: Progress = lambda line: None,
) -> list[SmokeResult]:
    """Test a local image on the numbered cards, on all that it serves, or on the first of those.

    There is a result for each card, or one of ``no-gpu``. The image's record, if this machine has
    one, gains the results and the evidence that they earn.
    """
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
    trial = Trial(cpu=cpu, data=data, timeout=timeout, progress=progress)
    try:
        exposures = [None] if cpu else one_by_one(image_targets(found), gpus, all_gpus)
    except MachineError as error:
        return [replace(no_gpu_result(error), image_id=found.id)]
    results = []
    for exposure in exposures:
        progress(f"Testing {image} on {exposure.gpus[0] if exposure else 'the CPU'}")
        results.append(_test_on(found, exposure, trial))
        update_record(found.id, lambda record: with_result(record, results[-1]))
    return results


def with_result(record: Record, result: SmokeResult) -> Record:
    """A real build is `gpu-tested` while each of its targets has a card that last passed."""
    record = replace(record, smoke=(*record.smoke, result))
    if record.rehearsal or record.evidence not in ("built", "gpu-tested") or result.card is None:
        return record
    proved = {card.gfx for card in proving_cards(record.smoke)}
    tested = all(target.partition(":")[0] in proved for target in record.plan.gfx)
    return replace(record, evidence="gpu-tested" if tested else "built")


def _test_on(image: _engine.Image, exposure: Exposure | None, trial: Trial) -> SmokeResult:
    name, log = f"rocmbuild-smoke-{os.urandom(6).hex()}", new_log()
    # By id and with the image's own home, so that the result is about this image and nothing else.
    arguments = [
        "run",
        f"--name={name}",
        "--network=none",
        *common_options(exposure),
        *(f"--env={variable}={value}" for variable, value in ENVIRONMENT.items()),
        *([bind(trial.data.absolute(), "/mnist", "readonly")] if trial.data else []),
        "--entrypoint=rocmbuild-smoke",
        image.id,
        *trial.arguments("/mnist"),
    ]
    with _engine.start(arguments, **PIPES) as process:
        try:
            report = follow(process, trial, log)
        finally:
            process.kill()
            with contextlib.suppress(MachineError):
                _engine.attempt("rm", "--force", name, timeout=30)
    if process.returncode == _DOCKER_ITSELF_FAILED:
        raise _engine.failure("run", log.read_text(errors="replace").rpartition("\nfailed: ")[0])
    slim = image.labels.get(_labels.SLIM) == "true"
    return replace(result_of(report, trial, exposure, log, slim), image_id=image.id)
