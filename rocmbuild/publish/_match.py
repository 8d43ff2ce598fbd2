"""Chooses the release that suits a request, a card and a CPU."""

import re
import shlex
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rocmbuild.catalog import (
    Catalog,
    Framework,
    Rocm,
    load_catalog,
    newest_first,
    starts_with,
)
from rocmbuild.errors import FailedError, InputError
from rocmbuild.host import cpu_flags
from rocmbuild.plan import EvidenceLevel, Plan, Request, find_cpu_level, read_selectors, resolve
from rocmbuild.publish._instructions import command_line, pull_line
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import Release, is_shortened

_NEAREST = 3


@dataclass(frozen=True)
class Match:
    """Holds a release, with the evidence and the overrides of the requested cards."""

    release: Release
    evidence: EvidenceLevel
    overrides: dict[str, str]


class Criteria:
    """Compares a request with releases, whose recipes may be unknown here."""

    def __init__(self, request: Request, catalog: Catalog, releases: Iterable[Release]) -> None:
        unknown = {release.title: Framework(format=1, name=release.title) for release in releases}
        self.request = request
        self.catalog = catalog
        self.selectors = read_selectors(
            replace(catalog, frameworks=unknown | catalog.frameworks), request
        )
        self.cards = catalog.gpus.parse(request.gfx) if request.gfx is not None else ()
        self.cpu_level = request.cpu_level and find_cpu_level(catalog, request.cpu_level)

    def rocm_of(self, plan: Plan) -> Rocm:
        number = re.match(r"\d{1,9}(\.\d{1,9})*|", plan.rocm)
        unknown = Rocm(format=1, name=plan.rocm, version=number[0] if number else "")
        return self.catalog.rocm.get(plan.rocm, unknown)

    def overrides(self, plan: Plan) -> dict[str, str] | None:
        """Return what the cards need to run the plan's code, or None if one of them cannot."""
        may_override = not self.request.native and self.rocm_of(plan).has_override is not False
        gpus, needed = self.catalog.gpus, {}
        for card in self.cards:
            if gpus.any_serves(plan.gfx, card):
                continue
            sibling = gpus.sibling(card)
            if not (may_override and sibling and gpus.any_serves(plan.gfx, sibling)):
                return None
            needed[card.name] = sibling.override
        return needed

    def differences(self, release: Release) -> list[str]:
        """Return how the release differs from the selectors, the card apart."""
        plan, selectors, request = release.plan, self.selectors, self.request
        name = (request.library or "").strip().lower() or selectors.framework
        fits = {
            f"is {release.title}": name in (None, release.title),
            f"is version {release.version}": starts_with(release.version, selectors.version or ""),
            f"is for ROCm {plan.rocm}": selectors.fits_rocm(self.rocm_of(plan)),
            f"is for Python {plan.python}": selectors.fits_python(plan.python or ""),
            f"is for the CPU level {plan.cpu_level}": self.cpu_level in (None, plan.cpu_level),
            "is slim": request.slim or not plan.slim,
        }
        return [text for text, is_met in fits.items() if not is_met]

    def obstacles(self, release: Release, cpu: Collection[str] | None) -> list[str]:
        """Return why this machine should not run it."""
        found = []
        if self.overrides(release.plan) is None:
            found.append(f"is for {', '.join(release.plan.gfx)}")
        lacking = [flag for flag in release.cpu_flags if cpu is not None and flag not in cpu]
        if lacking:
            found.append(f"needs a CPU with {', '.join(lacking)}")
        names = {card.name for card in self.cards}
        if failed := release.failures_for(names):
            found.append(f"failed its smoke test on {', '.join(failed)}")
        return found

    def evidence(self, release: Release) -> EvidenceLevel:
        return release.evidence_for([card.name for card in self.cards] or release.targets)

    def match(self, release: Release) -> Match:
        return Match(release, self.evidence(release), self.overrides(release.plan) or {})


def select(
    releases: Sequence[Release], request: Request, catalog: Catalog | None = None
) -> list[Match]:
    """Return all that fit the selectors and serve the cards, whatever this machine can run."""
    criteria = Criteria(request, catalog or load_catalog(), releases)
    return [
        criteria.match(release)
        for release in releases
        if not criteria.differences(release) and criteria.overrides(release.plan) is not None
    ]


