"""Collect the problems for one card, each with its remedy."""

from collections.abc import Iterator

from msgspec.structs import replace

from rocmbuild.audit import _check_allow_list, _check_code, _check_release, _check_tensile
from rocmbuild.audit._context import Context
from rocmbuild.audit._release import Release
from rocmbuild.audit._report import Problem, Severity
from rocmbuild.audit._rules import matches, rules
from rocmbuild.catalog import OVERRIDE, Target

_Folders = dict[str, _check_tensile.Folder]
_LACKS_CODE = ("missing-target", "partial-target", "missing-tensile", "stock-library")


def card_problems(
    context: Context, folders: _Folders, card: Target, subject: str
) -> Iterator[Problem]:
    target = card
    found = list(_check_release.runtime_problems(context, card, subject))
    if (value := context.tree.env.get(OVERRIDE)) and value != card.override:
        problem, target = _image_override(context, card, value, subject)
        found.append(problem)
    problems = _code_problems(context, folders, target)
    override = _override_remedy(context, folders, card) if problems and target == card else ""
    for problem in (*found, *_with_fallback(context, folders, target, problems)):
        own = "" if override and problem.id == "stock-library" else problem.remedy
        remedy = own or override or _build_remedy(problem.path, card, context.given)
        yield replace(problem, gfx=str(card), remedy=remedy)


def _code_problems(context: Context, folders: _Folders, target: Target) -> list[Problem]:
    return [
        *_check_code.missing_code(context, target),
        *_check_tensile.missing_kernels(context, folders, target),
        *_check_allow_list.refusals(context, target),
        *_check_release.stock_library_problems(context, target),
    ]


def _image_override(
    context: Context, card: Target, value: str, subject: str
) -> tuple[Problem, Target]:
    """Return the problem with an image's override, and the target whose code then counts."""
    gpus = context.gpus
    name = next((name for name in gpus.gpus if Target(name).override == value), None)
    target = card
    severity: Severity = "fail"
    if name is None:
        says = "which names no GPU that rocmbuild knows."
    elif Target(name).version[:2] != card.version[:2]:
        says = f"so {card.name} would run {name} code, which is for another generation."
    else:
        target = Target(name, card.features)
        if gpus.sibling(card) == target:
            severity, says = "warning", f"so {card.name} is judged by the {name} code that it runs."
        else:
            severity = "unknown"
            says = f"so {card.name} would run {name} code, which is not known to be safe on it."
    problem = Problem(
        id="image-override",
        severity=severity,
        path=subject,
        message=f"{subject} sets {OVERRIDE}={value}, {says}",
        remedy=f"Take it out of the image, or start commands with `env -u {OVERRIDE}`.",
    )
    return problem, target


def _with_fallback(
    context: Context, folders: _Folders, target: Target, problems: list[Problem]
) -> Iterator[Problem]:
    """Soften the problems where a distribution's runtime takes a related target's code."""
    release = context.runtime
    table = release.distribution.falls_back if release and release.distribution else {}
    name = next((code for code, cards in table.items() if target.name in cards), None)
    if release is None or name is None or not problems:
        yield from problems
        return
    others = _code_problems(context, folders, Target(name, target.features))
    hopeless = {_culprit(problem) for problem in others if problem.severity == "fail"}
    says = f" It probably loads all the same: {release.name} is patched to take {name} code on it."
    for problem in problems:
        if (
            problem.severity == "fail"
            and problem.id in _LACKS_CODE
            and _culprit(problem) not in hopeless
        ):
            yield replace(
                problem,
                severity="unknown",
                message=problem.message + says,
                remedy=f"Try it on the card. If it fails, set {OVERRIDE}={Target(name).override}."
                if context.gpus.sibling(target)
                else "Try it on the card, and check its results.",
            )
        else:
            yield problem


def _culprit(problem: Problem) -> str | None:
    """Return the file that lacks the code, or None for the release's own libraries."""
    return None if problem.id == "stock-library" else problem.path


def _override_remedy(context: Context, folders: _Folders, card: Target) -> str:
    """Offer an override only if everything fits, since it applies to the whole process."""
    sibling = context.gpus.sibling(card)
    if sibling is None:
        return ""
    if any(problem.severity != "warning" for problem in _code_problems(context, folders, sibling)):
        return ""
    note = context.gpus.gpus[card.name].runs_as_note
    return (
        f"Set {OVERRIDE}={sibling.override}: {card.name} runs {sibling.name} code. {note}".strip()
    )


def _build_remedy(path: str, target: Target, release: Release | None) -> str:
    line = f"rocmbuild build --gfx {target}" + (f" --rocm {release.version}" if release else "")
    rule = next((rule for rule in rules().rebuilds if matches(f"/{path}/", rule.files)), None)
    if rule:
        return f"Run `{line} {rule.options}`."
    return (
        f"Compile it with --offload-arch={target}; "
        f"`{line}` does so for the frameworks that it has recipes for."
    )
