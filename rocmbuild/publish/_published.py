"""Finds the release that spares a build its compile."""

from rocmbuild.catalog import Target
from rocmbuild.errors import MachineError
from rocmbuild.plan import EVIDENCE_LABELS, Plan
from rocmbuild.publish._instructions import pull_line
from rocmbuild.publish._registry import Registry, fallback_for
from rocmbuild.publish._release import Release, moving_tag


def find_exact(plan: Plan, registry: Registry) -> Release | None:
    """Return and announce the plan's newest release that has not failed on its cards."""
    cards = set(plan.overrides) or {Target.from_id(target).name for target in plan.gfx}
    note = registry.reporter.note
    try:
        releases = registry.made_from(plan)
        release = next(releases, None)
    except MachineError as error:
        error.remedy += " To do without the registry, give --registry ''."
        raise
    if release is None:
        note(_describe_nearest(plan, registry))
        return None
    if failed := release.failures_for(cards):
        note(f"warning: {release.fixed_tag} failed its smoke test on {', '.join(failed)}.")
        if (release := fallback_for(release, releases)) is None:
            return None
    evidence = release.evidence_for(cards)
    note(f"Pulling the build of {release.created[:10]}: {evidence} ({EVIDENCE_LABELS[evidence]}).")
    return release


def _describe_nearest(plan: Plan, registry: Registry) -> str:
    lacking = f"{registry} has no build of exactly this plan"
    other = registry.try_release(moving_tag(plan.name))
    if other is None or other.failed_on:
        return f"{lacking}; `rocmbuild pull` also takes a near one."
    if other.plan.compile_digest == plan.compile_digest:
        kind = "the same compile in another image"
    else:
        kind = "one from other recipes"
    return f"{lacking}; `{pull_line(other, str(registry))}` takes {kind}."
