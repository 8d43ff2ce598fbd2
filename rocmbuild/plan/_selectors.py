"""Read --rocm, --framework and --python as people type them."""

import re
import shlex
from dataclasses import dataclass

from rocmbuild._text import spelling_hint
from rocmbuild.catalog import (
    Application,
    Catalog,
    Framework,
    Release,
    Rocm,
    shipped_applications,
    starts_with,
)
from rocmbuild.errors import InputError
from rocmbuild.plan._request import Request

_VERSION = r"\d{1,4}(?:\.\d{1,4}){0,3}"


@dataclass(frozen=True)
class Selectors:
    """What the request names. Each part is None where it was left open."""

    rocm: str | None = None
    framework: str | None = None
    version: str | None = None
    python: str | None = None

    def fits_rocm(self, rocm: Rocm) -> bool:
        if self.rocm in (None, rocm.name):
            return True
        assert self.rocm is not None
        number, _, suffix = self.rocm.partition("-")
        return (
            re.fullmatch(_VERSION, number) is not None
            and starts_with(rocm.version or "", number)
            and suffix in ("", rocm.name.partition("-")[2])
        )

    def fits_framework(self, framework: Framework) -> bool:
        return self.framework in (None, framework.name)

    def fits_release(self, release: Release) -> bool:
        return self.version is None or starts_with(release.version, self.version)

    def fits_python(self, python: str) -> bool:
        return self.python is None or starts_with(python, self.python)


def read_selectors(catalog: Catalog, request: Request) -> Selectors:
    rocm = python = name = version = None
    if request.rocm is not None:
        rocm = request.rocm.strip().lower()
        if rocm not in catalog.rocm:
            rocm = _read(rf"(?:rocm[ -]?|v)?({_VERSION}(?:-[a-z0-9.-]+)?)", rocm, "--rocm", "5.7")
    if request.python is not None:
        python = _read(rf"(?:python ?|py)?({_VERSION})", request.python, "--python", "3.11")
        python = ".".join(python.split(".")[:2])
    if request.framework is not None:
        typed, *rest = re.split(r" *(?:==?|@|:| (?=\d)) *", request.framework.strip(), maxsplit=1)
        name = find_framework(catalog, typed, request.gfx)
        if rest:
            version = _read(rf"v?({_VERSION})", rest[0], "--framework's version", f"{name}==2.2")
    return Selectors(rocm, name, version, python)


def find_framework(catalog: Catalog, typed: str, gfx: str | None = None) -> str:
    names = {
        alias: framework.name
        for framework in catalog.frameworks.values()
        for alias in framework.aliases
    }
    names |= {name: name for name in catalog.frameworks}
    word = typed.lower().replace("_", "-")
    if word in names:
        return names[word]
    table = shipped_applications()
    if key := table.find(word):
        raise _build_on_instead(key, table.applications[key], gfx)
    hint = spelling_hint(typed, [*names, *table.applications])
    raise InputError(
        "unknown-framework",
        f"There is no recipe for the framework {typed!r}.{hint}",
        f"Choose from: {', '.join(catalog.frameworks)}.",
    )


def _build_on_instead(name: str, application: Application, gfx: str | None) -> InputError:
    stack = Request(gfx=gfx, framework=application.framework).arguments()
    commands = [["build", *stack]]
    if additions := application.additions():
        commands.append(["extend", *stack, "--tag", name, *additions])
    lines = [shlex.join(["rocmbuild", *words]) for words in commands]
    return InputError(
        "unknown-framework",
        f"{application.title} is an application. The framework to build for it is "
        f"{application.framework}. {application.note}".rstrip(),
        "\n  ".join(["Run:", *lines]) + f"\n{application.page} has the further steps.",
    )


def _read(pattern: str, text: str, what: str, example: str) -> str:
    if found := re.fullmatch(pattern, text.strip().lower(), re.ASCII):
        return found[1]
    raise InputError("bad-version", f"{what} cannot be {text!r}.", f"Write it like {example}.")