def find(
    registry: Registry,
    request: Request,
    catalog: Catalog | None = None,
    *,
    tag: str | None = None,
    cpu: Collection[str] | None = None,
) -> Match:
    """Return the best release for the request, or the one of that ``tag``. ``cpu`` holds the flags
    of the processor that is to run it; by default, this machine's."""
    catalog = catalog or load_catalog()
    if request.gfx is None and tag is None:
        resolve(request, catalog)
    custom = request.custom_options
    plan = resolve(request, catalog).plan if custom and tag is None else _plan_of(request, catalog)
    if tag is not None:
        releases = list(filter(None, [registry.release(tag)]))
    elif custom and plan:
        releases = list(registry.made_from(plan))
    else:
        releases = registry.releases(tag_filter(request, catalog))
    criteria = Criteria(request, catalog, releases)
    # A request with a CPU level is for another machine.
    flags = None if criteria.cpu_level else cpu_flags() if cpu is None else cpu

    def objections(release: Release) -> list[str]:
        found = criteria.obstacles(release, flags)
        if tag is not None:
            return found
        allowed = ["unsupported"] if request.allow_unsupported else []
        if not custom:
            found += [f"is {text}" for text in release.deviations if text not in allowed]
        if release.plan.library and not request.library:
            found.append("is a library alone")
        return found + criteria.differences(release)

    rank = partial(preference, criteria, plan)
    if suitable := [release for release in releases if not objections(release)]:
        return criteria.match(min(suitable, key=rank))
    if not releases or (tag is None and not custom):
        releases = registry.releases()

    def distance(release: Release) -> tuple[Any, ...]:
        return bool(criteria.obstacles(release, flags)), len(objections(release)), rank(release)

    lines = []
    for release in sorted(releases, key=distance)[:_NEAREST]:
        why = " and ".join(objections(release)) or ("has another tag" if tag else "is another plan")
        lines.append(f"  {release.plan.name} {why}")
        if not criteria.obstacles(release, flags):
            lines.append(f"    {pull_line(release, str(registry))}")
    raise _no_match(registry, request, tag, lines, buildable=plan is not None)


def builds_for(registry: Registry, gfx: str, catalog: Catalog | None = None) -> list[Match]:
    """Return what `pull` would take for these cards, one for each framework, the best first."""
    catalog = catalog or load_catalog()
    releases = registry.releases(tag_filter(Request(gfx=gfx), catalog))
    matches = []
    for name in sorted({release.title for release in releases if release.plan.framework}):
        request = Request(gfx=gfx, framework=name)
        criteria = Criteria(request, catalog, releases)
        suitable = [
            release
            for release in releases
            if release.plan.framework and not release.deviations
            if not criteria.differences(release) and not criteria.obstacles(release, cpu_flags())
        ]
        if suitable:
            rank = partial(preference, criteria, _plan_of(request, catalog))
            matches.append(criteria.match(min(suitable, key=rank)))
    return sorted(matches, key=lambda match: preference(criteria, None, match.release))


def tag_filter(request: Request, catalog: Catalog) -> Callable[[str], bool]:
    """Return a test for the tags that can suit the request, so that no other is fetched."""
    cards = catalog.gpus.parse(request.gfx) if request.gfx is not None else ()
    start = ""
    # A published framework need not have a recipe here.
    with suppress(InputError):
        start = read_selectors(catalog, request).framework or ""

    def passes(tag: str) -> bool:
        targets = re.findall(r"gfx[0-9a-f]+", tag)
        served = (
            card.name in targets or catalog.gpus.gpus[card.name].runs_as in targets
            for card in cards
        )
        return is_shortened(tag) or (all(served) and bool(request.library or tag.startswith(start)))

    return passes


def _plan_of(request: Request, catalog: Catalog) -> Plan | None:
    try:
        return resolve(request, catalog).plan
    except InputError:
        return None


def preference(criteria: Criteria, plan: Plan | None, release: Release) -> tuple[Any, ...]:
    """Return a sort key, the best first. ``plan`` is what `build` would make of the request."""
    own = release.plan
    framework = criteria.catalog.frameworks.get(release.title)
    stack = (own.rocm, own.framework, own.library)
    planned = plan if plan and stack == (plan.rocm, plan.framework, plan.library) else None
    return (
        (framework and framework.priority) or 100,
        criteria.evidence(release) != "gpu-tested",
        own.custom and own.cpu_level == criteria.catalog.cpu.default,
        not release.fully_checked,
        not release.emulated,
        planned is None,
        newest_first(criteria.rocm_of(own).version),
        newest_first(release.version),
        planned is None or own.python != planned.python,
        newest_first(own.python),
        len(criteria.overrides(own) or ()),
        any(":" in target for target in own.gfx),
        -len(own.cpu_flags),
        len(own.gfx),
        release.dated_in_future,
        -release.time.timestamp(),
    )


def _no_match(
    registry: Registry, request: Request, tag: str | None, nearest: list[str], buildable: bool
) -> FailedError:
    asked = shlex.quote(tag) if tag else command_line("pull", request).split(" ", 2)[2]
    remedy = ["The nearest that are published:", *nearest] if nearest else []
    if request.gfx:
        why_not = "No recipe makes exactly that; this shows why, and what can be compiled:"
        remedy.append("To compile it yourself:" if buildable else why_not)
        remedy.append(f"  {command_line('build', request)}")
    message = f"{registry} holds nothing that suits {asked}."
    if not nearest:
        message = f"{registry} holds no releases."
    return FailedError("no-match", message, "\n".join(remedy) or "Check the address.")
