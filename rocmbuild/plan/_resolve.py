"""Resolve a request and a catalog to a plan, as a pure function."""

import re
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path

from msgspec import structs

from rocmbuild._text import spelling_hint
from rocmbuild.catalog import Catalog, Target, load_catalog
from rocmbuild.errors import InputError
from rocmbuild.plan import _explain
from rocmbuild.plan._alternatives import alternatives_for, other_stacks
from rocmbuild.plan._assemble import Assembly
from rocmbuild.plan._choose import choose
from rocmbuild.plan._combination import Combination
from rocmbuild.plan._cost import compiled_recipes, cost_of, job_memory_gb
from rocmbuild.plan._digest import Digests, digests_of
from rocmbuild.plan._draft import draft_plan
from rocmbuild.plan._evidence import evidence_for
from rocmbuild.plan._names import names_for
from rocmbuild.plan._plan import Plan
from rocmbuild.plan._request import Request
from rocmbuild.plan._selectors import Selectors, find_framework, read_selectors
from rocmbuild.plan._spec import GivenWheel, Spec
from rocmbuild.plan._user_inputs import known_name, read_wheel, wheel_identity


@dataclass(frozen=True)
class Resolution:
    """A ``plan``, with all that ``render`` and ``build`` need to carry it out."""

    plan: Plan
    spec: Spec
    disk_gb: int
    job_memory_gb: dict[str, float]
    rebuildable: tuple[str, ...]
    local_sources: dict[str, Path]
    local_wheels: tuple[Path, ...]
    catalog: Catalog = field(repr=False)

    @property
    def can_be_sharded(self) -> bool:
        return any(main.stage.shard_steps for main in self.spec.components[:1])


def resolve(request: Request, catalog: Catalog | None = None) -> Resolution:
    """Resolve any part of (ROCm, framework, Python) and the targets to a whole, or raise
    ``InputError`` with the reason and the nearest that work."""
    catalog = catalog or load_catalog()
    if request.gfx is None:
        raise InputError(
            "no-target",
            "No GPU was named, and no AMD GPU was found in this machine.",
            "Name it, as in `--gfx gfx803` or `--gfx 'RX 580'`.",
        )
    request = _checked(catalog, request)
    given = [read_wheel(text) for text in request.wheels]
    wheels = [wheel for wheel, _ in given]
    selectors = read_selectors(catalog, request)
    if wheels:
        selectors = _narrowed_to_wheel(catalog, selectors, wheels[0])
    cards = catalog.gpus.parse(request.gfx or "")
    combination = choose(catalog, selectors, cards, request)
    assembly = Assembly(combination, request, find_cpu_level(catalog, request.cpu_level), wheels)
    spec, draft = assembly.spec, draft_plan(assembly)
    digests = digests_of(draft, spec)
    custom = not _is_stock(combination, request, digests)
    names = names_for(combination, digests.image, custom)
    evidence = evidence_for(names.name, digests)
    cost = cost_of(combination, spec)
    plan = structs.replace(
        draft,
        needs=cost,
        other_stacks=tuple(other_stacks(combination, cards)),
        alternatives=() if combination.is_own else alternatives_for([card.name for card in cards]),
        custom_options=request.custom_options if custom else (),
        name=names.name,
        custom=custom,
        warnings=tuple(dict.fromkeys(_explain.warnings(assembly))),
        host=_explain.host_needs(assembly.spec),
        install_notes=tuple(_explain.install_notes(assembly)),
        reasons=tuple(_explain.reasons(assembly, selectors)),
        image=names.image,
        wheel_version=None if wheels else names.wheel_version,
        evidence=evidence.level,
        emulated=evidence.emulated,
        full_checks=evidence.full_checks,
        stale_evidence=evidence.stale,
        digest=digests.image,
        compile_digest=digests.compile,
    )
    recipes = compiled_recipes(combination, spec)
    return Resolution(
        plan=plan,
        spec=spec,
        disk_gb=cost.disk_gb,
        job_memory_gb={name: job_memory_gb(recipe) for name, recipe in recipes.items()},
        rebuildable=tuple(filterfalse(combination.why_not_rebuilt, combination.libraries)),
        local_sources=assembly.sources.local,
        local_wheels=tuple(path for _, path in given if path),
        catalog=catalog,
    )


def _checked(catalog: Catalog, request: Request) -> Request:
    for first, second, both in (
        ("--library", "--framework", request.library and request.framework),
        ("--library", "--wheel", request.library and request.wheels),
        ("--ref", "--wheel", request.ref and request.wheels),
    ):
        if both:
            raise InputError(
                "conflicting-options", f"{first} and {second} exclude each other.", "Leave one out."
            )
    if request.ref is not None and not re.fullmatch(r"\w[\w./+-]{0,199}", request.ref, re.ASCII):
        raise InputError(
            "bad-ref", f"--ref cannot be {request.ref!r}.", "Give a commit, a tag or a branch."
        )
    if request.library is None:
        return request
    known = {
        *catalog.libraries,
        *(name for rocm in catalog.rocm.values() for name in rocm.libraries),
    }
    return replace(request, library=known_name(request.library, known, "--library"))


def _narrowed_to_wheel(catalog: Catalog, selectors: Selectors, wheel: GivenWheel) -> Selectors:
    """Narrow the selectors to the framework, release and Python that the wheel is for."""
    distribution, version, python = wheel_identity(wheel)
    owner = next(
        (
            framework.name
            for framework in catalog.frameworks.values()
            if distribution in (*framework.components[:1], *framework.provides, *framework.rivals)
        ),
        None,
    )
    if python and not selectors.fits_python(python):
        raise InputError(
            "conflicting-options",
            f"{wheel.name} is for Python {python}, not {selectors.python}.",
            "Leave out --python.",
        )
    name = selectors.framework or owner or find_framework(catalog, distribution)
    parts = [str(number) for number in version.release]
    exact, minor = ".".join(parts[:3]), ".".join(parts[:2])
    is_listed = any(release.version == exact for release in catalog.frameworks[name].releases)
    return replace(
        selectors,
        framework=name,
        version=selectors.version or (exact if is_listed else minor),
        python=python or selectors.python,
    )


def find_cpu_level(catalog: Catalog, typed: str | None) -> str:
    levels = catalog.cpu.levels
    names = {alias: name for name, level in levels.items() for alias in (name, *level.aliases)}
    word = catalog.cpu.default if typed is None else typed.strip().lower().replace("_", "-")
    if word not in names:
        raise InputError(
            "bad-cpu-level",
            f"There is no CPU level {typed!r}.{spelling_hint(word, names)}",
            f"Choose from: {', '.join(levels)}.",
        )
    return names[word]


def _is_stock(combination: Combination, request: Request, digests: Digests) -> bool:
    """Tell whether the shipped catalog, with default options, makes just this. An option that
    changes nothing therefore changes no name."""
    if combination.obstacles:
        return False
    plain = Request(gfx=request.gfx, library=request.library, native=True)
    shaping = replace(request, rocm=None, framework=None, python=None, native=True)
    if not combination.catalog.customised and replace(shaping, allow_unsupported=False) == plain:
        return True
    shipped = load_catalog()
    facts = combination.facts
    selectors = Selectors(facts.rocm, facts.framework or None, facts.version, facts.python or None)
    cards: tuple[Target, ...] = combination.targets.compiled
    if any(card.name not in shipped.gpus.gpus for card in cards):
        return False
    try:
        stock = Assembly(choose(shipped, selectors, cards, plain), plain)
    except InputError:
        return False
    return digests_of(draft_plan(stock), stock.spec) == digests
