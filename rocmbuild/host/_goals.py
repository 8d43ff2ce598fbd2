"""Work out the next command towards each goal in recipes/applications.yaml."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rocmbuild._text import format_size
from rocmbuild.catalog import Application, Catalog, shipped_applications
from rocmbuild.errors import InputError
from rocmbuild.host._rules import host_rules
from rocmbuild.plan import EVIDENCE_LABELS, Cost, Plan, Request, format_stale, resolve


@dataclass(frozen=True, kw_only=True)
class Published:
    """A release that a registry holds. ``flags`` name that registry to ``pull``."""

    plan: Plan
    size: int | None
    evidence: str
    flags: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Resources:
    """What the machine has for the goals. ``disk`` is None where it is not known."""

    disk: int | None
    images: Collection[str]
    can_build: bool
    lacks_avx: bool


@dataclass(frozen=True, kw_only=True)
class GoalStep:
    """The next ``command`` towards a goal, or else the ``obstacle``."""

    goal: str
    title: str
    application: str
    framework: str
    page: str
    build: str | None = None
    action: Literal["run", "extend", "pull", "build"] | None = None
    command: str | None = None
    needs: Cost | None = None
    download: int | None = None
    evidence: str | None = None
    obstacle: str | None = None


@dataclass(frozen=True, kw_only=True)
class OtherRelease:
    """A published build that serves no goal, and the ``command`` that pulls it."""

    build: str
    command: str


def goal_steps(
    gfx: str,
    catalog: Catalog,
    resources: Resources,
    published: Mapping[str, Published],
    build_flags: Sequence[str],
) -> tuple[GoalStep, ...]:
    """Return a step for each goal. ``published`` holds the registry's releases by framework."""
    table = shipped_applications()
    plans: dict[str, Plan | InputError] = {}
    steps = []
    for name, goal in table.goals.items():
        application = table.applications[goal.application]
        framework = application.framework
        if framework not in plans:
            try:
                plans[framework] = resolve(Request(gfx=gfx, framework=framework), catalog).plan
            except InputError as error:
                plans[framework] = error
        plan, release = plans[framework], published.get(framework)
        step = GoalStep(
            goal=name,
            title=goal.title,
            application=goal.application,
            framework=framework,
            page=application.page,
        )
        request = Request(gfx=gfx, framework=framework)
        known = [release.plan] if release else []
        if isinstance(plan, Plan):
            known.insert(0, plan)
        if local := next((item for item in known if item.image in resources.images), None):
            steps.append(_use(step, application, local))
        elif release:
            steps.append(_pull(step, request, release, resources))
        elif isinstance(plan, Plan):
            steps.append(_build(step, request, plan, resources, build_flags))
        else:
            steps.append(replace(step, obstacle=plan.message))
    return tuple(steps)


def other_releases(
    gfx: str, steps: Sequence[GoalStep], resources: Resources, published: Mapping[str, Published]
) -> tuple[OtherRelease, ...]:
    """Return the releases that no step offers, that are not here, and that the machine can take."""
    offered = {step.framework for step in steps}
    return tuple(
        OtherRelease(
            build=release.plan.description,
            command=_pull_command(Request(gfx=gfx, framework=framework), release),
        )
        for framework, release in published.items()
        if framework not in offered and release.plan.image not in resources.images
        if not _pull_obstacle(release, resources)
    )


def cheapest(steps: Sequence[GoalStep]) -> GoalStep | None:
    possible = (step for step in steps if step.command)
    return min(possible, key=lambda step: step.needs.cpu_hours if step.needs else -1, default=None)


def _use(step: GoalStep, application: Application, plan: Plan) -> GoalStep:
    additions = application.additions()
    step, image = replace(step, build=plan.description), plan.image or ""
    if not additions:
        return replace(step, action="run", command=shlex.join(["rocmbuild", "run", image]))
    words = ["rocmbuild", "extend", image, "--tag", step.application, *additions]
    return replace(step, action="extend", command=shlex.join(words))


def _pull(step: GoalStep, request: Request, release: Published, resources: Resources) -> GoalStep:
    step = replace(step, build=release.plan.description, download=release.size)
    if obstacle := _pull_obstacle(release, resources):
        return replace(step, obstacle=obstacle)
    command = _pull_command(request, release)
    return replace(step, action="pull", command=command, evidence=release.evidence)


def _pull_command(request: Request, release: Published) -> str:
    return shlex.join(["rocmbuild", "pull", *request.arguments(), *release.flags])


def _pull_obstacle(release: Published, resources: Resources) -> str | None:
    # Docker holds the download beside the unpacked layers, which are a few times larger.
    needed = (release.size or 0) * host_rules().disk_per_download
    return _obstacle(release.plan, needed, resources)


def _build(
    step: GoalStep, request: Request, plan: Plan, resources: Resources, flags: Sequence[str]
) -> GoalStep:
    step = replace(step, build=plan.description, needs=plan.needs)
    if not resources.can_build:
        return replace(step, obstacle="Building needs Docker, and no registry offers this build.")
    if obstacle := _obstacle(plan, plan.needs.disk_gb * 1e9 if plan.needs else 0, resources):
        return replace(step, obstacle=obstacle)
    evidence = EVIDENCE_LABELS[plan.evidence]
    if plan.evidence == "untested" and plan.stale_evidence:
        evidence = format_stale(plan.stale_evidence)
    # With the release named, a default in the user's config cannot select a larger build.
    words = ["rocmbuild", "build", *replace(request, rocm=plan.rocm).arguments(), *flags]
    return replace(step, action="build", command=shlex.join(words), evidence=evidence)


def _obstacle(plan: Plan, disk: float, resources: Resources) -> str | None:
    framework = plan.framework.name if plan.framework else ""
    if resources.lacks_avx and plan.rocm in host_rules().needs_avx.get(framework, ()):
        return "It needs a processor with AVX."
    if resources.disk is not None and resources.disk < disk:
        free = format_size(resources.disk)
        return f"It needs about {disk / 1e9:.0f} GB of disk, and {free} is free."
    return None
