"""Check for faults of an installation that no single file's GPU code shows."""

import posixpath
import re
from collections.abc import Iterator
from itertools import filterfalse

from rocmbuild.audit._content import LIBRARY_NAME
from rocmbuild.audit._context import Context
from rocmbuild.audit._elf import EM_X86_64
from rocmbuild.audit._report import Problem, Severity
from rocmbuild.audit._rules import is_optional, matches, rules
from rocmbuild.audit._tree import Link

_PROCESSORS = {21: "ppc64le", 183: "aarch64", 243: "riscv64", 258: "loongarch64"}


def layout_problems(context: Context) -> Iterator[Problem]:
    yield from _dangling_links(context)
    yield from _empty_libraries(context)
    yield from _other_processors(context)
    yield from _mixed_runtimes(context)


def _is_rocm_library(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(LIBRARY_NAME.search(name)) and matches(name, rules().rocm_sonames)


def _dangling_links(context: Context) -> Iterator[Problem]:
    """Yield warnings. Where something needs the name, the check of the links fails as well."""
    tree = context.tree
    for path, node in tree.nodes.items():
        # Packages of headers hold the unversioned link to another package's library.
        is_for_linking = path.endswith(".so") and (tree.form == "package" or "/include/" in path)
        if not isinstance(node, Link) or not _is_rocm_library(path) or is_for_linking:
            continue
        if tree.resolve(path) not in tree.nodes or isinstance(tree.get(path), Link):
            says = f"is a link to {node.target}, which is not there."
            yield context.problem("dangling-link", "warning", path, says)


def _empty_libraries(context: Context) -> Iterator[Problem]:
    needed = {name for path in context.users_of_rocm for name in context.loader.needs[path]}
    for path in (path for path, binary in context.binaries.items() if binary.is_empty):
        name = posixpath.basename(path)
        is_wanted = name in needed and not matches(name, rules().optional_sonames)
        is_framework = any(matches(path, rule.files) for rule in rules().rebuilds)
        if is_wanted or is_framework or _is_rocm_library(path):
            yield context.problem(
                "empty-library",
                "fail" if is_wanted else "unknown",
                path,
                "is empty, and by its name belongs to the GPU stack.",
                symptom=f"{name}: file too short",
                remedy="Install or copy it again.",
            )
        else:
            yield context.problem("empty-library", "warning", path, "is empty, so it cannot load.")


def _other_processors(context: Context) -> Iterator[Problem]:
    files, users = context.loader.files, context.users_of_rocm
    foreign = [path for path in users if files[path].machine != EM_X86_64]
    if not foreign:
        return
    is_x86_system = context.tree.is_system and any(
        linkage.machine == EM_X86_64 for linkage in files.values()
    )
    # AMD builds for x86-64 alone; distributions build for other processors too.
    is_amd_release = context.given is not None and context.given.recipe is None
    severity: Severity = "warning"
    if len(foreign) == len(users) and (is_x86_system or is_amd_release):
        severity = "fail"
    machine = files[foreign[0]].machine
    others = f" (as are {len(foreign) - 1} more)" if len(foreign) > 1 else ""
    processor = _PROCESSORS.get(machine, f"the processor with ELF number {machine}")
    yield context.problem(
        "wrong-cpu",
        severity,
        foreign[0],
        f"is compiled for {processor}{others}, and does not load on x86-64.",
        remedy="Use its build for x86-64.",
    )


def _mixed_runtimes(context: Context) -> Iterator[Problem]:
    loader, runtime = context.loader, re.compile(re.escape(rules().runtime) + r"\.so\.\d+")
    # One file for each soname: a copy of that runtime, or else a file that needs it.
    witnesses: dict[str, str] = {}
    for path, linkage in loader.files.items():
        for name in (linkage.soname or "", *sorted(loader.names[path])):
            if (found := runtime.match(name)) and not loader.why_stray(path):
                witnesses.setdefault(found[0], path)
    for path in context.users_of_rocm:
        for name in filter(runtime.fullmatch, loader.needs[path]):
            witnesses.setdefault(name, path)
    # A soname counts for nothing where only adapters have it.
    adapted = {name for name in witnesses if set(loader.holders(name)) <= context.adapters.keys()}
    adapted &= set(context.adapters.values())
    witnesses = {name: path for name, path in witnesses.items() if name not in adapted}
    if len(witnesses) < 2:
        return
    remedy = "Keep to one ROCm release, and rebuild what was made for the other."
    for path in filterfalse(is_optional, context.users_of_rocm):
        needed = {name for loaded in loader.closure([path]) for name in loader.needs[loaded]}
        if len(both := sorted(filter(runtime.fullmatch, needed - adapted))) > 1:
            says = f"loads {' and '.join(both)} into one process, which can use only one."
            yield context.problem("mixed-runtimes", "fail", path, says, remedy=remedy)
            return
    (first, path), *others = sorted(witnesses.items())
    beside = " and ".join(f"{name} ({context.tree.shown(user)})" for name, user in others)
    says = f"goes with {first}, beside {beside}; one process cannot use two HIP runtimes."
    yield context.problem("mixed-runtimes", "warning", path, says, remedy=remedy)
