"""Try a small HIP program, and every download, before hours of compiling."""

import io
import textwrap

from rocmbuild.build._buildkit import BuildKit
from rocmbuild.build._failure import likely_causes
from rocmbuild.build._job import Job
from rocmbuild.build._render import add_dockerfile
from rocmbuild.container import (
    DeviceRequest,
    ProgramResult,
    compatible_gpus,
    run_program,
    select_devices,
)
from rocmbuild.errors import FailedError, MachineError, NoEngineError
from rocmbuild.host import HostGpu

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
            cards = compatible_gpus([target], job.plan.rocm, job.resolution.catalog)
            passes = [_run_program(job, image, target, gpu) for gpu in cards]
            if not any(passes):
                _run_program(job, image, target, None)
    # An offline build's folder holds the downloads already.
    if not job.proxied:
        kit.export("fetched", dockerfile=dockerfile)


def _run_program(job: Job, image: str, target: str, gpu: HostGpu | None) -> bool:
    """Run the program on that card, or else on the software GPU. Return whether it passed."""
    where = str(gpu or f"the software GPU, as {target}")
    request = DeviceRequest(
        gpus=[gpu.index] if gpu else (), emulate=not gpu, mirrors=job.options.mirrors
    )
    job.reporter.step(f"Run a small HIP program on {where}")
    try:
        (device,) = select_devices(
            request, [target], job.reporter.note, job.plan.rocm, job.resolution.catalog
        )
        outcome = run_program(image, _PROGRAM, device)
    except NoEngineError:
        raise
    except MachineError as error:
        outcome = ProgramResult("inconclusive", error.message)
    _report(job, outcome, where)
    return outcome.status == "passed"


def _report(job: Job, outcome: ProgramResult, where: str) -> None:
    rocm, message = job.plan.rocm, job.secrets.redact(outcome.message)
    if outcome.status == "passed":
        job.reporter.note(f"The small HIP program passed on {where}.")
    if outcome.status == "inconclusive":
        job.reporter.note(f"warning: ROCm {rocm} could not be tried on {where}: {message}")
    if outcome.status != "failed":
        return
    output = f"{message}\n{textwrap.indent(outcome.output, '  | ')}".rstrip()
    causes = "".join(f"{cause}\n" for cause in likely_causes(io.BytesIO(output.encode()), 1))
    raise FailedError(
        "preflight-failed",
        f"A small HIP program fails with ROCm {rocm} on {where}: {output}\n"
        "The long compile has not been started.",
        f"{causes}`rocmbuild doctor` checks the machine, and --rocm chooses another release. "
        "--no-smoke compiles all the same.",
    )
