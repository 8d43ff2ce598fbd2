"""Checks that the libraries which the GPU stack needs will be there."""

from collections import defaultdict
from collections.abc import Iterator

from rocmbuild.audit._case import Case
from rocmbuild.audit._content import LIBRARY_NAME
from rocmbuild.audit._elf import EM_X86_64
from rocmbuild.audit._loader import python_package
from rocmbuild.audit._release import Release
from rocmbuild.audit._report import Problem, Severity
from rocmbuild.audit._rules import matches, rules


def missing_libraries(case: Case) -> Iterator[Problem]:
    if case.tree.is_system:
        yield from _unresolved(case)
        yield from _not_openable(case)
    elif case.given:
        yield from _not_in_release(case, case.given)


def _users_of_rocm(case: Case) -> list[str]:
    return [
        path
        for path in case.loader.files
        if path in case.deciding or (case.rocm_needs(path) and not case.loader.why_stray(path))
    ]


def _symptom(soname: str) -> str:
    return f"{soname}: cannot open shared object file: No such file or directory"


def _needs(soname: str, askers: list[str]) -> str:
    others = f" (as do {len(askers) - 1} more)" if len(askers) > 1 else ""
    return f"needs {soname}{others}"


def _not_in_release(case: Case, release: Release) -> Iterator[Problem]:
    askers = defaultdict(list)
    for path in _users_of_rocm(case):
        for soname in case.rocm_needs(path):
            supplied = any(one not in case.stray for one in case.loader.holders(soname))
            if release.lacks(soname) and not supplied:
                askers[soname].append(path)
    for soname, paths in sorted(askers.items()):
        span = rules().sonames.get(soname)
        home = f"ROCm {span.since}" if span and span.since != "0" else "a release that has it"
        yield case.problem(
            "wrong-rocm",
            "fail" if release.is_known else "unknown",
            paths[0],
            f"{_needs(soname, paths)}, which {release.name} "
            + ("does not have." if release.is_known else "may not have."),
            symptom=_symptom(soname),
            remedy=f"Use {home}, or build for this release: `rocmbuild list` shows what can be.",
        )


def _unresolved(case: Case) -> Iterator[Problem]:
    loader, users = case.loader, _users_of_rocm(case)
    users = [path for path in users if not matches(path, rules().optional_code)] or users
    # A framework does not import unless its modules without GPU code load too.
    packages = set(filter(None, map(python_package, users)))
    modules = [
        path
        for path in loader.files
        if python_package(path) in packages
        and LIBRARY_NAME.search(path)
        and not matches(path, rules().optional_code)
        and not loader.why_stray(path)
    ]
    required = loader.closure(users + modules)
    strictly_required = loader.closure(users)
    askers: dict[tuple[Severity, str], list[str]] = defaultdict(list)
    for path, linkage in loader.files.items():
        for soname in loader.missing(path):
            if matches(soname, rules().optional_sonames) and path not in strictly_required:
                continue
            if path in required:
                askers["fail", soname].append(path)
            elif linkage.machine == EM_X86_64 and not loader.why_stray(path):
                askers["warning", soname].append(path)
    for (severity, soname), paths in sorted(askers.items()):
        says, remedy = "which the image lacks.", f"Install the package that has {soname}."
        if holders := loader.holders(soname):
            says = f"and the loader does not find {case.tree.shown(holders[0])} by that name."
            remedy = "List its folder in /etc/ld.so.conf.d and run ldconfig."
        if severity == "warning":
            says += " The rest of the GPU stack does not depend on it."
        yield case.problem(
            "unresolved-library",
            severity,
            paths[0],
            f"{_needs(soname, paths)}, {says}",
            symptom=_symptom(soname),
            remedy=remedy,
        )


def _not_openable(case: Case) -> Iterator[Problem]:
    names = {name for names in case.loader.names.values() for name in names}
    for rule in rules().opened_at_run_time:
        opener = next((path for path in _users_of_rocm(case) if matches(path, rule.files)), None)
        if opener is None:
            continue
        for stem in rule.opens:
            if not any(case.loader.find(name, opener) for name in names if name.startswith(stem)):
                yield case.problem(
                    "unresolved-library",
                    "fail",
                    opener,
                    f"opens {stem} at run time, and the loader does not find it.",
                    symptom=_symptom(stem),
                    remedy=f"Install the package that has {stem}, and run ldconfig.",
                )
