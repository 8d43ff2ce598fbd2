"""Take one plan through its stages, with the audit between them."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import structs

from rocmbuild import _engine
from rocmbuild.audit import Report, audit_built_image
from rocmbuild.build import _gate, _preflight, _resources
from rocmbuild.build._buildkit import BuildKit
from rocmbuild.errors import OutOfMemoryError
from rocmbuild.plan import PROGRAMS, LibrarySpec, stage_name

_NOT_COMPILED = "The framework has not been compiled."


class Stages:
    """Holds, after ``run``, the ``exported`` folder, the ``image`` if the plan has one, and the
    ``report`` on the whole."""

    def __init__(self, kit: BuildKit) -> None:
        self.job = kit.job
        self.resolution = kit.job.resolution
        self.reporter = kit.job.reporter
        self.kit = kit
        self.seconds: dict[str, float] = {}
        self.jobs: dict[str, int] = {}
        self.image: _engine.Image | None = None
        self.report = Report(verdict="unknown")
        self.exported = kit.scratch / "artifacts"

    def run(self) -> None:
        spec = self.resolution.spec
        phases: list[tuple[str, Callable[[], object]]] = [
            ("Fetch the sources and apply the fixes", partial(self.kit.export, "prepared"))
        ]
        for library in spec.libraries:
            phases.append((f"Compile {library.name}", partial(self._library, library)))
        if _preflight.is_due(self.job):
            # The compilers come first among the libraries, and the trial needs them.
            title = "Try ROCm, and fetch all that the build needs"
            phases.insert(1 + len(spec.compilers), (title, lambda: _preflight.preflight(self.kit)))
        if spec.image:
            wheels = " and ".join(component.name for component in spec.components)
            phases += [
                ("Assemble and audit ROCm's libraries", self._runtime),
                (f"Compile {wheels}" if wheels else "Audit the wheels", self._wheels),
                ("Assemble, check and audit the image", self._image),
            ]
        for number, (title, phase) in enumerate(phases, 1):
            self.reporter.phase(number, len(phases), title)
            start = time.monotonic()
            phase()
            self.seconds[title] = round(time.monotonic() - start, 1)
        self.kit.export("artifacts")
        self.kit.collect_logs()

    def _compile(self, name: str, target: str) -> Path:
        capacity = _resources.capacity(self.job.engine)
        jobs = self.job.options.jobs or capacity.jobs(self.resolution.job_memory_gb[name])
        while True:
            self.jobs[name] = jobs
            try:
                return self.kit.export(target, jobs, capacity.memory)
            except OutOfMemoryError:
                if jobs == 1:
                    raise
            jobs //= 2
            self.reporter.note(
                f"A compiler was killed, probably for memory: going on from the cache with "
                f"{jobs} {'job' if jobs == 1 else 'jobs'}."
            )

    def _library(self, library: LibrarySpec) -> None:
        name = library.name
        folder = self._compile(name, f"export-{stage_name(name)}")
        self.reporter.step(f"Audit {name}")
        self.report = _gate.audit_files(self.resolution, next(folder.glob("*.tar.gz")))
        if library.is_compiler and not self._has_problem_beyond_no_code():
            self.report = structs.replace(self.report, verdict="ok", problems=())
        self._require_ok(f"the rebuilt {name}", "It has not been exported.")

    def _build_image(self, target: str) -> _engine.Image:
        image = self.kit.image(target)
        self.reporter.step("Audit")
        plan = self.job.plan
        self.report = audit_built_image(image.id, plan.gfx, plan.rocm, self.resolution.catalog)
        return image

    def _runtime(self) -> None:
        self._build_image("rocm-runtime")
        # A framework may load no library that holds GPU code.
        if self._has_problem_beyond_no_code():
            self._require_ok("ROCm's libraries", _NOT_COMPILED)

    def _wheels(self) -> None:
        if components := self.resolution.spec.components:
            self._compile(components[0].name, "export-wheels")
            return
        for wheel in sorted(self.kit.export("export-wheels").glob("*.whl")):
            self.report = _gate.audit_files(self.resolution, wheel)
            self._require_ok(wheel.name, "No image has been built.")

    def _image(self) -> None:
        self.image = self._build_image("image")
        places = ("/site-packages/", f"{PROGRAMS[1:]}/")
        own = tuple(file for file in self.report.files if any(at in file.path for at in places))
        framework = _gate.require_code(structs.replace(self.report, files=own), "The framework")
        self.report = structs.replace(framework, files=self.report.files)

    def _has_problem_beyond_no_code(self) -> bool:
        return any(problem.id != "no-gpu-code" for problem in self.report.problems)

    def _require_ok(self, subject: str, outcome: str) -> None:
        if self.report.verdict != "ok":
            raise _gate.refusal(self.resolution, self.report, subject, outcome)
