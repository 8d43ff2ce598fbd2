"""Run the stages of one build context, follow their progress, and keep the whole log."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rocmbuild import _engine, _network
from rocmbuild._secrets import PROXY_VARIABLES
from rocmbuild.build import _failure, _scratch
from rocmbuild.build._failed_log import save_failed_log
from rocmbuild.build._job import Job
from rocmbuild.build._lock import locked_name
from rocmbuild.build._render import progress_script, write_context
from rocmbuild.build._steps import write_settings
from rocmbuild.build._transcript import Transcript
from rocmbuild.errors import DockerError, MachineError, RocmbuildError, StepFailedError
from rocmbuild.plan import templates
from rocmbuild.records import Lock

# BuildKit does not say whose a COPY's layer is. In a stage from scratch, `cache --clear` knows ours
# by this layer on top of them. The stage may hold no programs, so it borrows the base image's.
_MARKER = """
FROM ${{BASE_IMAGE}} AS marker-tools
FROM {stage} AS marked
RUN --mount=from=marker-tools,target=/mnt ["/mnt/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2", \\
    "--library-path", "/mnt/lib/x86_64-linux-gnu", "/mnt/bin/true", "rocmbuild-layer"]
"""


@dataclass(frozen=True)
class FailedStep:
    """Says where a RUN instruction failed, and with which resources."""

    dockerfile: str
    stage: str
    instruction: str
    jobs: int
    memory: int


@contextmanager
def open_buildkit(job: Job, lock: Lock, template: str = "Dockerfile.j2") -> Iterator["BuildKit"]:
    """Yield a BuildKit on the rendered template, in a scratch folder that is removed afterwards."""
    with _scratch.scratch_folder(job.engine) as scratch:
        write_context(job, scratch / "context", lock, template)
        yield BuildKit(job, scratch, lock)


class BuildKit:
    """Builds stages. ``scratch`` is a private folder that holds the context in ``context/``."""

    def __init__(self, job: Job, scratch: Path, lock: Lock) -> None:
        self.job = job
        self.scratch = scratch
        self.lock = lock
        self.run_id = _scratch.run_id(scratch)
        self.log = scratch / "build.log"
        self.log.touch()
        self.cpu_seconds = 0.0
        self.failed_step: FailedStep | None = None
        self._logs_waiting = False
        trusted = job.proxied.proxy.certificate if job.proxied else _network.certificates()
        (scratch / "ca-bundle").write_bytes(trusted)

    def export(
        self, target: str, jobs: int = 1, memory: int = 0, dockerfile: str | None = None
    ) -> Path:
        """Build a stage, and copy its files to the scratch folder of the same name."""
        self._run(replace(self._stage(target), output=target, dockerfile=dockerfile), jobs, memory)
        return self.scratch / target

    def image(
        self, target: str, dockerfile: str | None = None, jobs: int = 1, memory: int = 0
    ) -> _engine.Image:
        """Build a stage as an image, which goes with the scratch space unless it gets a tag."""
        name = _scratch.image_name(self.scratch, target)
        cache_to = self.job.options.cache_to if target == "image" and not dockerfile else ()
        build = replace(self._stage(target), tag=name, cache_to=cache_to, dockerfile=dockerfile)
        self._run(build, jobs, memory)
        image = _engine.inspect_image(name)
        if image is None:
            raise _engine.command_error("build", f"{name} is not in the engine after its build.")
        return image

    @property
    def _base_image(self) -> str:
        """Return its name. Another builder cannot see this engine's images, only a registry's."""
        if self.job.options.builder:
            return self.lock.base_digest or self.lock.base_image
        return locked_name(self.lock)

    def _stage(self, target: str) -> _engine.Build:
        options = self.job.options
        return _engine.Build(
            folder=self.scratch,
            context="context",
            target=target,
            arguments={
                "BASE_IMAGE": self._base_image,
                # Mirrors are in no cache key, so this keeps stand-ins' layers from real builds.
                "REFRESHED": self.lock.refreshed + ("rehearsal" if options.rehearsal else ""),
                **self.proxies(),
            },
            secrets=("settings", "ca-bundle", "progress"),
            network=self.lock.network,
            builder=options.builder,
            cache_from=options.cache_from,
        )

    def proxies(self) -> dict[str, str | None]:
        """Return the steps' proxy variables. None stands for the environment's value."""
        if (proxied := self.job.proxied) is None:
            return dict.fromkeys(_network.proxy_variables())
        return {
            name: proxied.proxy.url if name.lower().startswith("http") else ""
            for name in PROXY_VARIABLES
        }

    def _run(self, build: _engine.Build, jobs: int = 1, memory: int = 0) -> None:
        settings = {
            "ROCMBUILD_RUN": self.run_id,
            "ROCMBUILD_JOBS": str(jobs),
            "ROCMBUILD_MEMORY_MB": str(memory >> 20 or ""),
            "ROCMBUILD_REHEARSAL": "1" if self.job.options.rehearsal else "",
        }
        if self.job.proxied:
            settings["APT_CONFIG"] = "/cache/apt/apt.conf"
        write_settings(self.scratch, self.job.mirrors, settings)
        (self.scratch / "progress").write_text(progress_script(self.job.resolution.spec))
        transcript = Transcript(self.job.reporter)
        self._logs_waiting, self.failed_step = True, None
        with (
            self.log.open("a") as log,
            suppress(DockerError),
            closing(_engine.run_build(_marked(build))) as output,
        ):
            for line in map(self.job.secrets.redact, output):
                if transcript.read(line):
                    log.write(f"{line}\n")
                # A running step gives a sign of life every 15 seconds.
                self.job.require_time()
            self.cpu_seconds += transcript.cpu_seconds
            return
        # An engine that goes away ends a step in many ways, so ask whether it is still there.
        _engine.info()
        if transcript.failed_run:
            dockerfile = build.dockerfile or "Dockerfile"
            self.failed_step = FailedStep(dockerfile, *transcript.failed_run, jobs, memory)
        step_log = self.collect_logs() / (transcript.failed_log or "none")
        shown = _failure.excerpt(self._lines(step_log) if step_log.is_file() else transcript.recent)
        raise _failure.explain(transcript.failed_title or build.target or "", shown)

    def _lines(self, log: Path) -> Iterator[str]:
        with log.open(errors="replace") as file:
            yield from map(self.job.secrets.redact, file)

    def run_template(
        self, template: str, context: Path, target: str, arguments: Mapping[str, str] | None = None
    ) -> Path:
        """Build a template that works on the cache mount, and return the folder of its files."""
        text = templates().get_template(template).render(spec=self.job.resolution.spec)
        context.mkdir(exist_ok=True)
        (context / "Dockerfile").write_text(text)
        build = _engine.Build(
            folder=self.scratch,
            context=context.name,
            target=target,
            arguments={"BASE_IMAGE": self._base_image, "RUN": self.run_id, **(arguments or {})},
            output=f"{target}-{os.urandom(4).hex()}",
            network="none",
            builder=self.job.options.builder,
        )
        last_lines: deque[str] = deque(maxlen=12)
        try:
            last_lines.extend(_engine.run_build(_marked(build)))
        except DockerError:
            raise _engine.command_error("build", "\n".join(last_lines)) from None
        return self.scratch / str(build.output)

    def keep_log(self, error: RocmbuildError) -> None:
        """Copy the log of a failure beside the results, and add its likely causes to the error."""
        with suppress(OSError, MachineError):
            self.collect_logs()
        with suppress(OSError), self.log.open("rb") as log:
            error.log = save_failed_log(self.log, self.job.folder, self.job.reporter)
            causes = _failure.likely_causes(log, 2) if isinstance(error, StepFailedError) else []
            error.remedy = "\n".join([error.remedy, *causes, f"The full log is {error.log}"])

    def collect_logs(self) -> Path:
        """Append the output of the steps that ran since the last call to the log."""
        folder = self.scratch / "no-logs"
        if not self._logs_waiting:
            return folder
        self._logs_waiting = False
        visit = {"VISIT": os.urandom(4).hex()}
        with self.log.open("a") as log:
            try:
                folder = self.run_template("logs.j2", self.scratch / "log-context", "logs", visit)
            except RocmbuildError:
                log.write("The steps' own output could not be fetched from the engine.\n")
            for path in sorted(folder.glob("*.log")):
                log.writelines(self._lines(path))
        return folder


def _marked(build: _engine.Build) -> _engine.Build:
    """Return the build, with a marker on top if its target starts from scratch."""
    context = build.folder / build.context
    text = (context / (build.dockerfile or "Dockerfile")).read_text()
    if f"\nFROM scratch AS {build.target}\n" not in text:
        return build
    (context / "marked.Dockerfile").write_text(text + _MARKER.format(stage=build.target))
    return replace(build, dockerfile="marked.Dockerfile", target="marked")
