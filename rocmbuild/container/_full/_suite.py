"""Finds the cases of an image's framework, and what of check.yaml applies to it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from rocmbuild import _engine, _labels
from rocmbuild._files import sha256_of
from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import (
    BuildFacts,
    CaseFile,
    Catalog,
    CheckFile,
    Framework,
    Release,
    Source,
    Target,
    case_files,
    load_check_file,
    suite_files,
)
from rocmbuild.container._selection import image_targets
from rocmbuild.errors import InputError
from rocmbuild.plan import Plan

RUNNER = PAYLOAD / "full"


@dataclass(frozen=True)
class Suite:
    """Holds a framework's folder of cases, and the build that they are to check."""

    facts: BuildFacts
    folder: Path
    check: CheckFile
    releases: tuple[Release, ...]

    def files(self) -> dict[str, CaseFile]:
        """Return the files of cases that are for this build."""
        names = case_files(self.folder, self.check)
        files = {name: self.check.files.get(name, CaseFile()) for name in names}
        return {name: file for name, file in files.items() if file.when.covers(self.facts)}

    def source(self, name: str) -> Source | None:
        """Return the source of this build's release, if it is one with a checksum."""
        for release in self.releases:
            if release.version == self.facts.version and self.facts.rocm in release.rocm:
                source = release.sources.get(name)
                return source if source and source.sha256 else None
        return None


def _suite(facts: BuildFacts, catalog: Catalog) -> Suite | None:
    recipe = catalog.frameworks.get(facts.framework)
    if recipe is None or recipe.full_check is None:
        return None
    folder = Path(recipe.full_check)
    check = load_check_file(folder)
    return Suite(facts, folder, check, recipe.releases) if check.when.covers(facts) else None


def suite_for(image: _engine.Image, catalog: Catalog) -> Suite:
    facts = replace(
        _platform(image.labels.get(_labels.ROCM, ""), image_targets(image), catalog),
        framework=image.labels[_labels.FRAMEWORK],
        version=image.labels.get(_labels.FRAMEWORK_VERSION, ""),
        python=image.labels.get(_labels.PYTHON, ""),
    )
    if (suite := _suite(facts, catalog)) is None:
        raise InputError(
            "no-full-check",
            f"There are no cases of a full check for {facts.framework} {facts.version} "
            f"on ROCm {facts.rocm}.",
            "Leave out --full, or give --recipes a folder whose recipe has `full_check`.",
        )
    return suite


def has_full_check(plan: Plan, catalog: Catalog) -> bool:
    if plan.framework is None:
        return False
    facts = replace(
        _platform(plan.rocm, plan.gfx, catalog),
        framework=plan.framework.name,
        version=plan.framework.version,
        python=plan.python or "",
    )
    return _suite(facts, catalog) is not None


def _platform(rocm: str, target_ids: Iterable[str], catalog: Catalog) -> BuildFacts:
    targets = tuple(Target.from_id(target).name for target in target_ids)
    # A pulled image may be of a ROCm recipe that is not here.
    return catalog.platform(rocm, targets) if rocm in catalog.rocm else BuildFacts(rocm, targets)


def cases_version(recipe: Framework) -> str | None:
    """Return what tells the framework's cases from any others, if it has some."""
    if recipe.full_check is None:
        return None
    folder = Path(recipe.full_check)
    return version_of(suite_files(folder, load_check_file(folder)))


def version_of(files: dict[Path, Path]) -> str:
    runner = {path.relative_to(PAYLOAD): path for path in sorted(RUNNER.glob("*.py"))}
    digest = hashlib.sha256()
    for name, path in (*runner.items(), *files.items()):
        digest.update(f"{name}\0{sha256_of(path)}".encode())
    return digest.hexdigest()[:12]
