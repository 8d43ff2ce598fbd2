from collections import defaultdict
from typing import TYPE_CHECKING, Any

import click

from rocmbuild._text import format_size
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._options import output_options, typed
from rocmbuild.cli._output import print_json, print_table, say, say_wrapped
from rocmbuild.cli._registry import open_registry, registry_option
from rocmbuild.cli._select import request_from, select_options
from rocmbuild.plan import (
    EMULATED_LABELS,
    EVIDENCE_LABELS,
    FULL_CHECK_LABEL,
    Offer,
    is_fully_checked,
    offers,
)

if TYPE_CHECKING:
    from rocmbuild.publish import Match


@click.command("list")
@select_options
@registry_option
@click.option("--published", is_flag=True, help="List what the configured registry holds.")
@output_options
def command(published: bool, as_json: bool, **options: Any) -> None:
    """List what can be built, or with --registry what is published, with its evidence."""
    if published or typed("registry"):
        _list_published(as_json, options)
        return
    builds = offers(request_from(options), load_catalog(options["recipes"]))
    if as_json:
        print_json({"schema": 1, "builds": builds})
    else:
        _print_offers(builds)


def _level(evidence: str, emulated: bool, fully_checked: bool) -> str:
    marks = {"emulated": emulated, "fully checked": fully_checked}
    return ", ".join([evidence, *(mark for mark, is_earned in marks.items() if is_earned)])


def _evidence(build: Offer) -> str:
    words = _level(build.evidence, build.emulated, is_fully_checked(build.gfx, build.full_checks))
    if not all(check.ok for check in build.full_checks):
        words += ", FAILED its full check"
    if stale := build.stale_evidence:
        words += f" (stale: {stale.level} {stale.date})"
    return words


def _print_legend(levels: set[str], emulated: bool, fully_checked: bool) -> None:
    for level in filter(levels.__contains__, EVIDENCE_LABELS):
        say_wrapped(f"{level}: {EVIDENCE_LABELS[level]}.")
    if emulated:
        say_wrapped(f"emulated: {EMULATED_LABELS}.")
    if fully_checked:
        say_wrapped(f"fully checked: {FULL_CHECK_LABEL}.")


def _print_offers(builds: list[Offer]) -> None:
    """Print one row for all the Pythons and targets of a stack that have the same evidence."""
    targets = defaultdict(list)
    for build in builds:
        framework = f"{build.framework.name} {build.framework.version}"
        framework += "*" if build.inferred else ""
        targets[framework, build.rocm, _evidence(build), build.python].append("+".join(build.gfx))
    pythons = defaultdict(list)
    for (framework, rocm, evidence, python), names in targets.items():
        pythons[framework, rocm, evidence, " ".join(names)].append(python)
    print_table(
        ("FRAMEWORK", "ROCM", "PYTHON", "EVIDENCE", "GFX"),
        [
            (framework, rocm, " ".join(versions), evidence, gfx)
            for (framework, rocm, evidence, gfx), versions in pythons.items()
        ],
    )
    say()
    _print_legend(
        {build.evidence for build in builds},
        any(build.emulated for build in builds),
        any(is_fully_checked(build.gfx, build.full_checks) for build in builds),
    )
    if any(build.stale_evidence for build in builds):
        say_wrapped(
            "stale: what was proved on that date, before the recipe changed. It no longer counts."
        )
    if any(build.inferred for build in builds):
        say_wrapped("*: the pairing with this ROCm is only inferred.")
    say_wrapped("Some cards run a sibling's code; `rocmbuild plan --gfx CARD` says which.")


def _as_json(match: "Match") -> dict[str, object]:
    release, plan = match.release, match.release.plan
    facts = {key: getattr(plan, key) for key in ("rocm", "gfx", "framework", "python")}
    keys = ("failed_on", "emulated", "fully_checked", "tag", "fixed_tag")
    facts |= {key: getattr(release, key) for key in keys}
    return facts | {"evidence": match.evidence, "release": release}


def _list_published(as_json: bool, options: dict[str, Any]) -> None:
    from rocmbuild.publish import select, tag_filter

    request, catalog = request_from(options), load_catalog(options["recipes"])
    with open_registry(options["registry"]) as registry:
        matches = select(registry.releases(tag_filter(request, catalog)), request, catalog)
    if as_json:
        print_json({"schema": 1, "builds": list(map(_as_json, matches))})
        return
    if not matches:
        say(f"{registry} holds no such release.")
        return
    rows, named = [], set()
    for match in matches:
        release = match.release
        remarks = [*release.deviations, *(f"FAILED on {card}" for card in release.failed_on)]
        remarks += [f"reported by {name}" for name in release.reporters]
        if release.plan.cpu_flags:
            remarks.append(f"needs {release.plan.cpu_level}")
        rows.append(
            (
                release.fixed_tag if release.tag in named else release.tag,
                _level(match.evidence, release.emulated, release.fully_checked),
                release.created[:10],
                format_size(release.image_size) if release.image_size else "-",
                format_size(sum(file.size for file in release.artifacts)),
                ", ".join(remarks),
            )
        )
        named.add(release.tag)
    print_table(("TAG", "EVIDENCE", "DATE", "IMAGE", "FILES", "NOTES"), rows)
    say()
    emulated = any(match.release.emulated for match in matches)
    fully_checked = any(match.release.fully_checked for match in matches)
    _print_legend({match.evidence for match in matches}, emulated, fully_checked)
    say_wrapped(
        "`rocmbuild pull` takes the best for a card, and `rocmbuild pull TAG` exactly that one."
    )
