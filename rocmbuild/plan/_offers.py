"""List everything that can be built."""

import msgspec

from rocmbuild.catalog import Catalog, Target, load_catalog, numbers
from rocmbuild.plan._assemble import Assembly
from rocmbuild.plan._choose import choose, combinations
from rocmbuild.plan._combination import Combination
from rocmbuild.plan._digest import digests_of
from rocmbuild.plan._draft import draft_plan
from rocmbuild.plan._evidence import Evidence, evidence_for, shipped_summaries
from rocmbuild.plan._full_check import FullCheckSummary
from rocmbuild.plan._names import names_for
from rocmbuild.plan._plan import EvidenceLevel, Software, StaleEvidence
from rocmbuild.plan._request import Request
from rocmbuild.plan._selectors import read_selectors


class Offer(msgspec.Struct, frozen=True, kw_only=True):
    rocm: str
    gfx: tuple[str, ...]
    framework: Software
    python: str
    evidence: EvidenceLevel
    inferred: bool = False
    emulated: bool = False
    full_checks: tuple[FullCheckSummary, ...] = ()
    stale_evidence: StaleEvidence | None = None


def offers(request: Request | None = None, catalog: Catalog | None = None) -> list[Offer]:
    """Return the builds that fit the request's selectors; without ``gfx``, one for each target.
    Where there are none, ``InputError`` says why."""
    catalog = catalog or load_catalog()
    request = request or Request()
    selectors = read_selectors(catalog, request)
    plain = Request(native=request.native)
    choices: list[tuple[Target, ...]] = [
        (Target(name),)
        for name, gpu in catalog.gpus.gpus.items()
        if plain.native or not gpu.runs_as
    ]
    if request.gfx is not None:
        choices = [catalog.gpus.parse(request.gfx)]
    found: dict[str, Offer] = {}
    for cards in choices:
        for combination in combinations(catalog, selectors, cards, plain, every_python=True):
            if not combination.obstacles:
                name = names_for(combination, "", custom=False).name
                found.setdefault(name, _offer(combination, name))
    if not found:
        served = [cards for cards in choices if _is_served(catalog, cards)]
        choose(catalog, selectors, (served or choices)[0], plain)
    return sorted(
        found.values(),
        key=lambda offer: (
            offer.framework.name,
            numbers(offer.rocm),
            offer.rocm,
            numbers(offer.framework.version),
            numbers(offer.python),
        ),
    )


def _is_served(catalog: Catalog, cards: tuple[Target, ...]) -> bool:
    return any(cards[0].name in rocm.targets for rocm in catalog.rocm.values())


def _offer(combination: Combination, name: str) -> Offer:
    facts = combination.facts
    evidence = Evidence()
    # Digests are slow, so only builds that have a summary at all get one.
    if any(summary.name == name for summary in shipped_summaries()):
        assembly = Assembly(combination, Request())
        evidence = evidence_for(name, digests_of(draft_plan(assembly), assembly.spec))
    return Offer(
        rocm=facts.rocm,
        gfx=tuple(map(str, combination.targets.compiled)),
        framework=Software(facts.framework, facts.version),
        python=facts.python,
        evidence=evidence.level,
        emulated=evidence.emulated,
        full_checks=evidence.full_checks,
        stale_evidence=evidence.stale,
        inferred=bool(combination.release and combination.release.inferred),
    )
