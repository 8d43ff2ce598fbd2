"""Turn a chosen combination and the user's options into the spec of a build."""

from collections.abc import Container, Iterable, Sequence

from msgspec import structs

from rocmbuild._text import spelling_hint
from rocmbuild.catalog import ROCM, Block, Buildable, Framework, Recipe, Release, Source, Step
from rocmbuild.errors import InputError
from rocmbuild.plan._combination import Combination, applying
from rocmbuild.plan._expand import Expander
from rocmbuild.plan._payload import smoke_backends
from rocmbuild.plan._rebuilds import choose_rebuilds
from rocmbuild.plan._request import Request
from rocmbuild.plan._sources import Sources
from rocmbuild.plan._spec import (
    OWN_SMOKE,
    Component,
    FixSpec,
    GivenWheel,
    ImageSpec,
    LibrarySpec,
    SourceSpec,
    Spec,
)
from rocmbuild.plan._user_inputs import read_patches, read_sources

# Without it, hipcc would compile for whichever GPU the builder has.
_COMPILE_ENV = {"HCC_AMDGPU_TARGET": "{{gfx}}"}


class Assembly:
    """Makes ``spec``, and keeps the ``rebuilds``, ``fixes`` and ``sources`` that went into it."""

    def __init__(
        self,
        combination: Combination,
        request: Request,
        cpu_level: str | None = None,
        wheels: Sequence[GivenWheel] = (),
    ) -> None:
        self.combination = combination
        self.request = request
        self.cpu_level = cpu_level or combination.catalog.cpu.default
        self._expanders: list[Expander] = []
        self.wheels = tuple(wheels)
        self.files: dict[str, str] = {}
        owners = combination.owners
        self.main = combination.library or ""
        if combination.framework:
            self.main = combination.framework.components[0]
        self.sources = Sources(read_sources(request.sources, owners.keys() - {ROCM}))
        self.patches = read_patches(request.patches, owners, self.main)
        patched = (name for name, _ in self.patches)
        self.rebuilds = choose_rebuilds(combination, request.rebuild, patched, self.sources.given)
        # The overlays whose fixes go into the whole library, since that is rebuilt.
        self._merged = {
            overlay: library
            for overlay, library in combination.overlays.items()
            if library in self.rebuilds
        }
        self._check_user_inputs()
        self.fixes = {
            name: fix
            for name, fix in combination.fixes.items()
            if self.is_compiled(fix.component) or fix.changes_image
        }
        self.spec = self._spec()

    def is_compiled(self, name: str) -> bool:
        owner = self.combination.owners[name]
        owner = self._merged.get(owner, owner)
        if owner == ROCM:
            return bool(self.rebuilds) or not self.wheels
        return owner in self.rebuilds if owner in self.combination.libraries else not self.wheels

    @property
    def unused_args(self) -> list[str]:
        """Return the ``args`` of recipes and fixes that no step takes."""
        return [word for expander in self._expanders for word in expander.unused_args]

    def _check_user_inputs(self) -> None:
        framework = self.combination.framework
        if self.wheels and framework and framework.programs:
            raise InputError(
                "conflicting-options",
                f"With --wheel nothing is compiled, so {framework.name} would lack its programs.",
                "Leave out --wheel.",
            )
        for name in self.sources.given.keys() & self._merged:
            library = self._merged[name]
            raise InputError(
                "conflicting-options",
                f"All of {library} is rebuilt, so the source of {name} is not used.",
                f"Give it as `--source {library}=PATH`.",
            )
        for name in (*self.sources.given, *(name for name, _ in self.patches)):
            if not self.is_compiled(name):
                raise InputError(
                    "conflicting-options",
                    f"With --wheel, {name} is not compiled, so no patch or source can apply to it.",
                    "Leave out one or the other.",
                )

    def _expander(self, version: str, *recipes: Recipe | Release) -> Expander:
        flags = self.combination.catalog.cpu.levels[self.cpu_level].compiler_flags
        self._expanders.append(Expander(self.combination, version, recipes, flags, self.files))
        return self._expanders[-1]

    def _spec(self) -> Spec:
        combination = self.combination
        rocm, facts = combination.rocm, combination.facts
        assert rocm.base is not None
        expand = self._expander(rocm.version or "")
        loaded = combination.libraries if combination.framework else ()
        stock = [rocm.libraries[name] for name in loaded if name in rocm.libraries]
        components, image = self._framework()
        changes = (change for fix in self.fixes.values() for change in fix.changes)
        fixing = Block(steps=tuple(change.rocm_step for change in changes if change.rocm_step))
        return Spec(
            rocm=rocm.name,
            prefix=expand.values["prefix"],
            base=rocm.base,
            repositories=expand.all(rocm.repositories),
            gfx=tuple(map(str, combination.targets.compiled)),
            runtime=expand.stage(
                applying(rocm.runtime, facts),
                [name for library in stock for name in library.packages],
            ),
            sdk=expand.stage(
                applying(rocm.build, facts),
                self._dev_packages(loaded),
                self._settings("build_env", [ROCM]),
            ),
            sdk_fixes=self._file_fixes(ROCM, expand),
            sdk_fix_steps=expand.stage([fixing]),
            compiler_packages=expand.stage(applying(rocm.build, facts)).packages,
            libraries=tuple(map(self._library, self.rebuilds)),
            components=components,
            given_wheels=self.wheels,
            image=image,
            preflight=expand.stage(
                [
                    Block(
                        env=_COMPILE_ENV, steps=(rocm.preflight.program,) if rocm.preflight else ()
                    )
                ],
                env=self._settings("run_env", [ROCM]),
            ),
            files=dict(sorted(self.files.items())),
        )

    def _dev_packages(self, names: Iterable[str]) -> list[str]:
        stock = self.combination.rocm.libraries
        return [package for name in names if name in stock for package in stock[name].dev_packages]

    def _compiler_cache(self, recipe: Buildable) -> list[Block]:
        blocks = self.combination.rocm.compiler_cache if recipe.uses_compiler_cache else ()
        return applying(blocks, self.combination.facts)

    def _library(self, name: str) -> LibrarySpec:
        combination = self.combination
        recipe, stock = combination.catalog.libraries[name], combination.rocm.libraries[name]
        version = combination.library_facts(name).version
        expand = self._expander(version, recipe)
        own = {name: stock.source} if stock.source else {}
        blocks = [*self._compiler_cache(recipe), *combination.library_blocks(name)]
        component = self._component(name, version, blocks, own, expand)
        return LibrarySpec(
            **structs.asdict(component),
            file=recipe.file or "",
            replaces=expand.all(recipe.replaces),
            stock_packages=expand.all(stock.packages),
            is_compiler=bool(recipe.compiler),
            is_overlay=bool(recipe.overlay),
        )

    def _framework(self) -> tuple[tuple[Component, ...], ImageSpec | None]:
        combination = self.combination
        framework, release = combination.framework, combination.release
        if framework is None or release is None:
            return (), None
        expand = self._expander(release.version, framework, release)
        blocks = self._compiler_cache(framework) + combination.build_blocks
        components = tuple(
            self._component(
                name,
                release.version,
                [block for block in blocks if (block.component or self.main) == name],
                {
                    key: source
                    for key, source in release.sources.items()
                    if combination.owners.get(key) == name
                },
                expand,
            )
            for name in (() if self.wheels else combination.components)
        )
        return components, self._image(framework, release, expand)

    def _image(self, framework: Framework, release: Release, expand: Expander) -> ImageSpec:
        combination = self.combination
        title = f"{framework.title or framework.name} {release.version}"
        smoke_test = None
        if own := framework.smoke_test:
            smoke_test = expand.step(Step(name=title, run=own.run, file=own.file), (), OWN_SMOKE)
        elif framework.smoke not in smoke_backends():
            raise InputError(
                "bad-recipe",
                f"{title} names the smoke test {framework.smoke!r}, which does not exist."
                + spelling_hint(framework.smoke or "", smoke_backends()),
                f"Choose from {', '.join(smoke_backends())}, or bring your own with `smoke_test`.",
            )
        changes = [change for fix in self.fixes.values() for change in fix.changes]
        checks = Block(steps=tuple(change.check_step for change in changes if change.check_step))
        fixing = Block(
            steps=tuple(change.runtime_step for change in changes if change.runtime_step)
        )
        return ImageSpec(
            python=combination.python,
            stage=expand.stage(
                [*applying(framework.runtime, combination.facts), checks],
                env=self._settings("run_env", combination.owners),
            ),
            smoke=framework.smoke or "",
            smoke_test=smoke_test,
            provides=framework.provides,
            rivals=framework.rivals,
            slim=expand.all(combination.rocm.slim) if self.request.slim else None,
            kept_targets=tuple(
                map(combination.catalog.gpus.with_generic, combination.targets.compiled)
            ),
            programs=framework.programs,
            command=expand.all(framework.command),
            runtime_fixes=expand.stage([fixing]),
            has_fixed_variables=any(change.run_env for change in changes),
            host_folders=combination.rocm.host_folders,
            gpu_wheel=framework.gpu_wheel,
        )

    def _component(
        self,
        name: str,
        version: str,
        blocks: Sequence[Block],
        own_sources: dict[str, Source],
        expand: Expander,
    ) -> Component:
        origins = {
            key: source for block in blocks for key, source in block.sources.items()
        } | own_sources
        if name not in origins:
            raise InputError(
                "bad-recipe", f"No source is named for {name} {version}.", "Add it to the recipe."
            )
        # Its own source comes first, so that the others can look things up in it.
        order = sorted(origins, key=lambda key: key != name)
        # A compiler serves every target, so all builds share its layers.
        env = {} if name in self.combination.compilers else _COMPILE_ENV
        stage = expand.stage(
            [Block(env=env), *blocks, Block(args=self._args(origins))],
            self._dev_packages(
                needed
                for block in blocks
                for needed in block.libraries
                if name in self.combination.libraries
            ),
            self._settings("build_env", origins),
        )
        sources = tuple(self._source(key, expand.all(origins[key]), expand) for key in order)
        return Component(name=name, version=version, sources=sources, stage=stage)

    def _source(self, name: str, origin: Source, expand: Expander) -> SourceSpec:
        if name == self.main and self.request.ref:
            origin = self.sources.at_ref(name, origin, self.request.ref)
        overlays = [overlay for overlay, library in self._merged.items() if library == name]
        fixes = (fix for part in (*overlays, name) for fix in self._file_fixes(part, expand))
        return self.sources.resolve(name, origin, tuple(fixes))

    def _file_fixes(self, source: str, expand: Expander) -> tuple[FixSpec, ...]:
        known = (
            FixSpec(
                id=name,
                changes=tuple(
                    change if change.diff else expand.all(change)
                    for change in fix.changes
                    if change.touches_files
                ),
                checks=expand.all(fix.checks),
            )
            for name, fix in self.fixes.items()
            if fix.component == source and self.is_compiled(source)
        )
        own = (patch for component, patch in self.patches if component == source)
        return (*(fix for fix in known if fix.changes), *own)

    def _args(self, components: Container[str]) -> tuple[str, ...]:
        """Return the fixes' arguments. They come after the recipe's, and so overrule them."""
        fixes = (fix for fix in self.fixes.values() if fix.component in components)
        return tuple(word for fix in fixes for change in fix.changes for word in change.args)

    def _settings(self, kind: str, components: Iterable[str]) -> dict[str, str]:
        """Return the fixes' variables. Refuse two that disagree, as one would have no effect."""
        wanted = set(components)
        settings: dict[str, tuple[str, str]] = {}
        for name, fix in self.fixes.items():
            for change in fix.changes if fix.component in wanted else ():
                for variable, value in getattr(change, kind).items():
                    earlier, first = settings.setdefault(variable, (value, name))
                    if earlier != value:
                        raise InputError(
                            "conflicting-fixes",
                            f"The fixes {first} and {name} set {variable} differently.",
                            "Narrow the scope of one of them.",
                        )
        return {variable: value for variable, (value, _) in settings.items()}
