"""Run the checks, and turn what they find into a verdict with remedies."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rocmbuild.audit import _check_code, _check_links, _check_tensile
from rocmbuild.audit._check_code import TENSILE_FILE, codes_of, formats_of
from rocmbuild.audit._check_layout import layout_problems
from rocmbuild.audit._context import Context
from rocmbuild.audit._fit import sort_targets
from rocmbuild.audit._per_target import card_problems
from rocmbuild.audit._release import given_release
from rocmbuild.audit._report import File, Problem, Report, verdict_of
from rocmbuild.audit._rules import rules
from rocmbuild.audit._subject import ARCHIVE_NAME, read_subject
from rocmbuild.audit._tree import escaped
from rocmbuild.catalog import Catalog, GpuTable, Target, load_catalog, split_targets


def audit(
    subject: str | Path,
    gfx: Sequence[str] = (),
    rocm: str | None = None,
    *,
    catalog: Catalog | None = None,
    stock_checks: bool = True,
) -> Report:
    """Audit a file, a folder or a local image. Every target in ``gfx`` must be served.

    A ``Path`` is never taken for an image. Input that is missing, damaged or too large raises
    ``InputError``. With ``stock_checks``, the runtime and the libraries that ``rocm`` ships must
    serve the targets too; turn it off where they are going to be replaced.
    """
    catalog = catalog or load_catalog()
    targets = _parse_targets([gfx] if isinstance(gfx, str) else gfx, catalog.gpus)
    release = None if rocm is None else given_release(rocm, catalog)
    context = Context(read_subject(subject), release, catalog, stock_checks)
    name = escaped(subject)
    folders = _check_tensile.tensile_folders(context)
    found = [
        *_check_code.unread_code(context),
        *_check_links.missing_libraries(context),
        *_check_tensile.missing_folder(context, folders),
        *layout_problems(context),
    ]
    if not targets:
        found += _check_code.unrecognised_code(context)
    elif not (context.deciding or folders):
        found.append(_no_code(context, name))
    for target in targets:
        found += card_problems(context, folders, target, name)
    found = list(dict.fromkeys(found))
    problems = [item for level in ("fail", "unknown") for item in found if item.severity == level]
    cpu = {path: file.cpu_features for path, file in context.binaries.items() if file.cpu_features}
    return Report(
        subject=name,
        gfx=tuple(map(str, targets)),
        rocm=rocm,
        verdict=verdict_of(problems),
        files=tuple(_file(context, path) for path in context.with_code),
        problems=tuple(problems),
        warnings=(
            *(problem.message for problem in found if problem.severity == "warning"),
            *_cpu_warnings(context, cpu),
            *_unopened_archives(context),
        ),
        cpu_features=tuple(sorted(set().union(*cpu.values()))),
    )


def _parse_targets(typed: Sequence[str], table: GpuTable) -> tuple[Target, ...]:
    """Parse cards and targets, also the processors that are not in the table of cards."""
    targets = list[Target]()
    for text in typed:
        for word in split_targets(text) or [text]:
            name = word.lower()
            if name not in table.gpus and name in rules().machines.values() and "-" not in name:
                targets.append(Target(name))
            else:
                targets += table.parse(word)
    return tuple(sorted(set(targets), key=lambda target: (target.version, target.features)))


def _no_code(context: Context, name: str) -> Problem:
    if any(map(context.rocm_needs, context.binaries)):
        says = "uses ROCm but holds no GPU code: it compiles kernels at run time, or calls others'."
    else:
        says = "holds no AMD GPU code that would be loaded."
    return Problem(
        id="no-gpu-code",
        severity="unknown",
        path=name,
        message=f"{name} {says}",
        remedy="Audit it together with the ROCm libraries, as a folder or an image.",
    )


def _file(context: Context, path: str) -> File:
    binary = context.binaries[path]
    groups = [bundle.codes for bundle in binary.bundles] or [binary.bare]
    names = [{code.name for code in codes if code.state == "native"} for codes in groups]
    everywhere = set.intersection(*names)
    codes = codes_of([binary]) | binary.bare
    note = binary.unread
    if path in context.stray:
        note = f"never loaded: {context.stray[path]}"
    elif any(code.state == "spirv" for code in codes):
        note = "holds SPIR-V, which is compiled at run time"
    return File(
        path=context.tree.shown(path),
        kind="tensile" if TENSILE_FILE.search(path) else binary.kind,
        targets=sort_targets(everywhere),
        partial_targets=sort_targets(set.union(*names) - everywhere),
        # Before v4 every object states both features, whether or not the processor has them.
        target_ids=sort_targets(
            str(code) if code.version >= 4 else code.name
            for code in codes
            if code.state == "native"
        ),
        loaded=path not in context.stray,
        bundles=binary.bundles.total(),
        formats=sort_targets(
            name for bundle in binary.bundles for name in formats_of(bundle, bundle.codes)
        ),
        needs=context.rocm_needs(path),
        note=note,
    )


def _cpu_warnings(context: Context, needs: dict[str, frozenset[str]]) -> Iterator[str]:
    first = {features: path for path, features in reversed(needs.items())}
    for features, path in first.items():
        yield (
            f"{context.tree.shown(path)} needs a CPU with {', '.join(sorted(features)).upper()}; "
            "on another it stops at start-up, often with 'Illegal instruction'."
        )


def _unopened_archives(context: Context) -> Iterator[str]:
    archives = sorted(filter(ARCHIVE_NAME.search, context.tree.nodes))
    if archives and not context.tree.is_system and context.tree.form != "file":
        more = f" and {len(archives) - 1} more" if len(archives) > 1 else ""
        yield f"Archives within it were not opened: {context.tree.shown(archives[0])}{more}."
