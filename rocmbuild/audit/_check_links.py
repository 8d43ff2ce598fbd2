"""Check that the libraries which the GPU stack needs will be there."""

from collections import defaultdict
from collections.abc import Iterator

from rocmbuild.audit._content import LIBRARY_NAME
from rocmbuild.audit._context import Context
from rocmbuild.audit._elf import EM_X86_64
from rocmbuild.audit._loader import python_package
from rocmbuild.audit._release import Release
from rocmbuild.audit._report import Problem, Severity
from rocmbuild.audit._rules import Span, is_optional, matches, rules


def missing_libraries(context: Context) -> Iterator[Problem]:
    if context.tree.is_system:
        yield from _unresolved(context)
        yield from _not_openable(context)
    elif context.given and (context.given.is_known or context.stock_checks):
        yield from _not_in_release(context, context.given)


def _symptom(soname: str) -> str:
    return f"{soname}: cannot open shared object file: No such file or directory"


def _needs(soname: str, askers: list[str]) -> str:
    others = f" (as do {len(askers) - 1} more)" if len(askers) > 1 else ""
    return f"needs {soname}{others}"


def _not_in_release(context: Context, release: Release) -> Iterator[Problem]:
    askers = defaultdict(list)
    # A problem is reported for the first file that asks.
    for path in sorted(context.users_of_rocm, key=is_optional):
        for soname in context.rocm_needs(path):
            supplied = any(holder not in context.stray for holder in context.loader.holders(soname))
            if release.lacks(soname) and not supplied:
                askers[soname].append(path)
    for soname, paths in sorted(askers.items()):
        yield context.problem(
            "wrong-rocm",
            "fail" if release.is_known else "unknown",
            paths[0],
            f"{_needs(soname, paths)}, which {release.name} "
            + ("does not have." if release.is_known else "may not have."),
            symptom=_symptom(soname),
            remedy=f"Use {_home(soname)}, or a build for this one (`rocmbuild list`).",
        )


def _home(soname: str) -> str:
    span = rules().sonames.get(soname)
    if span is None or span.since == "0":
        return "a release that has it"
    return f"ROCm {span.since} or later" if span.before == Span().before else f"ROCm {span.since}"


def _unresolved(context: Context) -> Iterator[Problem]:
    loader, users = context.loader, context.users_of_rocm
    users = [path for path in users if not is_optional(path)] or users
    # A framework does not import unless its modules without GPU code load too.
    packages = set(filter(None, map(python_package, users)))
    modules = [
        path
        for path in loader.files
        if python_package(path) in packages
        and LIBRARY_NAME.search(path)
        and not is_optional(path)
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
            says = f"and the loader does not find {context.tree.shown(holders[0])} by that name."
            remedy = "List its folder in /etc/ld.so.conf.d and run ldconfig."
        if severity == "warning":
            says += " The rest of the GPU stack does not depend on it."
        yield context.problem(
            "unresolved-library",
            severity,
            paths[0],
            f"{_needs(soname, paths)}, {says}",
            symptom=_symptom(soname),
            remedy=remedy,
        )


def _not_openable(context: Context) -> Iterator[Problem]:
    names = {name for names in context.loader.names.values() for name in names}
    loaded = sorted(context.loader.closure(context.users_of_rocm))
    for rule in rules().opened_at_run_time:
        opener = next((path for path in loaded if matches(path, rule.files)), None)
        if opener is None:
            continue
        for stem in rule.opens:
            if not any(
                context.loader.find(name, opener) for name in names if name.startswith(stem)
            ):
                yield context.problem(
                    "unresolved-library",
                    "fail",
                    opener,
                    f"opens {stem} at run time, and the loader does not find it.",
                    symptom=_symptom(stem),
                    remedy=f"Install the package that has {stem}, and run ldconfig.",
                )
