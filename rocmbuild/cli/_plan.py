from collections.abc import Iterator, Sequence
from typing import Any

import click

from rocmbuild.catalog import Catalog
from rocmbuild.cli._alternatives import print_other_ways
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import print_json, say, say_wrapped
from rocmbuild.cli._select import resolve_options, select_options, shape_options
from rocmbuild.plan import (
    EMULATED_LABELS,
    EVIDENCE_LABELS,
    Cost,
    Reason,
    format_full_check,
    format_stale,
)

_MOST_FIXES_APART = 8


@click.command("plan")
@select_options
@shape_options
@output_options
def command(as_json: bool, **options: Any) -> None:
    """Show what a build would do, and why."""
    resolution = resolve_options(options)
    plan = resolution.plan
    if as_json:
        print_json(plan)
        return
    for reason in _folded(plan.reasons, resolution.catalog):
        say_wrapped(f"{reason.value}: {reason.why}", f"{reason.about:<10} ")
    say()
    rows = [
        ("image", plan.image),
        ("wheel", plan.wheel_version),
        *(("env", f"{name}={value}") for name, value in plan.env.items()),
        ("cpu", plan.cpu_level),
        ("needs", plan.needs and _format_cost(plan.needs)),
        ("evidence", f"{plan.evidence}: {EVIDENCE_LABELS[plan.evidence]}"),
        ("emulated", EMULATED_LABELS if plan.emulated else None),
        *(("full check", format_full_check(check)) for check in plan.full_checks),
        ("stale", format_stale(plan.stale_evidence) if plan.stale_evidence else None),
        ("digest", plan.digest),
        ("compile", plan.compile_digest),
    ]
    for label, value in rows:
        if value:
            say_wrapped(value, f"{label:<10} ")
    for warning in plan.warnings:
        say()
        say_wrapped(f"warning: {warning}")
    print_other_ways(plan.other_stacks, plan.alternatives)


def _folded(reasons: Sequence[Reason], catalog: Catalog) -> Iterator[Reason]:
    """Name a component's many fixes in one row, so that they do not bury the other choices."""
    components = {
        reason: catalog.fixes[reason.value].component
        for reason in reasons
        if reason.about == "fix" and reason.value in catalog.fixes
    }
    for reason in reasons:
        own = components.get(reason)
        ids = [other.value for other, component in components.items() if component == own]
        if len(ids) <= _MOST_FIXES_APART:
            yield reason
        elif reason.value == ids[0]:
            why = f"{', '.join(ids)}. `rocmbuild fixes ID` shows each."
            yield Reason("fix", f"{len(ids)} of {own}", why)


def _format_cost(needs: Cost) -> str:
    parts = {
        "disk_gb": f"{needs.disk_gb} GB of disk",
        "memory_gb": f"{needs.memory_gb:g} GB of memory for each job",
        "cpu_hours": f"{needs.cpu_hours:g} CPU-hours",
    }
    return ", ".join(f"{words} ({needs.basis[key]})" for key, words in parts.items())
