"""Make a user's own image, on top of one that rocmbuild made."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from packaging.utils import canonicalize_name

from rocmbuild import _engine, _labels
from rocmbuild._leaks import require_no_secret
from rocmbuild._network import Mirrors, mirror_addresses
from rocmbuild._outputs import Entry, write_entries
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
from rocmbuild.audit import Report, audit_built_image, excuse, format_verdict
from rocmbuild.build import _bridge, _packages, _scratch
from rocmbuild.build._packages import Finding
from rocmbuild.build._steps import run_steps
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.container import emulation_failed_error, image_results
from rocmbuild.errors import FailedError, InputError
from rocmbuild.plan import templates
from rocmbuild.records import unresolved_failures

if TYPE_CHECKING:
    from rocmbuild.build._requirements import Requirements

_CONSTRAINTS = "/opt/rocmbuild/constraints.txt"
_TAG = re.compile(
    r"([a-z0-9.-]+:\d+/)?[a-z0-9]+((\.|__?|-+|/)[a-z0-9]+)*(:\w[\w.-]{0,127})?", re.ASCII
)
_APT_PACKAGE = re.compile(r"[a-z0-9][A-Za-z0-9.+=:~-]*[A-Za-z0-9+]")
_DEV_PACKAGES = ("build-essential", "git", "pkg-config", "python3-dev")


@dataclass(frozen=True, kw_only=True)
class ExtendOptions:
    """Holds the flags of ``rocmbuild extend``."""

    pip: Sequence[str] = ()
    requirements: Sequence[str | Path] = ()
    project: str | Path | None = None
    skip: Sequence[str] = ()
    keep: Sequence[str] = ()
    apt: Sequence[str] = ()
    dev: bool = False
    network: str | None = None
    mirrors: Sequence[str] = ()


class ExtendResult(msgspec.Struct, frozen=True, kw_only=True):
    """Describes the image. ``left_out`` are the requirements that the GPU build stands in for."""

    schema: int = 1
    image: str
    image_id: str
    image_size: int
    base: str
    left_out: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    audit: Report


def extend(
    image: str,
    tag: str,
    options: ExtendOptions,
    reporter: Reporter | None = None,
    catalog: Catalog | None = None,
) -> ExtendResult:
    """Build the image, and give it the ``tag`` unless a check of it fails."""
    reporter, catalog = reporter or Reporter(), catalog or load_catalog()
    engine, mirrors = _engine.info(), Mirrors(options.mirrors)
    _engine.require_buildkit()
    base = _base(image, tag)
    requirements = _read_requirements(base, options, catalog, reporter)
    secrets, entries = requirements.secrets, requirements.entries()
    rocm = base.labels[_labels.ROCM]
    libraries = catalog.rocm[rocm].libraries.values() if rocm in catalog.rocm else ()
    held = {name for library in libraries for name in library.packages if "{" not in name}
    template = templates().get_template("extend.j2")
    dockerfile = template.render(
        apt=_apt_packages(base, options, requirements, catalog),
        held=sorted(held),
        pip=_pip_steps(entries, uses_cache=not secrets.search_patterns()),
        path=base.env["PATH"],
        labels={_labels.EXTENDS: image, _labels.EXTENDS_ID: base.id},
    )
    with secrets.redacting_errors(), _scratch.scratch_folder(engine) as scratch:
        write_entries(scratch / "context", entries | {"Dockerfile": Entry(dockerfile.encode())})
        start, result = (_scratch.image_name(scratch, stage) for stage in ("base", "extended"))
        _engine.tag(base.id, start)
        build = _engine.Build(
            folder=scratch,
            context="context",
            arguments={"BASE_IMAGE": start},
            tag=result,
            network=options.network or _bridge.choose_network(mirrors, reporter, start),
        )
        explain = partial(_packages.install_error, python=base.labels[_labels.PYTHON])
        run_steps(build, mirrors, requirements.settings(), secrets, reporter, explain)
        made = _engine.inspect_image(result)
        assert made is not None
        require_no_secret(requirements.sure_secrets, reporter, made.id)
        report, warnings = _check(base, made, tag, _names(options.keep), catalog, reporter)
        _engine.tag(made.id, tag)
    for warning in warnings:
        reporter.note(f"warning: {warning}")
    return ExtendResult(
        image=tag,
        image_id=made.id,
        image_size=made.size,
        base=image,
        left_out=tuple(requirements.left_out),
        warnings=tuple(warnings),
        audit=msgspec.structs.replace(report, subject=tag),
    )


def _base(image: str, tag: str) -> _engine.Image:
    if len(tag) > 255 or not _TAG.fullmatch(tag) or re.match(r"(docker\.io/)?rocmbuild/", tag):
        raise InputError(
            "bad-image-name",
            f"--tag cannot be {tag!r}.",
            "Write it in small letters, like my-app or my-app:1, and not under rocmbuild/.",
        )
    base = _engine.inspect_image(image)
    if base is None:
        raise InputError("no-image", f"There is no image {image} here.", "Build or pull it first.")
    if not {_labels.ROCM, _labels.GFX, _labels.FRAMEWORK, _labels.PYTHON} <= base.labels.keys():
        raise InputError(
            "foreign-image", f"{image} was not made by rocmbuild.", "Extend it with a Dockerfile."
        )
    if failures := unresolved_failures(image_results(base)):
        raise emulation_failed_error(image, base.id, failures[0], "Nothing is built on top of it.")
    return base


def _words(typed: Iterable[str]) -> list[str]:
    return [word for text in typed for word in text.replace(",", " ").split()]


def _names(typed: Iterable[str]) -> set[str]:
    return set(map(canonicalize_name, _words(typed)))


def _read_requirements(
    base: _engine.Image, options: ExtendOptions, catalog: Catalog, reporter: Reporter
) -> "Requirements":
    """Read them, and refuse what cannot work before gigabytes are downloaded."""
    # pip takes long to import, and no other command needs it.
    from rocmbuild.build._requirements import Requirements

    protected, unbuilt = _protected(base, catalog)
    python, addresses = base.labels[_labels.PYTHON], mirror_addresses(options.mirrors)
    requirements = Requirements(protected, python, _names(options.skip), addresses)
    if options.project is not None:
        requirements.add_project(user_path(options.project))
    for path in options.requirements:
        requirements.add_file(user_path(path))
    requirements.add_lines(options.pip)
    for line in requirements.left_out:
        reporter.note(f"Left out, since the GPU build stands in its place: {line}")
    for name, version in requirements.local_releases().items():
        reporter.note(f"--find-links has {name} {version}, so no newer one is taken from an index.")
    for wanted in requirements.wanted:
        if wanted.name in unbuilt:
            raise FailedError(
                "unusable-package",
                f"This image has no {wanted.name}, and the published one would not load in it.",
                f"Leave it out with `--skip {wanted.name}`, or take a build that has it.",
            )
    published = {wanted.name for wanted in requirements.wanted if not wanted.url}
    cuda_only = sorted(filter(_packages.is_cuda_only, published - _names(options.keep)))
    if cuda_only and not requirements.has_own_index:
        raise _packages.unusable_error(list(map(_packages.cuda_only_finding, cuda_only)))
    return requirements


def _protected(image: _engine.Image, catalog: Catalog) -> tuple[set[str], set[str]]:
    """Return the names that the GPU build stands in for, and the components that it lacks."""
    cat = _engine.Container(
        image=image.id, entrypoint="cat", command=[_CONSTRAINTS], network="none"
    )
    lines = (line.partition("==") for line in _engine.run_container(cat).stdout.splitlines())
    pins = {name: version for name, _, version in lines}
    protected = {name for name, version in pins.items() if "+" in version}
    recipe = catalog.frameworks.get(image.labels[_labels.FRAMEWORK])
    if recipe is None:
        return protected, set()
    protected |= {*recipe.components, *recipe.aliases, *recipe.provides} & pins.keys()
    rivals = {name for name in recipe.rivals if pins.get(name, "0+").startswith("0+")}
    unbuilt = rivals & set(recipe.components)
    return (protected | rivals) - unbuilt, unbuilt


def _apt_packages(
    base: _engine.Image, options: ExtendOptions, requirements: "Requirements", catalog: Catalog
) -> list[str]:
    names = _words(options.apt)
    # To apt, a name that ends in a dash is one to remove.
    if wrong := next((name for name in names if not _APT_PACKAGE.fullmatch(name)), None):
        raise InputError("usage", f"--apt cannot be {wrong!r}.", "Give a package's name.")
    if any(wanted.url.startswith("git+") for wanted in requirements.wanted):
        names.append("git")
    if options.dev:
        names += _DEV_PACKAGES
        recipe = catalog.frameworks.get(base.labels[_labels.FRAMEWORK])
        version, rocm = base.labels.get(_labels.FRAMEWORK_VERSION), base.labels[_labels.ROCM]
        for release in recipe.releases if recipe else ():
            if recipe and release.version == version and rocm in release.rocm:
                names += (recipe.values | release.values).get("dev_packages", "").split()
    return list(dict.fromkeys(names))


def _pip_steps(entries: dict[str, Entry], uses_cache: bool) -> dict[str, list[str]]:
    """Return the arguments of each `pip install`, by its title."""
    common = [] if uses_cache else ["--no-cache-dir"]
    if "given/constraints.txt" in entries:
        common += ["--constraint=/given/constraints.txt"]
    steps = {}
    if "given/requirements.txt" in entries:
        steps["Install the requirements"] = [*common, "--requirement=/given/requirements.txt"]
    if "given/project.txt" in entries:
        steps["Install the project"] = [*common, "--no-deps", "--requirement=/given/project.txt"]
    return steps


def _check(
    base: _engine.Image,
    made: _engine.Image,
    tag: str,
    kept: set[str],
    catalog: Catalog,
    reporter: Reporter,
) -> tuple[Report, list[str]]:
    """Audit the image and try its new packages. Return the report and the warnings, or raise."""
    reporter.step("Audit")
    gfx = base.labels[_labels.GFX].split(",")
    report = audit_built_image(made.id, gfx, base.labels[_labels.ROCM], catalog)
    reporter.step("Import the new packages")
    before = _packages.installed_packages(base.id)
    added = [package for package in _packages.installed_packages(made.id) if package not in before]
    findings: list[Finding] = []
    for package in _packages.installed_packages(made.id, added) if added else ():
        findings += _packages.check_package(package, report, base.labels[_labels.PYTHON])
        if canonicalize_name(package.name) in kept:
            own = [problem for problem in report.problems if problem.path in package.files]
            report = excuse(report, own, "Its package was kept on request.")
    if fatal := [found for found in findings if found.is_fatal and found.name not in kept]:
        raise _packages.unusable_error(fatal)
    if report.verdict == "fail" and _labels.EXTENDS in base.labels:
        earlier = audit_built_image(base.id, gfx, base.labels[_labels.ROCM], catalog).problems
        known = [problem for problem in report.problems if problem in earlier]
        report = excuse(report, known, "The image below has that too.")
    said = format_verdict(report, tag)
    if report.verdict == "fail":
        remedy = "Leave out the package that brings other GPUs' code. Nothing was tagged."
        raise FailedError("audit-failed", said, remedy)
    warnings = [found.text for found in findings]
    return report, warnings if report.verdict == "ok" else [*warnings, said]
