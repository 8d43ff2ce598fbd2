from functools import partial
from pathlib import Path

import click

from rocmbuild._text import format_size
from rocmbuild.catalog import load_catalog, shipped_applications
from rocmbuild.cli._alternatives import print_other_ways
from rocmbuild.cli._doctor_registry import ask_registry
from rocmbuild.cli._options import output_options, setting, typed
from rocmbuild.cli._output import print_json, print_table, say, say_wrapped
from rocmbuild.cli._registry import registry_option
from rocmbuild.host import DoctorReport, GoalStep, HostGpu, run_doctor


@click.command("doctor")
@click.option(
    "--sysroot",
    envvar="ROCMBUILD_SYSROOT",
    default="/",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Read DIR/sys, DIR/dev, DIR/proc and DIR/etc instead of this machine's.",
)
@setting("--recipes", multiple=True, metavar="DIR", help="Add cards and ROCm releases.")
@registry_option
@output_options
def command(sysroot: Path, recipes: tuple[str, ...], registry: str | None, as_json: bool) -> int:
    """Show this machine's GPUs, any problems, and what the card can do."""
    lookup = partial(ask_registry, registry, recipes) if registry else None
    flags = [word for folder in recipes for word in ("--recipes", folder)]
    report = run_doctor(sysroot, load_catalog(recipes), lookup, flags if typed("recipes") else ())
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    return int(bool(report.problems))


def _size(size: int | None) -> str:
    return "unknown" if size is None else format_size(size)


def _row(gpu: HostGpu) -> tuple[str, ...]:
    memory = f"{_size(gpu.memory_used)} of {_size(gpu.memory_total)}" if gpu.memory_total else "-"
    name = f"{gpu.name} (integrated)" if gpu.integrated else gpu.name
    usable = "yes" if gpu.usable else "no"
    target = "too old" if gpu.old_generation else gpu.gfx or "unknown"
    return str(gpu.index), name, target, gpu.pci_address or "-", memory, usable


def _print_report(report: DoctorReport) -> None:
    if report.gpus:
        header = ("GPU", "NAME", "TARGET", "PCI", "MEMORY IN USE", "COMPUTE")
        print_table(header, [_row(gpu) for gpu in report.gpus])
        say()
    say(
        f"Linux {report.kernel or 'unknown'}, {(report.engine or 'docker').title()} "
        f"{report.docker or 'unavailable'}, "
        f"memory {_size(report.memory)}, free disk {_size(report.disk_free)}"
    )
    for problem in (*report.problems, *report.notes):
        say()
        say_wrapped(f"{problem.severity}: {problem.message} [{problem.id}]")
        say_wrapped(problem.remedy, "  remedy: ")
        for line in problem.commands or filter(None, [problem.command]):
            say(f"    {line}")
    if not report.problems:
        say("\nNo problems found.")
    print_other_ways((), report.alternatives)
    is_blocked = any(problem.severity == "fatal" for problem in report.problems)
    if report.goals:
        say(f"\nWhat this card can do{', once that is fixed' if is_blocked else ''}:")
    for step in report.goals:
        _print_goal(step)
    if report.also_published:
        say("\nAlso published for this card:")
    for release in report.also_published:
        say(f"  {release.build}\n    {release.command}")
    when = "Next, once that is fixed" if report.next == "rocmbuild doctor" else "Next"
    if report.next == "rocmbuild list" and not report.goals:
        when = "Next, to build for another card"
    say(f"\n{when}: {report.next}")


def _print_goal(step: GoalStep) -> None:
    application = shipped_applications().applications[step.application]
    say(f"\n  {step.title} ({application.title})")
    say(f"    steps:    {step.page}")
    if step.build:
        say_wrapped(step.build, "    build:    ")
    if step.obstacle:
        say_wrapped(step.obstacle, "    obstacle: ")
        return
    say_wrapped(_format_cost(step), "    cost:     ")
    if step.evidence:
        say_wrapped(step.evidence, "    evidence: ")
    say(f"    {step.command}")


def _format_cost(step: GoalStep) -> str:
    if step.needs:
        basis = step.needs.basis["cpu_hours"]
        return f"{step.needs.cpu_hours:g} CPU-hours and {step.needs.disk_gb} GB of disk ({basis})"
    if step.action == "pull":
        return f"a download of {format_size(step.download)}" if step.download else "a download"
    return "none; the image is here" if step.action == "run" else "its packages; the image is here"
