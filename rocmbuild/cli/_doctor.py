from pathlib import Path
from typing import TYPE_CHECKING

import click

from rocmbuild._text import format_size
from rocmbuild.cli._alternatives import print_other_ways
from rocmbuild.cli._options import output_options, setting
from rocmbuild.cli._output import print_json, print_table, say, say_wrapped

if TYPE_CHECKING:
    from rocmbuild.host import DoctorReport, HostGpu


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
@output_options
def command(sysroot: Path, recipes: tuple[str, ...], as_json: bool) -> int:
    """Show this machine's GPUs, and any problems with them."""
    from rocmbuild.catalog import load_catalog
    from rocmbuild.host import run_doctor

    report = run_doctor(sysroot, load_catalog(recipes))
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    return int(bool(report.problems))


def _size(size: int | None) -> str:
    return "unknown" if size is None else format_size(size)


def _row(gpu: "HostGpu") -> tuple[str, ...]:
    memory = f"{_size(gpu.memory_used)} of {_size(gpu.memory_total)}" if gpu.memory_total else "-"
    name = f"{gpu.name} (integrated)" if gpu.integrated else gpu.name
    usable = "yes" if gpu.usable else "no"
    return str(gpu.index), name, gpu.gfx or "unknown", gpu.pci_address or "-", memory, usable


def _print_report(report: "DoctorReport") -> None:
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
        for line in problem.commands:
            say(f"    {line}")
    if not report.problems:
        say("\nNo problems found.")
    print_other_ways(report.other_stacks, report.alternatives)
    when = "Next, once that is fixed" if report.next == "rocmbuild doctor" else "Next"
    say(f"\n{when}: {report.next}")
