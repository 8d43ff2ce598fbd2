"""Find the builds whose ROCm cannot run from some release of Linux on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from rocmbuild import _engine, _labels
from rocmbuild.catalog import Catalog, Target, load_catalog, numbers
from rocmbuild.errors import MachineError
from rocmbuild.host._rules import KernelLimit, Problem, host_rules
from rocmbuild.host._system import default_sysroot, kernel_release, kernel_version
from rocmbuild.plan import Plan


@dataclass(frozen=True)
class LimitedBuild:
    name: str
    limit: KernelLimit

    def excludes(self, kernel: str | None) -> bool:
        return kernel_version(kernel or "") >= kernel_version(self.limit.since)

    def problem(self, kernel: str | None) -> Problem:
        """Return a warning on a kernel that it excludes, and otherwise a note."""
        limit, excluded = self.limit, self.excludes(kernel)
        here = f", and this machine has {kernel}" if excluded else ""
        message = (
            f"{self.name} cannot use a card from Linux {limit.since} on{here}. {limit.message}"
        )
        advice = f"Build it with the fix {limit.fix}" if limit.fix else "Choose another --rocm"
        remedy = f"{advice}, or run it on a Linux before {limit.since}."
        return Problem("kernel-too-new", "warning" if excluded else "harmless", message, remedy)


def limited_build(
    name: str, rocm: str, fixes: Collection[str], catalog: Catalog | None = None
) -> LimitedBuild | None:
    """Return the earliest limit of a build with this ROCm recipe and these fixes, if it has any."""
    recipe = (catalog or load_catalog()).rocm.get(rocm)
    version = numbers(recipe.version or "") if recipe else kernel_version(rocm)
    limits = [
        limit
        for limit in host_rules().kernel_limits
        if () < version < numbers(limit.rocm_before) and limit.fix not in fixes
    ]
    first = min(limits, key=lambda limit: kernel_version(limit.since), default=None)
    return LimitedBuild(name, first) if first else None


def limited_image(
    name: str, labels: Mapping[str, str], catalog: Catalog | None = None
) -> LimitedBuild | None:
    fixes = labels.get(_labels.FIXES, "").split(",")
    return limited_build(name, labels.get(_labels.ROCM, ""), fixes, catalog)


def kernel_warning(plan: Plan, catalog: Catalog | None = None) -> str | None:
    """Return what to say before such a plan is built or pulled, perhaps for another machine."""
    if (limited := limited_build(plan.name, plan.rocm, plan.fixes, catalog)) is None:
        return None
    problem = limited.problem(kernel_release(default_sysroot()))
    return f"warning: {problem.message} {problem.remedy}"


def require_supported_kernel(
    name: str, labels: Mapping[str, str], catalog: Catalog | None = None
) -> None:
    """Raise if the image cannot use a card under this machine's kernel."""
    limited, kernel = limited_image(name, labels, catalog), kernel_release(default_sysroot())
    if limited and limited.excludes(kernel):
        problem = limited.problem(kernel)
        raise MachineError(problem.id, problem.message, problem.remedy)


def limited_builds(
    targets: Sequence[str], default: Plan | None, images: Sequence[str], catalog: Catalog
) -> list[LimitedBuild]:
    """Return those among the default build for the cards, and this machine's images for them."""
    builds = [limited_build(default.name, default.rocm, default.fixes, catalog)] if default else []
    cards = [Target.from_id(target) for target in targets]
    wanted = {gpu.name for card in cards for gpu in (card, catalog.gpus.sibling(card)) if gpu}
    for name in images if targets else ():
        labels = image.labels if (image := _engine.inspect_image(name)) else {}
        if wanted & {gfx.partition(":")[0] for gfx in labels.get(_labels.GFX, "").split(",")}:
            builds.append(limited_image(name, labels, catalog))
    return [build for build in builds if build]
