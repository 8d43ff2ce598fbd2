"""Check a card against what the catalog knows of a release's runtime and libraries."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rocmbuild.audit._context import Context
from rocmbuild.audit._release import Release, parse_release
from rocmbuild.audit._report import Problem, Severity
from rocmbuild.audit._rules import is_optional, matches, rules
from rocmbuild.catalog import BuildFacts, Catalog, Rocm, StockLibrary, Target, numbers

_LIBRARY = re.compile(r"lib([a-z_]+)[.-]", re.IGNORECASE)


class _Recipes:
    """Holds the recipes of a release or, if it has none, those on either side of it."""

    def __init__(self, release: Release, catalog: Catalog) -> None:
        span = release.span
        amd = [recipe for recipe in catalog.rocm.values() if re.fullmatch(r"[\d.]+", recipe.name)]
        amd.sort(key=lambda recipe: numbers(recipe.version or ""))
        own = [rocm for rocm in amd if parse_release(rocm.version or "").span.overlaps(span)]
        if named := catalog.rocm.get(release.recipe or release.version):
            own = [named]
        start = numbers(span.since)
        older = [recipe for recipe in amd if numbers(recipe.version or "") < start]
        self.newer = [recipe for recipe in amd if recipe not in older and recipe not in own]
        self.is_exact = bool(own)
        self.nearest = own or older[-1:] + self.newer[:1]
        self.is_described = bool(own or (older and self.newer))


def runtime_problems(context: Context, target: Target, subject: str) -> Iterator[Problem]:
    release = context.runtime
    if release is None or not context.stock_checks:
        return

    def problem(id: str, severity: Severity, message: str) -> Problem:
        remedy = f"`rocmbuild list --gfx {target.name}` shows the releases that serve the card."
        return Problem(id=id, severity=severity, path=subject, message=message, remedy=remedy)

    recipes = _Recipes(release, context.catalog)
    refusal = _refusal(recipes, release, target)
    lacking = [recipe for recipe in recipes.nearest if target.name not in recipe.targets]
    if release is not context.given:
        # The subject's own runtime may be a patched one, so only a known refusal is mentioned.
        if refusal:
            says = f"{subject} brings the runtime of {release.name}, which must be a patched one."
            yield problem("unserved-gpu", "warning", f"{says} {refusal}")
    elif not recipes.is_described:
        says = f"rocmbuild does not know which cards {release.name} and its libraries serve."
        yield problem("unknown-rocm", "unknown", f"{says} {refusal}".strip())
    elif refusal:
        yield problem("unserved-gpu", "fail", f"{release.name} does not serve {target}. {refusal}")
    elif lacking == recipes.nearest and (later := _first_serving(recipes.newer, target)):
        says = f"{release.name} does not serve {target}; ROCm {later} does."
        yield problem("unserved-gpu", "fail", says)
    elif lacking:
        yield problem("unserved-gpu", "unknown", f"{release.name} is not known to serve {target}.")


def _refusal(recipes: _Recipes, release: Release, target: Target) -> str:
    """Return why the release refuses the card, if every recipe that stands for it does."""
    texts = []
    for recipe in recipes.nearest:
        situation = BuildFacts(recipe.name if recipes.is_exact else release.version, (target.name,))
        notes = [note for note in recipe.refusals if note.when.gfx and note.when.covers(situation)]
        texts.append(notes[0].text if notes else "")
    return texts[0] if texts and all(texts) else ""


def _first_serving(recipes: list[Rocm], target: Target) -> str | None:
    return next((recipe.name for recipe in recipes if target.name in recipe.targets), None)


def stock_library_problems(context: Context, target: Target) -> Iterator[Problem]:
    """Check that the libraries which the subject takes from the release hold the card's code."""
    release = context.given
    if release is None or context.tree.is_system or not context.stock_checks:
        return
    recipes = _Recipes(release, context.catalog)
    if not recipes.is_described:
        return
    used = _stock_libraries(context, recipes.nearest)
    lacking = defaultdict(list)
    # The message names the first, and RCCL matters least on one card.
    for library in sorted(used, key=lambda name: (not name.startswith("roc"), name)):
        if verb := _lack(context, recipes, library, target):
            lacking[verb].append(library)
    for verb, libraries in lacking.items():
        known = context.catalog.libraries
        titles = [(known[name].title if name in known else "") or name for name in libraries]
        others = f" The same goes for {', '.join(titles[1:])}." if titles[1:] else ""
        options = f"--gfx {target} --rocm {release.version} --library {libraries[0]}"
        yield context.problem(
            "stock-library",
            "fail" if verb == "lacks" else "unknown",
            used[libraries[0]],
            f"uses {titles[0]}, which {release.name} {verb} for {target}.{others}",
            symptom=release.era.symptom,
            remedy="Audit it together with the libraries that it will use. "
            f"`rocmbuild plan {options}` tells whether one can be rebuilt.",
        )


def _lack(context: Context, recipes: _Recipes, library: str, target: Target) -> str:
    """Return a verb for how surely the release's library lacks the target, or "" if it has it."""
    stocks = [recipe.libraries.get(library, StockLibrary()) for recipe in recipes.nearest]
    stocks = [stock for stock in stocks if not stock.never_launched]
    served = [context.gpus.any_serves(stock.targets, target) for stock in stocks]
    if all(served):
        return ""
    if any(served) or not all(stock.targets for stock in stocks):
        return "is not known to have"
    if recipes.is_exact and not any(stock.inferred for stock in stocks):
        return "lacks"
    return "probably lacks"


def _stock_libraries(context: Context, recipes: list[Rocm]) -> dict[str, str]:
    """Map each library with GPU code that the subject uses but lacks to a file that uses it."""
    loader = context.loader
    brought = {
        _library_of(name)
        for path, linkage in loader.files.items()
        if path not in context.stray
        for name in (linkage.soname or "", *loader.names[path])
    }
    used: dict[str, str] = {}
    for path in context.users_of_rocm:
        if is_optional(path):
            continue
        openers = [rule for rule in rules().opened_at_run_time if matches(path, rule.files)]
        sonames = [*context.rocm_needs(path), *(name for rule in openers for name in rule.opens)]
        pending = list(map(_library_of, sonames))
        while pending:
            if (library := pending.pop(0)) in used or library in brought:
                continue
            used[library] = path
            pending += rules().wrappers.get(library, ())
            for recipe in recipes:
                pending += recipe.libraries[library].needs if library in recipe.libraries else ()
    with_code = {
        name
        for recipe in context.catalog.rocm.values()
        for name, stock in recipe.libraries.items()
        if stock.targets
    }
    return {library: path for library, path in used.items() if library in with_code}


def _library_of(soname: str) -> str:
    found = _LIBRARY.match(soname)
    return found[1].lower() if found else ""
