"""Say why a plan is what it is, and what its user should know."""

from collections.abc import Iterator

from rocmbuild.catalog import OVERRIDE, Recipe, starts_with
from rocmbuild.plan._assemble import Assembly
from rocmbuild.plan._combination import applying
from rocmbuild.plan._evidence import track_record
from rocmbuild.plan._plan import HostNeeds, Reason
from rocmbuild.plan._selectors import Selectors
from rocmbuild.plan._spec import Spec
from rocmbuild.plan._user_inputs import wheel_identity


def reasons(assembly: Assembly, selectors: Selectors) -> Iterator[Reason]:
    combination = assembly.combination
    rocm, framework, release = combination.rocm, combination.framework, combination.release
    record = track_record(combination)
    why = "as asked"
    if selectors.rocm is None:
        why = (
            "the newest release that serves the card with the fewest doubtful fixes "
            f"and inferred pairings ({combination.doubts or 'none'})"
        )
        if record:
            why = f"no other has a better record: this stack {record.description}"
    yield Reason("rocm", rocm.name, why)
    for target in combination.targets.compiled:
        cards = [
            card
            for card, sibling in combination.targets.siblings.items()
            if sibling.name == target.name
        ]
        why = (
            f"{', '.join(cards)} runs this code safely with {OVERRIDE}={target.override}; "
            "--native builds for the card itself"
        )
        yield Reason("gfx", str(target), why if cards else "the card's own target")
    if framework and release and rocm.base:
        why = f"the first by priority of those with the best record (it {record.description})"
        if selectors.framework:
            why = "as asked"
        if selectors.version is None:
            why += f"; the best release for ROCm {rocm.name}"
        yield Reason("framework", f"{framework.name} {release.version}", why)
        own = combination.python == rocm.base.python
        why = "as asked; " if selectors.python else "" if own else "the newest that it takes; "
        origin = f"the one that {rocm.base.image} has" if own else "from conda-forge"
        yield Reason("python", combination.python, why + origin)
    for name, fix in assembly.fixes.items():
        yield Reason("fix", name, f"{fix.title} ({fix.component}; for {fix.when})")
    for component, patch in assembly.patches:
        yield Reason("fix", patch.id, f"your own patch to {component}")
    for name, causes in assembly.rebuilds.items():
        yield Reason("rebuild", name, "; ".join(causes))
    is_compiled = not assembly.wheels
    if framework and release and is_compiled and not (framework.cpu_hours or release.measured):
        why = "its compile is not in the CPU-hours, as its recipe has no `cpu_hours`"
        yield Reason("cost", framework.name, why)


def warnings(assembly: Assembly) -> Iterator[str]:
    combination = assembly.combination
    catalog, release = combination.catalog, combination.release
    yield from (f"Unsupported, and tried anyway: {obstacle}" for obstacle in combination.obstacles)
    recipes: list[Recipe] = (
        [combination.rocm, combination.framework] if combination.framework else []
    )
    for recipe in recipes:
        yield from (note.text for note in applying(recipe.warnings, combination.facts))
    for name in assembly.rebuilds:
        notes = catalog.libraries[name].warnings if name in catalog.libraries else ()
        yield from (note.text for note in applying(notes, combination.library_facts(name)))
    if release and release.inferred:
        yield f"This pairing is only inferred: {release.inferred}"
    for name, fix in assembly.fixes.items():
        if fix.warning:
            yield fix.warning
        if fix.incomplete:
            yield f"The fix {name} is not complete: {fix.incomplete}"
        if fix.doubt:
            yield f"The fix {name} is in doubt: {fix.doubt}"
    yield from _about_unapplied(assembly)
    yield from catalog.warnings
    for card, sibling in combination.targets.siblings.items():
        if note := catalog.gpus.gpus[card].runs_as_note:
            yield f"{card} as {sibling}: {note}"
        if len(combination.targets.names) > 1:
            yield (
                f"{card} needs {OVERRIDE}={sibling.override}, which affects every GPU in a "
                "process: set it only where the other targets' cards are hidden."
            )
    if combination.ref:
        yield (
            f"Revision {combination.ref} is built with the fixes and pins of version "
            f"{combination.facts.version}, which may not fit it."
        )
    yield from _about_given_wheels(assembly) if assembly.wheels else _about_prebuilt(assembly)


