from typing import Any

import click

from rocmbuild.cli._alternatives import print_other_ways
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import print_json, say, say_wrapped
from rocmbuild.cli._select import resolve_options, select_options, shape_options
from rocmbuild.plan import EMULATED_LABELS, EVIDENCE_LABELS, Cost, format_stale


@click.command("plan")
@select_options
@shape_options
@output_options
def command(as_json: bool, **options: Any) -> None:
    """Show what a build would do, and why."""
    plan = resolve_options(options).plan
    if as_json:
        print_json(plan)
        return
    for reason in plan.reasons:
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


def _format_cost(needs: Cost) -> str:
    parts = {
        "disk_gb": f"{needs.disk_gb} GB of disk",
        "memory_gb": f"{needs.memory_gb:g} GB of memory for each job",
        "cpu_hours": f"{needs.cpu_hours:g} CPU-hours",
    }
    return ", ".join(f"{words} ({needs.basis[key]})" for key, words in parts.items())
