"""Reads --rocm, --framework and --python as people type them."""

import re
from dataclasses import dataclass

from rocmbuild._text import spelling_hint
from rocmbuild.catalog import Catalog, Framework, Release, Rocm, starts_with
from rocmbuild.errors import InputError
from rocmbuild.plan._request import Request

_VERSION = r"\d{1,4}(?:\.\d{1,4}){0,3}"


@dataclass(frozen=True)
class Selectors:
    """Each part is None where it was left open."""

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
        name = find_framework(catalog, typed)
        if rest:
            version = _read(rf"v?({_VERSION})", rest[0], "--framework's version", f"{name}==2.2")
    return Selectors(rocm, name, version, python)


def find_framework(catalog: Catalog, typed: str) -> str:
    names = {alias: one.name for one in catalog.frameworks.values() for alias in one.aliases}
    names |= {name: name for name in catalog.frameworks}
    if (found := names.get(typed.lower().replace("_", "-"))) is None:
        raise InputError(
            "unknown-framework",
            f"There is no recipe for the framework {typed!r}.{spelling_hint(typed, names)}",
            f"Choose from: {', '.join(catalog.frameworks)}.",
        )
    return found


def _read(pattern: str, text: str, what: str, example: str) -> str:
    if found := re.fullmatch(pattern, text.strip().lower(), re.ASCII):
        return found[1]
    raise InputError("bad-version", f"{what} cannot be {text!r}.", f"Write it like {example}.")
