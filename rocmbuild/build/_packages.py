"""Tell whether the packages that `extend` adds can work, from recipes/packages.yaml."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

import msgspec
from packaging.utils import canonicalize_name

from rocmbuild import _engine, _yaml
from rocmbuild._paths import PAYLOAD
from rocmbuild._yaml import Model
from rocmbuild.audit import Report
from rocmbuild.errors import FailedError, StepFailedError


class _Rule(Model, frozen=True, kw_only=True):
    pattern: str
    remedy: str
    id: str = ""
    message: str = ""


class _Rules(Model, frozen=True, kw_only=True):
    format: Literal[1]
    cuda_only: tuple[str, ...]
    private_files: tuple[str, ...]
    libraries: dict[str, str]
    import_errors: tuple[_Rule, ...]
    install_errors: tuple[_Rule, ...]


class Package(msgspec.Struct, frozen=True):
    """Describes an installed distribution, as payload/image/probe.py found it."""

    folder: str
    name: str
    version: str
    files: frozenset[str] = frozenset()
    import_error: str = ""
    missing_libraries: tuple[str, ...] = ()
    has_cuda_code: bool = False


@dataclass(frozen=True)
class Finding:
    """Says in a line why a package cannot work or, unless ``is_fatal``, may not."""

    name: str
    text: str
    is_fatal: bool = True


def rules() -> _Rules:
    return _yaml.load_table("packages.yaml", _Rules)


def is_cuda_only(name: str) -> bool:
    return any(fnmatchcase(canonicalize_name(name), pattern) for pattern in rules().cuda_only)


def cuda_only_finding(name: str) -> Finding:
    return Finding(name, f"{name}, as it is published, can use only NVIDIA's cards.")


def installed_packages(image_id: str, try_out: Sequence[Package] = ()) -> list[Package]:
    """Return all of the image's packages, or else the details of those to ``try_out``."""
    program = (PAYLOAD / "image" / "probe.py").read_text()
    container = _engine.Container(
        image=image_id,
        entrypoint="/opt/venv/bin/python",
        command=["-I", "-c", program, *(package.folder for package in try_out)],
        network="none",
    )
    done = _engine.run_container(container)
    if done.returncode:
        raise _engine.command_error("run", done.stderr)
    # A package can print as Python starts.
    return msgspec.json.decode(done.stdout.splitlines()[-1], type=list[Package])


def check_package(package: Package, audit: Report, python: str) -> Iterator[Finding]:
    name, error = canonicalize_name(package.name), package.import_error
    has_amd_code = any(file.path in package.files for file in audit.files)
    if is_cuda_only(name) and not has_amd_code and not re.search(r"\+(cpu|rocm)", package.version):
        yield cuda_only_finding(name)
        return
    failures = [p for p in audit.problems if p.severity == "fail" and p.path in package.files]
    if failures:
        problem = min(failures, key=lambda problem: problem.gfx is None)
        yield Finding(name, f"{name} cannot use this GPU: {problem.message}")
        return
    if package.has_cuda_code and not has_amd_code:
        yield Finding(name, f"{name} has GPU code only for NVIDIA's cards.", is_fatal=False)
    rule = next((rule for rule in rules().import_errors if re.search(rule.pattern, error)), None)
    missing = [soname for soname in package.missing_libraries if soname in rules().libraries]
    if missing:
        apt = ",".join(sorted({rules().libraries[soname] for soname in missing}))
        needs = f"{', '.join(missing)}, which the image lacks. Add `--apt {apt}`."
        if any(soname in error for soname in missing):
            yield Finding(name, f"{name} needs {needs}")
            return
        yield Finding(name, f"Parts of {name} need {needs}", is_fatal=False)
    if rule:
        remedy = rule.remedy.format(python=python)
        yield Finding(name, f"{name} {package.version} does not import ({error}). {remedy}")
    elif error:
        text = f"{name} does not import without a GPU, a display or a network ({error})."
        yield Finding(name, text, is_fatal=False)


def unusable_error(findings: Collection[Finding]) -> FailedError:
    name = next(iter(findings)).name
    return FailedError(
        "unusable-package",
        "\n  ".join(["These cannot work in this image:", *(found.text for found in findings)]),
        f"Nothing was tagged. `--keep {name}` installs a package all the same, and `--skip NAME` "
        "leaves out one of your requirements.",
    )


def install_error(output: str, shown: str, python: str) -> StepFailedError | None:
    """Return the error for what pip printed as it failed, if the cause is a known one."""
    for rule in rules().install_errors:
        if found := re.search(rule.pattern, output):
            message = rule.message.format(python=python, **found.groupdict())
            return StepFailedError(rule.id, f"{message}\n{shown}", rule.remedy)
    return None