def host_needs(spec: Spec) -> HostNeeds | None:
    """Return what must be installed where the wheels are used without the image."""
    if spec.image is None:
        return None
    installer = None if spec.image.python == spec.base.python else spec.base.installer_python
    venv = f"{installer or 'python3'}-venv"
    return HostNeeds(
        system=spec.base.image,
        repositories=tuple(repository.url for repository in spec.repositories),
        packages=tuple(sorted({venv, *spec.runtime.packages, *spec.image.stage.packages})),
        requirements=spec.image.stage.requirements,
        fixes_in_wheels=spec.has_fixes_in_wheels,
        installer_python=installer,
    )


def install_notes(assembly: Assembly) -> Iterator[str]:
    """Yield what the image takes care of, for those who install the wheels without it."""
    combination, spec = assembly.combination, assembly.spec
    if not (combination.framework and spec.image):
        return
    steps = (*spec.sdk_fix_steps.steps, *spec.image.runtime_fixes.steps)
    for step in () if spec.has_fixes_in_wheels else steps:
        yield f"Only the image has this change to ROCm's own files: {step.name}"
    notes = (*combination.rocm.install_notes, *combination.framework.install_notes)
    yield from (note.text for note in applying(notes, combination.facts))


def _about_unapplied(assembly: Assembly) -> Iterator[str]:
    """Yield what matches the build or was asked for, and yet does not take effect."""
    combination = assembly.combination
    for name, why in combination.unapplied_fixes.items():
        fix = combination.fixes[name]
        yield (
            f"The fix {name} ({fix.title}) matches but is not applied: "
            f"{combination.owners[fix.component]} cannot be rebuilt, as {why}."
        )
    for name, warning in combination.excepted_fixes.items():
        fix = combination.catalog.fixes[name]
        if not fix.only_if_rebuilt or assembly.is_compiled(fix.component):
            yield warning
    for name, fix in combination.catalog.fixes.items():
        is_absent = fix.when.framework and fix.component not in combination.owners
        if is_absent and fix.when.covers(combination.facts):
            yield f"The fix {name} matches but is not applied: this build has no {fix.component}."
    if not_compiled := [
        name
        for name, fix in combination.fixes.items()
        if fix.changes_build
        and combination.owners[fix.component] not in combination.libraries
        and not assembly.is_compiled(fix.component)
    ]:
        yield f"A given wheel is not compiled, so it lacks these fixes: {', '.join(not_compiled)}."
    if assembly.unused_args:
        words = " ".join(assembly.unused_args)
        yield f"These args have no effect, as no step of their stage has {{{{args}}}}: {words}"
    for name in assembly.sources.without_series:
        yield f"--source replaces {name}, so the recipe's patch series for it is not applied."


def _about_prebuilt(assembly: Assembly) -> Iterator[str]:
    combination = assembly.combination
    wheel = combination.release.prebuilt if combination.release else None
    changed = {*assembly.sources.given, *(component for component, _ in assembly.patches)}
    if wheel is None or combination.ref or assembly.main in changed:
        return
    fits_python = not wheel.python or combination.python in wheel.python
    if fits_python and set(combination.targets.names) <= set(wheel.targets):
        rebuilt = ", ".join(assembly.rebuilds)
        time = f"after the rebuild of {rebuilt}" if rebuilt else "in minutes"
        yield (
            f"{wheel.requirement} already holds this card's code: with `--wheel "
            f"{wheel.requirement}` the image is built around it {time}. That wheel may need "
            "a CPU with AVX."
        )


def _about_given_wheels(assembly: Assembly) -> Iterator[str]:
    release, first = assembly.combination.release, assembly.wheels[0]
    if assembly.request.cpu_level is not None:
        yield "--cpu-level does not change a given wheel: it needs the CPU that it was built for."
    if release is None:
        return
    if not starts_with(wheel_identity(first)[1].base_version, release.version):
        yield (
            f"{first.name} is not version {release.version}, which goes with ROCm "
            f"{assembly.combination.rocm.name} and gives the image its name and its pins."
        )
    if release.prebuilt and first.name == release.prebuilt.requirement:
        names = assembly.combination.targets.names
        if lacking := [name for name in names if name not in release.prebuilt.targets]:
            yield (
                f"{first.name} is not known to serve {', '.join(lacking)}, so expect the audit to "
                "refuse it. Without --wheel it is compiled for the card."
            )
