"""Open a shell in a step that failed.

BuildKit discards a failed step's files. So the step runs once more, in a stage that ignores its
exit code, and that stage becomes the shell's image.
"""

import difflib
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rocmbuild import _engine
from rocmbuild.build._buildkit import BuildKit, FailedStep
from rocmbuild.errors import RocmbuildError

_DOCKERFILE = "shell.Dockerfile"
_RUN = re.compile(r"^RUN (?:.*\\\n)*.*", re.MULTILINE)


@contextmanager
def handling_failure(kit: BuildKit) -> Iterator[None]:
    """Keep the log if the block fails, and open the shell if that was asked for."""
    try:
        yield
    except RocmbuildError as error:
        kit.keep_log(error)
        if kit.failed_step and kit.job.options.shell_on_failure:
            _open_shell(kit, kit.failed_step, error)
        raise


def _open_shell(kit: BuildKit, step: FailedStep, error: RocmbuildError) -> None:
    """Return when the user leaves the shell. If it cannot be opened, warn."""
    job, context = kit.job, kit.scratch / "context"
    job.reporter.note(job.secrets.redact(f"error: {error.message}"))
    job.reporter.note("Running that step again, to keep its files for the shell.")
    dockerfile, command = shell_stage((context / step.dockerfile).read_text(), step, kit.run_id)
    (context / _DOCKERFILE).write_text(dockerfile)
    (context / "retry").write_text(f"#!/bin/sh\n{command}\n")
    (context / "retry").chmod(0o755)
    try:
        image = kit.image(step.stage, _DOCKERFILE, step.jobs, step.memory)
    except RocmbuildError as cause:
        job.reporter.note(job.secrets.redact(f"warning: No shell can be opened: {cause.message}"))
        return
    # Mounted as in the build, so that `step` sets up the same mirrors and certificates.
    secrets = ("settings", "ca-bundle") if job.engine.is_local else ()
    container = _engine.Container(
        image=image.id,
        entrypoint="/opt/rocmbuild/bin/step",
        command=["shell", "--", "bash"],
        interactive=True,
        terminal=sys.stdin.isatty(),
        mounts=[_engine.Mount(kit.scratch / name, f"/run/secrets/{name}") for name in secrets],
        network=kit.lock.network,
        env=[name if url is None else f"{name}={url}" for name, url in kit.proxies().items()],
    )
    job.reporter.step("")
    job.reporter.note("This is the failed step. `retry` runs it, and `exit` discards all changes.")
    # Standard output is for the build's result.
    _engine.start_container(container, stdout=sys.stderr).wait()


def shell_stage(dockerfile: str, step: FailedStep, run_id: str) -> tuple[str, str]:
    """Return the Dockerfile up to the step, which now cannot fail, and the step's command.

    What the step had mounted is copied into the stage. ``run_id`` keeps it from being cached.
    """
    start = dockerfile.index(f" AS {step.stage}\n")
    end = f"{dockerfile}\nFROM ".index("\nFROM ", start)
    runs = {_words(run[0]): run for run in _RUN.finditer(dockerfile, start, end)}
    # BuildKit shows an instruction with its variables expanded, and secrets are cut from that.
    run = runs[difflib.get_close_matches(_words(step.instruction), runs, 1, cutoff=0)[0]]
    mounts = re.match(r"RUN (?:--mount=\S+[\s\\]+)*", run[0])
    assert mounts is not None
    bound = re.findall(r"--mount=type=bind,\S*?target=([^,\s]+)", mounts[0])
    kept = shlex.join(path for path in bound if not path.startswith("/cache/"))
    return (
        f"{dockerfile[: run.end()]}; : {run_id}; tar -cPf /mounts.tar -T /dev/null {kept}\n"
        "RUN : rocmbuild-layer; mkdir -p /cache && tar -xPf /mounts.tar && rm /mounts.tar\n"
        "COPY retry /usr/local/bin/\n"
    ), run[0][mounts.end() :]


def _words(instruction: str) -> str:
    return " ".join(re.findall(r"[^\s\\'\"]+", instruction))
