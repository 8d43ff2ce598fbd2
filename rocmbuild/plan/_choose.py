"""Fill in what the request left open, or refuse it with the nearest builds that work."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from rocmbuild.catalog import Catalog, Release, Rocm, Target, newest_first, numbers
from rocmbuild.errors import InputError
from rocmbuild.plan._combination import Combination
from rocmbuild.plan._evidence import track_record
from rocmbuild.plan._request import Request
from rocmbuild.plan._selectors import Selectors
from rocmbuild.plan._targets import targets_for

_NEAREST = 3


def combinations(
    catalog: Catalog,
    selectors: Selectors,
    cards: Sequence[Target],
    request: Request,
    *,
    every_python: bool = False,
    unpaired: bool = False,
) -> Iterator[Combination]:
    """Yield all that fit the selectors, obstacles or not. ``unpaired`` adds pairings and Pythons
    that no recipe lists."""
    for rocm in filter(selectors.fits_rocm, catalog.rocm.values()):
        targets = targets_for(catalog.gpus, cards, request.native or rocm.has_override is False)
        if request.library is not None:
            yield Combination(catalog, rocm, targets, library=request.library)
            continue
        for framework in filter(selectors.fits_framework, catalog.frameworks.values()):
            # Releases that a user's file appends come last, and so win a tie.
            for release in filter(selectors.fits_release, reversed(framework.releases)):
                if rocm.name not in release.rocm and not unpaired:
                    continue
                pythons = _pythons(rocm, release, selectors, unpaired)
                for python in pythons if every_python else pythons[:1]:
                    yield Combination(
                        catalog, rocm, targets, framework, release, python, ref=request.ref or ""
                    )


def _pythons(rocm: Rocm, release: Release, selectors: Selectors, unpaired: bool) -> list[str]:
    """Return the fitting Pythons: the distribution's own first, then the newest."""
    assert rocm.base is not None
    own = rocm.base.python
    fitting = list(filter(selectors.fits_python, release.python))
    if not fitting and unpaired and selectors.python and _runs_payload(selectors.python):
        return [selectors.python]
    return sorted(fitting, key=lambda python: (python == own, numbers(python)), reverse=True)


def _runs_payload(python: str) -> bool:
    return (3, 6) <= numbers(python) < (4,)


def _preference(choice: Combination, named: Selectors) -> tuple[Any, ...]:
    rocm, framework, release = choice.rocm, choice.framework, choice.release
    suffixed = "-" in rocm.name
    release_priority = release.priority if release and named.framework is None else None
    return (
        named.rocm is not None and suffixed,
        -track_record(choice),
        release_priority or (framework and framework.priority) or 100,
        choice.doubts,
        newest_first(rocm.version),
        suffixed,
        newest_first(release.version if release else None),
    )


def choose(
    catalog: Catalog, selectors: Selectors, cards: Sequence[Target], request: Request
) -> Combination:
    def preference(choice: Combination) -> tuple[Any, ...]:
        return _preference(choice, selectors)

    fitting = _as_named(list(combinations(catalog, selectors, cards, request)), selectors)
    if working := [choice for choice in fitting if not choice.obstacles]:
        return min(working, key=preference)
    refused = [choice for choice in fitting if choice.wrong_results] or list(
        combinations(catalog, selectors, cards, request, unpaired=True)
    )
    closest = min(refused, key=lambda choice: (_misfit(choice), preference(choice)), default=None)
    if closest is not None and request.allow_unsupported:
        return closest
    reason = " ".join(closest.obstacles) if closest else _nothing_fits(catalog, selectors)
    remedy = _alternatives(_by_distance(catalog, selectors, cards, request))
    if closest is not None:
        remedy += "\n--allow-unsupported tries it anyway."
    raise InputError("unsupported", reason, remedy)


def _as_named(fitting: list[Combination], selectors: Selectors) -> list[Combination]:
    """Keep a recipe of the same version from standing in for a named one that computes wrongly."""
    named = [choice for choice in fitting if choice.rocm.name == selectors.rocm]
    return named if any(choice.wrong_results for choice in named) else fitting


def _misfit(choice: Combination) -> tuple[int, bool, int]:
    """Rank a refusal. A listed pairing explains more than one that was never listed."""
    unlisted = choice.release is not None and choice.rocm.name not in choice.release.rocm
    wrong_python = choice.release is not None and choice.python not in choice.release.python
    return unlisted, wrong_python, len(choice.obstacles)


def _nothing_fits(catalog: Catalog, selectors: Selectors) -> str:
    if not any(map(selectors.fits_rocm, catalog.rocm.values())):
        known = ", ".join(sorted(catalog.rocm, key=numbers))
        return f"There is no recipe for ROCm {selectors.rocm}; there are: {known}."
    if selectors.framework in catalog.frameworks and selectors.version:
        releases = catalog.frameworks[selectors.framework or ""].releases
        if not any(map(selectors.fits_release, releases)):
            known = ", ".join(sorted({release.version for release in releases}, key=numbers))
            return (
                f"There is no recipe for {selectors.framework} {selectors.version}; "
                f"there are: {known}."
            )
    return (
        f"No recipe takes Python {selectors.python}: an image's checks and its smoke test run on "
        "Python 3, from 3.6 on."
    )


def _alternatives(working: list[tuple[Combination, str]]) -> str:
    if not working:
        return "No recipe serves that GPU; `rocmbuild list` shows those that are served."
    nearest = working[:_NEAREST]
    lines = ["The nearest that work:", *(f"  rocmbuild build {flags}" for _, flags in nearest)]
    alike = (pair for pair in working if pair[0].framework is nearest[0][0].framework)
    soundest = min(alike, key=lambda pair: pair[0].doubts)
    if soundest not in nearest:
        lines += ["Further off, with fewer doubtful fixes:", f"  rocmbuild build {soundest[1]}"]
    return "\n".join(lines)


def _by_distance(
    catalog: Catalog, selectors: Selectors, cards: Sequence[Target], request: Request
) -> list[tuple[Combination, str]]:
    """Return a working build for each ROCm release and framework, with its flags, nearest first."""

    def gap(wanted: str | None, version: str | None) -> tuple[int, ...]:
        pairs = zip_longest(numbers(wanted or ""), numbers(version or ""))
        difference = sum(
            (a - (b or 0)) * 100 ** (3 - at) for at, (a, b) in enumerate(pairs) if a is not None
        )
        return (abs(difference),)

    def distance(choice: Combination) -> tuple[Any, ...]:
        return (
            choice.framework is not None and not selectors.fits_framework(choice.framework),
            (not selectors.fits_rocm(choice.rocm))
            + (choice.release is not None and not selectors.fits_release(choice.release))
            + (choice.release is not None and not selectors.fits_python(choice.python)),
            gap(selectors.rocm, choice.rocm.version),
            gap(selectors.version, choice.release.version if choice.release else None),
            gap(selectors.python, choice.python),
            _preference(choice, Selectors(framework=selectors.framework)),
        )

    typed = ",".join(map(str, cards))
    found: dict[tuple[str, Any], tuple[Combination, str]] = {}
    for native in dict.fromkeys((request.native, False)):
        relaxed = replace(request, native=native, ref=None)
        every = combinations(
            catalog, Selectors(), cards, relaxed, every_python=selectors.python is not None
        )
        for choice in sorted((choice for choice in every if not choice.obstacles), key=distance):
            stack = (choice.rocm.name, choice.framework and choice.framework.name)
            found.setdefault(stack, (choice, choice.flags(typed) + (" --native" if native else "")))
    return list(found.values())
