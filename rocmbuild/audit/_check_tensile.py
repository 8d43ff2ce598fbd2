"""Check the folders from which rocBLAS and similar libraries read their kernels."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from rocmbuild.audit._check_code import GFX_IN_NAME, TENSILE_FILE, codes_of, format_problems
from rocmbuild.audit._content import Binary, Content
from rocmbuild.audit._context import Context
from rocmbuild.audit._fit import Fit, fit, sort_targets
from rocmbuild.audit._report import Problem, Severity
from rocmbuild.audit._rules import is_optional, rules
from rocmbuild.audit._tensile_index import Index
from rocmbuild.audit._tree import Link
from rocmbuild.catalog import Target

Folder = dict[str, Content | Link]


def tensile_folders(context: Context) -> dict[str, Folder]:
    """Return the files of each folder by name, with those of its per-target subfolders."""
    folders: dict[str, Folder] = defaultdict(dict)
    if context.tree.form != "file":
        for path in filter(TENSILE_FILE.search, context.tree.nodes):
            if isinstance(node := context.tree.get(path), Binary | Index):
                folder, name = posixpath.split(path)
                if GFX_IN_NAME.match(posixpath.basename(folder)):
                    folder = posixpath.dirname(folder)
                folders[folder][name] = node
    return dict(sorted(folders.items()))


def missing_folder(context: Context, folders: dict[str, Folder]) -> Iterator[Problem]:
    rule = rules().tensile
    for path, binary in context.binaries.items():
        if rule.marker not in binary.markers or path in context.stray:
            continue
        origins = context.loader.origins.get(path, ())
        places = [posixpath.join(origin, folder) for origin in origins for folder in rule.folders]
        if rule.marker in context.tree.env:
            places = [context.tree.env[rule.marker]]
        places = [context.tree.resolve(place) for place in places]
        if any(fnmatchcase(folder, place) for folder in folders for place in places):
            continue
        elsewhere = [name for name in folders if not is_optional(name + "/")]
        severity: Severity = "fail"
        says = "reads its kernels from a Tensile folder, and there is none."
        if elsewhere:
            severity = "unknown"
            says = f"may not find its kernels in {context.tree.shown(elsewhere[0])}."
        elif context.tree.form in ("file", "package"):
            severity = "unknown"
            says = "reads its kernels from a Tensile folder, which is not part of this audit."
        yield context.code_problem(
            "missing-tensile",
            severity,
            path,
            says,
            symptom=rule.symptom,
            remedy=f"Put rocblas/library beside it or set {rule.marker}, and audit both together.",
        )


def missing_kernels(
    context: Context, folders: dict[str, Folder], target: Target
) -> Iterator[Problem]:
    for path, folder in folders.items():
        objects = {name: node for name, node in folder.items() if isinstance(node, Binary)}
        usable = {name: file for name, file in objects.items() if _fits(context, file, target)}
        if lack := _lack(folder, usable, target):
            held = ", ".join(sort_targets(code.name for code in codes_of(objects.values())))
            says = f"lacks {lack}." + (
                f" It has kernels for {held}." if held and not usable else ""
            )
            yield context.code_problem(
                "missing-tensile", "fail", path, says, symptom=rules().tensile.symptom
            )
            continue
        if not any(name.endswith(".co") for name in usable):
            says = f"has no tuned kernels for {target}, so matrix products will be slow."
            yield context.problem("untuned", "warning", path, says)
        # The HSA loader takes Tensile's v2 assembly long after HIP has dropped v2 bundles.
        newer = [file for file in usable.values() if all(c.version > 2 for c in codes_of([file]))]
        if newer:
            yield from format_problems(context, path, newer, target, context.release_for(newer[0]))


def _fits(context: Context, kernels: Binary, target: Target) -> bool:
    compares_features = context.release_for(kernels).era.compares_features
    return fit(codes_of([kernels]), target, context.gpus, compares_features) == Fit.YES


def _lack(folder: Folder, usable: dict[str, Binary], target: Target) -> str:
    if not usable:
        return f"Tensile kernels for {target}"
    indexes = {
        name.partition(".")[0]: node for name, node in folder.items() if isinstance(node, Index)
    }
    stems = (
        f"TensileLibrary_lazy_{target.name}",
        f"TensileLibrary_{target.name}",
        "TensileLibrary",
    )
    index = next((indexes[stem] for stem in stems if stem in indexes), None)
    if index is None:
        return f"a Tensile index for {target}"
    kernels = {name.partition(".")[0].partition("-")[0] for name in usable}
    for part in sorted(index.parts):
        if part not in indexes:
            return f"{part}.dat, which the index for {target} names"
        if not kernels & {part, f"{part}_{target.name}"}:
            return f"the {target} kernels of {part}"
    return ""
