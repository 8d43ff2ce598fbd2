"""Check that every file has code that the runtime will take for a card."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from rocmbuild.audit._code import Bundle, Code
from rocmbuild.audit._content import Binary
from rocmbuild.audit._context import Context
from rocmbuild.audit._fit import Fit, candidates, fit, sort_targets
from rocmbuild.audit._release import Release
from rocmbuild.audit._report import Problem, Severity
from rocmbuild.audit._rules import is_optional
from rocmbuild.catalog import Target

GFX_IN_NAME = re.compile(r"gfx(?:\d+(?:-\d+)?-generic|[0-9a-f]{3,4})")
_TARGET_IN_NAME = re.compile(GFX_IN_NAME.pattern + r"(?:[-_:](?:xnack|sramecc)[+-]?)*")
TENSILE_FILE = re.compile(r"/(TensileLibrary|Kernels\.so-)[^/]*$")
_MISSING_KERNEL = "Cannot find Symbol with name"

Family = dict[str, Binary]


def codes_of(binaries: Iterable[Binary]) -> set[Code]:
    return {code for binary in binaries for bundle in binary.bundles for code in bundle.codes}


def formats_of(bundle: Bundle, codes: Iterable[Code]) -> set[str]:
    formats = {f"code object v{code.version}" for code in codes if code.state == "native"}
    return formats | ({f"compressed bundle v{bundle.compression}"} if bundle.compression else set())


def unread_code(context: Context) -> Iterator[Problem]:
    folders = set()
    for path, binary in context.deciding.items():
        # Packed kernels come by the thousand.
        if binary.unread and (binary.kind != "opaque" or posixpath.dirname(path) not in folders):
            folders.add(posixpath.dirname(path) if binary.kind == "opaque" else "")
            yield context.code_problem(
                "unread-code",
                "unknown",
                path,
                f"cannot be judged: {binary.unread}.",
                remedy="Try it on the card; `rocmbuild diagnose` explains what it prints.",
            )


def unrecognised_code(context: Context) -> Iterator[Problem]:
    """Yield a problem for each file with code of an unknown kind, which the table cannot list."""
    for path, binary in context.deciding.items():
        if names := sort_targets(c.name for c in codes_of([binary]) if c.state == "unrecognised"):
            says = f"holds code of an unknown kind ({', '.join(names)})."
            yield context.code_problem("unread-code", "unknown", path, says)


def missing_code(context: Context, target: Target) -> Iterator[Problem]:
    families: dict[str, dict[str, Family]] = defaultdict(lambda: defaultdict(dict))
    for path, binary in context.deciding.items():
        if TENSILE_FILE.search(path):
            if context.tree.form != "file":
                continue
        elif _is_named_by_target(path, binary) and not context.loader.is_needed(path):
            folder, name = posixpath.split(_TARGET_IN_NAME.sub("*", path))
            families[folder][name][path] = binary
            continue
        yield from _file_problems(context, path, binary, target)
    for in_folder in families.values():
        yield from _family_problems(context, list(in_folder.values()), target)


def _is_named_by_target(path: str, binary: Binary) -> bool:
    held = {code.name for code in codes_of([binary])}
    return bool(held) and held <= set(GFX_IN_NAME.findall(path))


def _family_problems(context: Context, families: list[Family], target: Target) -> Iterator[Problem]:
    """Check each set of files whose names differ by target alone; its user picks one by name."""
    doubtful: Family = {}
    any_served = False
    for family in families:
        own = {
            path: binary
            for path, binary in family.items()
            if candidates(codes_of([binary]), target, context.gpus)
        }
        if own:
            any_served = True
            best = max(own, key=lambda path: fit(codes_of([family[path]]), target, context.gpus))
            yield from _file_problems(context, best, family[best], target)
        for path, binary in family.items():
            # A library registers its code on being opened, and names do not prove that it is not.
            opened = binary.kind == "library" and not is_optional(path)
            if not own or (opened and path not in own):
                doubtful[path] = binary
    if doubtful:
        path, binary = next(iter(doubtful.items()))
        held = ", ".join(sort_targets(code.name for code in codes_of(doubtful.values())))
        says = f"and {len(doubtful) - 1} like it have" if len(doubtful) > 1 else "has"
        says += f" no code for {target}, only for {held}."
        if any_served:
            says += f" By the names, the files for {target} beside it may be used instead."
        yield context.code_problem(
            "missing-target",
            "unknown" if any_served else "fail",
            path,
            says,
            symptom=context.release_for(binary).era.symptom,
        )


def _file_problems(
    context: Context, path: str, binary: Binary, target: Target
) -> Iterator[Problem]:
    release = context.release_for(binary)
    fits: Counter[Fit] = Counter()
    for bundle, count in binary.bundles.items():
        fits[fit(bundle.codes, target, context.gpus, release.era.compares_features)] += count
    worst = min(fits, default=Fit.YES)
    if worst < Fit.YES:
        id, says = _shortfall(context, worst, fits, codes_of([binary]), target)
        severity: Severity = "fail" if worst <= Fit.WRONG_FEATURES else "unknown"
        yield context.code_problem(id, severity, path, says, symptom=release.era.symptom)
    if empty := sum(
        count
        for bundle, count in binary.emptied.items()
        if candidates(bundle.without_kernels, target, context.gpus)
    ):
        says = f"has no kernel for {target} in {empty} of its {fits.total()} bundles, "
        says += "though its host code launches some from them."
        yield context.code_problem("empty-bundles", "fail", path, says, symptom=_MISSING_KERNEL)
    if binary.bare and fit(binary.bare, target, context.gpus) < Fit.DEPENDS:
        held = ", ".join(sort_targets(code.name for code in binary.bare))
        says = f"embeds code objects for {held} but not for {target}; it may not need them."
        yield context.code_problem("embedded-code", "unknown", path, says)
    yield from format_problems(context, path, [binary], target, release)


def _shortfall(
    context: Context, worst: Fit, fits: Counter[Fit], codes: set[Code], target: Target
) -> tuple[str, str]:
    variants = ", ".join(sort_targets(map(str, candidates(codes, target, context.gpus))))
    if worst == Fit.WRONG_FEATURES:
        return "wrong-features", f"has code for {variants}, which does not load on {target}."
    if worst == Fit.DEPENDS:
        return "depends-on-features", (
            f"has code only for {variants}, so it depends on the card's setting. "
            "Give --gfx the full name that rocminfo prints."
        )
    if worst == Fit.SPIRV:
        return "compiled-at-run-time", (
            f"has no machine code for {target}, but SPIR-V, which is compiled at run time."
        )
    if worst == Fit.UNRECOGNISED:
        return "unread-code", f"has no machine code for {target}, but code of an unknown kind."
    if any(code.name == target.name and code.state == "mislabelled" for code in codes):
        return "missing-target", f"has code labelled {target} that was compiled for another GPU."
    if fits[worst] < fits.total():
        return "partial-target", f"lacks {target} in {fits[worst]} of its {fits.total()} bundles."
    held = ", ".join(sort_targets(code.name for code in codes if code.state == "native"))
    return "missing-target", f"has no code for {target}" + (f", only for {held}." if held else ".")


def format_problems(
    context: Context, path: str, binaries: Iterable[Binary], target: Target, release: Release
) -> Iterator[Problem]:
    formats = {
        name
        for binary in binaries
        for bundle in binary.bundles
        if (codes := candidates(bundle.codes, target, context.gpus))
        for name in formats_of(bundle, codes)
    }
    for name in sorted(formats):
        if severity := release.objection(name):
            verb = "cannot load" if severity == "fail" else "is not known to load"
            says = f"holds its {target} code as {name}, which {release.name} {verb}."
            yield context.code_problem(
                "unsupported-format", severity, path, says, symptom=release.era.symptom
            )
