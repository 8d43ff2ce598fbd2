"""A user's own image, on top of one that rocmbuild made."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from rocmbuild import _engine, _labels
from rocmbuild._network import Mirrors, mirror_addresses
from rocmbuild._outputs import Entry, write_entries
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.audit import Report, audit_built_image, format_problems
from rocmbuild.build import _bridge, _scratch
from rocmbuild.build._requirements import Requirements
from rocmbuild.build._steps import run_steps
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.container import emulation_failed_error, image_results
from rocmbuild.errors import FailedError, InputError
from rocmbuild.plan import templates
from rocmbuild.records import unresolved_failures

_CONSTRAINTS = "/opt/rocmbuild/constraints.txt"
_TAG = re.compile(r"[a-z0-9][a-z0-9._/:-]*[a-z0-9](:\w[\w.-]{0,127})?|[a-z0-9]", re.ASCII)
_APT_PACKAGE = re.compile(r"[a-z0-9][A-Za-z0-9.+=:~-]*[A-Za-z0-9+]")


@dataclass(frozen=True, kw_only=True)
class ExtendOptions:
    """The fields are the flags of ``rocmbuild extend``."""

    pip: Sequence[str] = ()
    requirements: Sequence[str | Path] = ()
    apt: Sequence[str] = ()
    dev: bool = False
    network: str | None = None
    mirrors: Sequence[str] = ()


class ExtendResult(msgspec.Struct, frozen=True, kw_only=True):
    """``left_out`` are the requirements that the GPU build stands in for."""

    schema: int = 1
    image: str
    image_id: str
    image_size: int
    base: str
    left_out: tuple[str, ...]
    audit: Report


def extend(
    image: str,
    tag: str,
    additions: ExtendOptions,
    reporter: Reporter | None = None,
    catalog: Catalog | None = None,
) -> ExtendResult:
    """The result gets the ``tag`` only if its audit does not fail."""
    reporter, catalog = reporter or Reporter(), catalog or load_catalog()
    engine, mirrors = _engine.info(), Mirrors(additions.mirrors)
    _engine.require_buildkit()
    base = _base(image, tag)
    apt = _apt_packages(additions.apt)
    requirements = Requirements(_protected(base, catalog))
    files = [requirements.add_file(user_path(path)) for path in additions.requirements]
    files += [requirements.add_lines(additions.pip)] if additions.pip else []
    for line in requirements.left_out:
        reporter.note(f"Left out, since the GPU build stands in its place: {line}")
    rocm, gfx = base.labels[_labels.ROCM], base.labels[_labels.GFX].split(",")
    libraries = catalog.rocm[rocm].libraries.values() if rocm in catalog.rocm else ()
    dockerfile = (
        templates()
        .get_template("extend.j2")
        .render(
            apt=apt,
            dev=additions.dev,
            held=sorted({name for one in libraries for name in one.packages if "{" not in name}),
            pip=[f"--requirement={file}" for file in files],
            path=base.env["PATH"],
            labels={_labels.EXTENDS: image, _labels.EXTENDS_ID: base.id},
        )
    )
    with _scratch.scratch_folder(engine) as scratch:
        write_entries(scratch / "context", {"Dockerfile": Entry(dockerfile.encode())})
        write_entries(scratch / "context", requirements.entries)
        start, result = (_scratch.image_name(scratch, stage) for stage in ("base", "extended"))
        _engine.tag(base.id, start)
        build = _engine.Build(
            folder=scratch,
            context="context",
            arguments={"BASE_IMAGE": start},
            tag=result,
            network=additions.network or _bridge.choose_network(mirrors, reporter, start),
        )
        run_steps(build, mirrors, Secrets(mirror_addresses(additions.mirrors)), reporter)
        made = _engine.inspect_image(result)
        assert made is not None
        reporter.step("Audit")
        report = audit_built_image(made.id, gfx, rocm, catalog)
        said = "\n".join([f"The audit of {tag} says {report.verdict}:", *format_problems(report)])
        if report.verdict == "fail":
            remedy = "Leave out the package that brings other GPUs' code. Nothing was tagged."
            raise FailedError("audit-failed", said, remedy)
        if report.verdict != "ok":
            reporter.note(f"warning: {said}")
        _engine.tag(made.id, tag)
    return ExtendResult(
        image=tag,
        image_id=made.id,
        image_size=made.size,
        base=image,
        left_out=tuple(requirements.left_out),
        audit=msgspec.structs.replace(report, subject=tag),
    )


def _base(image: str, tag: str) -> _engine.Image:
    if not _TAG.fullmatch(tag) or re.match(r"(docker\.io/)?rocmbuild/", tag):
        raise InputError(
            "bad-image-name",
            f"--tag cannot be {tag!r}.",
            "Write it in small letters, like my-app or my-app:1, and not under rocmbuild/.",
        )
    base = _engine.inspect_image(image)
    if base is None:
        raise InputError("no-image", f"There is no image {image} here.", "Build or pull it first.")
    if not {_labels.ROCM, _labels.GFX, _labels.FRAMEWORK} <= base.labels.keys():
        raise InputError(
            "foreign-image", f"{image} was not made by rocmbuild.", "Extend it with a Dockerfile."
        )
    if failures := unresolved_failures(image_results(base)):
        raise emulation_failed_error(image, base.id, failures[0], "Nothing is built on top of it.")
    return base


def _apt_packages(typed: Sequence[str]) -> list[str]:
    """To apt, a name that ends in a dash is one to remove."""
    names = [name for words in typed for name in words.replace(",", " ").split()]
    if wrong := next((name for name in names if not _APT_PACKAGE.fullmatch(name)), None):
        raise InputError("usage", f"--apt cannot be {wrong!r}.", "Give a package's name.")
    return names


def _protected(image: _engine.Image, catalog: Catalog) -> list[str]:
    """Of the image's constraints, those that are not plain pins of other packages."""
    cat = _engine.Container(
        image=image.id, entrypoint="cat", command=[_CONSTRAINTS], network="none"
    )
    recipe = catalog.frameworks.get(image.labels[_labels.FRAMEWORK])
    own = (*recipe.components, *recipe.aliases, *recipe.provides) if recipe else ()
    pins = (line.partition("==") for line in _engine.run_container(cat).stdout.splitlines())
    return [name for name, _, version in pins if "+" in version or name in own]
