import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rocmbuild._paths import user_path
from rocmbuild._text import format_duration
from rocmbuild.build import Options
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._build_options import build_options, shard_of
from rocmbuild.cli._options import combined, from_options, output_options, setting, typed
from rocmbuild.cli._output import note, print_json, print_table, say
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._registry import full_check_option, open_registry, sign_option
from rocmbuild.errors import InputError

if TYPE_CHECKING:
    from rocmbuild.matrix import Matrix

_MOST_GITHUB_JOBS = 256

_file_options = combined(
    click.option("--file", default="ci/matrix.yaml", show_default=True, help="The matrix."),
    setting("--recipes", multiple=True, metavar="DIR", help="Add or replace recipes and fixes."),
)
_cell_option = click.option(
    "--cell", "names", multiple=True, metavar="NAME", help="Only this cell, or those of a glob."
)
_part_options = combined(
    click.option(
        "--shard",
        metavar="I/N",
        default="1/1",
        callback=shard_of,
        help="Only the I-th of N shares.",
    ),
    _cell_option,
)


def _read(options: dict[str, Any]) -> "Matrix":
    from rocmbuild.matrix import read_matrix

    matrix = read_matrix(options["file"], load_catalog(options["recipes"]))
    return matrix.only(options["names"]) if options["names"] else matrix


def _read_part(options: dict[str, Any]) -> "Matrix":
    """Return the cells that --cell and --shard choose, and say why any was dropped."""
    matrix = _read(options).shard(*options["shard"])
    for dropped in matrix.dropped:
        note(f"Dropped {dropped.label}: {dropped.reason}")
    return matrix


@click.group("matrix")
def command() -> None:
    """List, run and report on the nightly matrix."""


@command.command("list")
@_file_options
@_part_options
@click.option("--github", is_flag=True, help="Print one line that `strategy.matrix` takes.")
@output_options
def list_cells(github: bool, as_json: bool, **options: Any) -> None:
    """Print the cells, and why any was dropped."""
    matrix = _read_part(options)
    include = [
        {
            "name": cell.plan.name,
            "rocm": cell.plan.rocm,
            "gfx": ",".join(cell.plan.gfx),
            "framework": (main := cell.plan.framework) and f"{main.name}=={main.version}",
            "python": cell.plan.python,
            "branch": cell.branch,
            "runner": cell.runner,
            "digest": cell.plan.digest,
            "disk_gb": cell.disk_gb,
            "shards": [f"{at + 1}/{cell.shards}" for at in range(cell.shards) if cell.shards > 1],
            "trial": cell.trial,
        }
        for cell in matrix.cells
    ]
    if github:
        if not 0 < len(include) <= _MOST_GITHUB_JOBS:
            raise InputError(
                "bad-matrix",
                f"GitHub takes 1 to {_MOST_GITHUB_JOBS} jobs, and there are {len(include)} cells.",
                "Change the matrix, or split it with --shard.",
            )
        say(json.dumps({"include": include}))
    elif as_json:
        print_json({"schema": 1, "include": include, "dropped": matrix.dropped})
    else:
        rows = [
            (
                f"{cell.plan.name} (trial)" if cell.trial else cell.plan.name,
                ",".join(cell.runner),
                f"{cell.disk_gb} GB",
                "; ".join(cell.labels),
            )
            for cell in matrix.cells
        ]
        print_table(("CELL", "RUNNER", "DISK", "ASKED AS"), rows)


@command.command("run")
@_file_options
@_part_options
@click.option("--results", metavar="DIR", help="Where the cells' results go. Default: OUT/matrix.")
@click.option(
    "--max-age",
    default="7d",
    show_default=True,
    metavar="AGE",
    help="Build again what is older, such as 12h or 30d.",
)
@click.option(
    "--time-limit", metavar="TIME", help="Stop compiling in time to end within this, such as 330m."
)
@click.option("--smoke-only", is_flag=True, help="Only test the releases that suit the cards here.")
@sign_option
@full_check_option
@build_options
@output_options
def run(time_limit: str | None, smoke_only: bool, as_json: bool, **options: Any) -> int:
    """Build, audit, fully check and push each cell that the registry lacks."""
    from rocmbuild.matrix import RunOptions, parse_duration, run_cells

    wanted = RunOptions(
        results=options["results"] or Path(options["out"], "matrix"),
        max_age=parse_duration(options["max_age"]),
        time_limit=None if time_limit is None else parse_duration(time_limit, "--time-limit", "m"),
        compile_shard=options["compile_shard"],
        smoke_only=smoke_only,
        full_check=options["full_check"],
        build=from_options(Options, options),
    )
    matrix = _read_part(options)
    if matrix.dropped and not matrix.cells and options["shard"] == (1, 1):
        raise InputError("bad-matrix", "No cell of the matrix can be built.", "Change the matrix.")
    if options["registry"] or smoke_only:
        signer = None if smoke_only else options["sign"]
        with open_registry(options["registry"], writing=True, sign=signer) as registry:
            outcomes = list(run_cells(matrix.cells, registry, wanted, registry.reporter))
    else:
        note("No registry was named, so nothing is pushed.")
        with Progress() as progress:
            outcomes = list(run_cells(matrix.cells, None, wanted, progress))
    if as_json:
        print_json({"schema": 1, "cells": outcomes, "dropped": matrix.dropped})
    else:
        rows = [
            (
                outcome.name,
                f"{outcome.status} (trial)" if outcome.trial else outcome.status,
                "yes" if outcome.emulated else "no",
                format_duration(outcome.seconds),
                outcome.message.partition("\n")[0],
            )
            for outcome in outcomes
        ]
        print_table(("CELL", "STATUS", "EMULATED", "TIME", "DETAILS"), rows)
        for outcome in outcomes:
            if outcome.failure:
                note(f"{outcome.name}: {outcome.failure.remedy}")
        note(f"The results are in {wanted.results}.")
    counted = [outcome for outcome in outcomes if not outcome.trial]
    codes = {outcome.failure.exit_code for outcome in counted if outcome.failure}
    return 3 if codes == {3} else int(bool(codes))


@command.command("report")
@click.argument("folders", nargs=-1, metavar="[RESULTS]...")
@_file_options
@_cell_option
@click.option("--out", metavar="DIR", help="Write index.html, report.md and report.json there.")
@click.option(
    "--previous",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The report.json of the night before. Default: the one in --out.",
)
@output_options
def report(
    folders: tuple[str, ...], out: str | None, previous: Path | None, as_json: bool, **options: Any
) -> None:
    """Merge the shards' results, and show what broke. With --file, also what is missing."""
    from rocmbuild import matrix

    if out:
        matrix.require_own_files(user_path(out))
        if (user_path(out) / matrix.REPORT_FILE).exists():
            previous = previous or user_path(out)
    night = matrix.make_report(
        folders or ["dist/matrix"],
        _read(options) if typed("file") or options["names"] else None,
        matrix.read_report(previous) if previous else None,
    )
    if out:
        matrix.write_report(night, out)
    if as_json:
        print_json(night)
    else:
        say(matrix.render_markdown(night).rstrip())
