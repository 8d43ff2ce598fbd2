from typing import Any

import click

from rocmbuild.build import Options, build, compile_shard
from rocmbuild.cli._build_options import build_options
from rocmbuild.cli._options import from_options, output_options
from rocmbuild.cli._output import note, print_json, say
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._registry import print_record
from rocmbuild.cli._select import resolve_options, select_options, shape_options
from rocmbuild.errors import StepFailedError
from rocmbuild.plan import EVIDENCE_LABELS, format_stale


@click.command("build")
@select_options
@shape_options
@click.option("--offline", metavar="DIR", help="Download nothing: use what `fetch` put in DIR.")
@click.option("--shell-on-failure", is_flag=True, help="Open a shell in a step that fails.")
@build_options
@output_options
def command(as_json: bool, **flags: Any) -> None:
    """Build the wheels and the image, check them, and write the record."""
    options, shard = from_options(Options, flags), flags["compile_shard"]
    resolution = resolve_options(flags)
    plan = resolution.plan
    evidence = f"{plan.evidence} ({EVIDENCE_LABELS[plan.evidence]})"
    if plan.stale_evidence and plan.evidence == "untested":
        evidence = format_stale(plan.stale_evidence)
    note(f"Building {plan.name}\nEvidence so far: {evidence}")
    for warning in plan.warnings:
        note(f"warning: {warning}")
    if shard is None:
        with Progress() as progress:
            try:
                record = build(resolution, options, progress)
            except StepFailedError as error:
                if not options.shell_on_failure:
                    error.remedy += "\n--shell-on-failure opens a shell in that step."
                raise
        if as_json:
            print_json(record)
        else:
            print_record(record)
        return
    with Progress() as progress:
        seconds = compile_shard(resolution, options, shard, progress)
    if as_json:
        print_json({"schema": 1, "plan": plan, "shard": shard, "cpu_seconds": seconds})
    else:
        say("Once every shard has run, build it with the same --compiler-cache.")
