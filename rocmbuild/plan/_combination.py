"""Derive the libraries, fixes and obstacles of one (ROCm, framework, Python, targets)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from msgspec import structs

from rocmbuild.catalog import (
    ROCM,
    Block,
    BuildFacts,
    Catalog,
    Fix,
    Framework,
    Note,
    Release,
    Rocm,
    Scope,
    load_catalog,
)
from rocmbuild.plan._targets import Targets

Scoped = TypeVar("Scoped", Block, Note)


def applying(items: Sequence[Scoped], facts: BuildFacts) -> list[Scoped]:
    return [item for item in items if item.when.covers(facts)]


@dataclass(frozen=True)
class Combination:
    """A framework's release, or else the one ``library`` that is built alone."""

    catalog: Catalog
    rocm: Rocm
    targets: Targets
    framework: Framework | None = None
    release: Release | None = None
    python: str = ""
    library: str | None = None
    ref: str = ""

    @cached_property
    def facts(self) -> BuildFacts:
        if self.framework is None or self.release is None:
            return self.library_facts(self.library or "")
        return replace(
            self._platform,
            framework=self.framework.name,
            version=self.release.version,
            python=self.python,
            ref=self.ref,
        )

    @cached_property
    def _platform(self) -> BuildFacts:
        return self.catalog.platform(self.rocm.name, self.targets.names)

    @cached_property
    def components(self) -> tuple[str, ...]:
        """Return those of the framework's components that this build has."""
        if self.framework is None:
            return ()
        scopes = self.framework.component_when
        return tuple(
            name
            for name in self.framework.components
            if name not in scopes or scopes[name].covers(self.facts)
        )

    @cached_property
    def _absent_components(self) -> set[str]:
        return set(self.framework.components if self.framework else ()) - set(self.components)

    @cached_property
    def build_blocks(self) -> list[Block]:
        """Return the blocks of the framework's compile."""
        blocks = applying(self.framework.build, self.facts) if self.framework else []
        return [block for block in blocks if block.component not in self._absent_components]

    def library_facts(self, name: str) -> BuildFacts:
        """Return the facts without framework and Python, so that all frameworks share a library."""
        stock = self.rocm.libraries.get(name)
        version = (stock and stock.version) or self.rocm.version or ""
        return replace(self._platform, version=version)

    def library_blocks(self, name: str) -> list[Block]:
        recipe = self.catalog.libraries.get(name)
        return applying(recipe.build, self.library_facts(name)) if recipe else []

    @cached_property
    def libraries(self) -> tuple[str, ...]:
        """Return the ROCm libraries that the result is built with or loads."""
        if self.framework is None:
            overlays = (name for name, base in self.overlays.items() if base == self.library)
            return tuple(dict.fromkeys((self.library or "", *overlays, *self.compilers)))
        blocks = self.build_blocks + applying(self.framework.runtime, self.facts)
        names = list(dict.fromkeys(name for block in blocks for name in block.libraries))
        for name in names:
            if stock := self.rocm.libraries.get(name):
                names += (needed for needed in stock.needs if needed not in names)
        return tuple(dict.fromkeys((*names, *self.compilers)))

    @cached_property
    def compilers(self) -> tuple[str, ...]:
        """Return the libraries that are part of this ROCm's compiler."""
        recipes = self.catalog.libraries
        return tuple(
            name for name in self.rocm.libraries if name in recipes and recipes[name].compiler
        )

    @cached_property
    def overlays(self) -> dict[str, str]:
        """Map each overlay of this ROCm to the library that it stands in front of."""
        listed = (self.catalog.libraries.get(name) for name in self.rocm.libraries)
        recipes = list(filter(None, listed))
        bases = {recipe.file: recipe.name for recipe in recipes if not recipe.overlay}
        return {
            recipe.name: bases[recipe.file]
            for recipe in recipes
            if recipe.overlay and recipe.file in bases
        }

    @property
    def is_own(self) -> bool:
        """Tell whether the framework is the user's own, for which no other can stand in."""
        return self.framework is not None and self.framework.name not in load_catalog().frameworks

    @cached_property
    def owners(self) -> dict[str, str]:
        """Map each name that a fix can be for to the library or wheel that it is built into."""
        owners = {ROCM: ROCM}
        for library in self.libraries:
            owners[library] = library
            for block in self.library_blocks(library):
                owners |= dict.fromkeys(block.sources, library)
        if self.framework and self.release:
            main = self.framework.components[0]
            owners |= {
                name: main for name in self.release.sources if name not in self._absent_components
            }
            for block in self.build_blocks:
                owners |= dict.fromkeys(block.sources, block.component or main)
            owners |= {name: name for name in self.components}
        return owners

    @cached_property
    def fixes(self) -> dict[str, Fix]:
        """Return the fixes that match. Some may be among the ``unapplied_fixes``."""
        found = {
            name: fix
            for name, fix in self.catalog.fixes.items()
            if self._matches(fix, fix.when, self.facts)
        }
        replaced = {name for fix in found.values() for name in fix.replaces}
        return {name: fix for name, fix in found.items() if name not in replaced}

    @cached_property
    def excepted_fixes(self) -> dict[str, str]:
        """Return the warnings of those that would match but for a name that their author did not
        put in ``except_rocm``."""
        warnings, found = self.catalog.exception_warnings, {}
        for (name, rocm), warning in warnings.items():
            if rocm in self.facts.rocm_names:
                fix = self.catalog.fixes[name]
                written = (other for other in fix.when.except_rocm if (name, other) not in warnings)
                scope = structs.replace(fix.when, except_rocm=tuple(written))
                if self._matches(fix, scope, self.facts):
                    found[name] = warning
        return found

    def _matches(self, fix: Fix, scope: Scope, facts: BuildFacts) -> bool:
        owner = self.owners.get(fix.component)
        if owner is None or (self.framework is None and not fix.changes_build):
            return False
        if scope.version and owner in self.libraries:
            facts = replace(facts, version=self.library_facts(owner).version)
        return scope.covers(facts)

    def _asks_for_rebuild(self, fix: Fix) -> bool:
        is_library = self.owners[fix.component] in self.libraries
        return is_library and fix.changes_build and not fix.only_if_rebuilt

    @cached_property
    def unapplied_fixes(self) -> dict[str, str]:
        """Return the fixes whose library cannot be rebuilt, each with the reason."""
        return {
            name: why
            for name, fix in self.fixes.items()
            if self._asks_for_rebuild(fix)
            and (why := self.why_not_rebuilt(self.owners[fix.component]))
        }

    @cached_property
    def rebuilds(self) -> dict[str, list[str]]:
        """Return the libraries that cannot be used as they are shipped, each with its reasons."""
        reasons: dict[str, list[str]] = {}
        for name in self.libraries:
            stock, recipe = self.rocm.libraries.get(name), self.catalog.libraries.get(name)
            if stock and recipe and recipe.own:
                reasons[name] = ["it is not part of ROCm"]
            if stock is None or not stock.targets or stock.never_launched:
                continue
            if lacking := [
                str(target)
                for target in self.targets.compiled
                if not self.catalog.gpus.any_serves(stock.targets, target)
            ]:
                verb = "probably lacks" if stock.inferred else "lacks"
                reasons[name] = [f"the release's copy {verb} {', '.join(lacking)}"]
        changing: dict[str, list[str]] = {}
        for name, fix in self.fixes.items():
            if self._asks_for_rebuild(fix) and name not in self.unapplied_fixes:
                changing.setdefault(self.owners[fix.component], []).append(name)
            for library in fix.rebuilds:
                if library in self.libraries:
                    reasons.setdefault(library, []).append(f"it was built without the fix {name}")
        for owner, names in changing.items():
            why = f"{len(names)} fixes change it" if names[1:] else f"fix {names[0]} changes it"
            reasons.setdefault(owner, []).append(why)
        return reasons

    def why_not_rebuilt(self, name: str) -> str:
        """Return why the library cannot be rebuilt, or an empty string."""
        stock = self.rocm.libraries.get(name)
        if stock is None:
            return f"ROCm {self.rocm.name} does not have it"
        if stock.not_rebuilt:
            return stock.not_rebuilt
        if name not in self.catalog.libraries:
            return "there is no recipe for it"
        if not stock.source and not any(
            name in block.sources for block in self.library_blocks(name)
        ):
            return "no recipe names its source"
        notes = applying(self.catalog.libraries[name].refusals, self.library_facts(name))
        return " ".join(note.text.rstrip(".") for note in notes)

    @cached_property
    def obstacles(self) -> tuple[str, ...]:
        """Return why this cannot work, or computes wrongly; empty where it is sound."""
        return tuple(dict.fromkeys(self._obstacles()))

    @cached_property
    def wrong_results(self) -> tuple[str, ...]:
        """Return what it is known to compute wrongly, even with its fixes."""
        return tuple(dict.fromkeys(self._wrong_results()))

    def _wrong_results(self) -> Iterator[str]:
        for recipe in filter(None, (self.rocm, self.framework)):
            yield from (note.text for note in applying(recipe.wrong_results, self.facts))
        for name in self.libraries:
            if (library := self.catalog.libraries.get(name)) and library.wrong_results:
                notes = applying(library.wrong_results, self.library_facts(name))
                yield from (note.text for note in notes)
        yield from (fix.wrong_result for fix in self.fixes.values() if fix.wrong_result)

    def _obstacles(self) -> Iterator[str]:
        rocm = self.rocm
        refusals = applying(rocm.refusals, self.facts)
        yield from (note.text for note in refusals)
        unknown = [name for name in self.targets.names if name not in rocm.targets]
        if unknown and not any(note.when.gfx for note in refusals):
            yield f"ROCm {rocm.name} cannot compile for or run on {', '.join(unknown)}."
        if self.framework and self.release:
            title = f"{self.framework.title or self.framework.name} {self.release.version}"
            yield from (note.text for note in applying(self.framework.refusals, self.facts))
            if rocm.name not in self.release.rocm:
                yield f"{title} goes with ROCm {', '.join(self.release.rocm)}, not {rocm.name}."
            if self.python not in self.release.python:
                yield f"{title} takes Python {', '.join(self.release.python)}, not {self.python}."
            if missing := [name for name in self.libraries if name not in rocm.libraries]:
                yield f"{title} needs {', '.join(missing)}, which ROCm {rocm.name} lacks."
        elif self.library and (why := self.why_not_rebuilt(self.library)):
            yield f"{self.library} cannot be built on ROCm {rocm.name}: {why}."
        for name, reasons in self.rebuilds.items() if self.framework and not unknown else ():
            if why := self.why_not_rebuilt(name):
                yield f"{name} needs a rebuild ({'; '.join(reasons)}), but {why}."
        if self.wrong_results:
            yield f"This stack is known to give wrong results. {' '.join(self.wrong_results)}"

    @cached_property
    def doubts(self) -> int:
        """Return how much of this rests on inference, or on fixes that may not be enough."""
        doubtful = sum(
            bool(fix.doubt or fix.incomplete) or name in self.unapplied_fixes
            for name, fix in self.fixes.items()
        )
        return doubtful + bool(self.release and self.release.inferred)

    def flags(self, cards: str) -> str:
        """Return the selectors that name this combination."""
        what = f"--library {self.library}"
        if self.framework and self.release:
            what = (
                f"--framework {self.framework.name}=={self.release.version} --python {self.python}"
            )
        return f"--rocm {self.rocm.name} --gfx {cards} {what}"
