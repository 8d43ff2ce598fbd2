"""What is tried before hours of compiling: a small HIP program, and every download."""

import io
import textwrap

from rocmbuild import emulator
from rocmbuild.build._buildkit import BuildKit
from rocmbuild.build._job import Job
from rocmbuild.build._render import add_dockerfile
from rocmbuild.container import (
    ProgramResult,
    compatible_gpus,
    emulatable_targets,
    program_on_card,
    program_on_software_gpu,
    select_gpus,
)
from rocmbuild.diagnose import diagnose
from rocmbuild.errors import FailedError, MachineError, NoEngineError

_PROGRAM = "/out/preflight"


def is_due(job: Job) -> bool:
    wanted, cost = job.resolution.catalog.rocm[job.plan.rocm].preflight, job.plan.needs
    return wanted is not None and cost is not None and cost.cpu_hours >= wanted.from_cpu_hours


def preflight(kit: BuildKit) -> None:
    job = kit.job
    dockerfile = add_dockerfile(job, kit.scratch / "context", kit.lock, "preflight.j2")
    if job.options.smoke:
        image = kit.image("preflight", dockerfile).id
        for target in () if job.options.rehearsal else job.plan.gfx:
            if not _reaches_a_card(job, image, target):
                _emulate(job, image, target)
    # An offline build's folder holds the downloads already.
    if not job.proxied:
        kit.export("fetched", "fetched", dockerfile=dockerfile)


def _reaches_a_card(job: Job, image: str, target: str) -> bool:
    rocm, catalog = job.plan.rocm, job.resolution.catalog
    reached = False
    for gpu in compatible_gpus([target], rocm, catalog):
        job.reporter.step(f"Run a small HIP program on {gpu}")
        try:
            outcome = program_on_card(
                image, _PROGRAM, select_gpus([target], [gpu.index], rocm, catalog)
            )
        except NoEngineError:
            raise
        except MachineError as error:
            outcome = ProgramResult("inconclusive", error.message)
        _judge(job, outcome, str(gpu))
        reached |= outcome.status == "passed"
    return reached


def _emulate(job: Job, image: str, target: str) -> None:
    where = f"the software GPU, as {target}"
    outcome = ProgramResult("inconclusive", "it cannot emulate this target")
    for emulated in emulatable_targets([target]):
        job.reporter.step(f"Run a small HIP program on {where}")
        try:
            library = emulator.library(job.options.mirrors, job.reporter.note)
        except NoEngineError:
            raise
        except MachineError as error:
            outcome = ProgramResult("inconclusive", error.message)
        else:
            outcome = program_on_software_gpu(image, _PROGRAM, emulated, library)
    _judge(job, outcome, where)


def _judge(job: Job, outcome: ProgramResult, where: str) -> None:
    rocm, message = job.plan.rocm, job.secrets.redact(outcome.message)
    if outcome.status == "passed":
        job.reporter.note(f"The small HIP program passed on {where}.")
    if outcome.status == "inconclusive":
        job.reporter.note(f"warning: ROCm {rocm} could not be tried on {where}: {message}")
    if outcome.status != "failed":
        return
    said = f"{message}\n{textwrap.indent(outcome.output, '  | ')}".rstrip()
    findings = [one for one in diagnose(io.BytesIO(said.encode())) if one.severity != "harmless"]
    causes = "".join(
        f"Likely cause, {one.id}: {one.message} {one.remedy}\n" for one in findings[:1]
    )
    raise FailedError(
        "preflight-failed",
        f"A small HIP program fails with ROCm {rocm} on {where}: {said}\n"
        "The long compile has not been started.",
        f"{causes}`rocmbuild doctor` checks the machine, and --rocm chooses another release. "
        "--no-smoke compiles all the same.",
    )
