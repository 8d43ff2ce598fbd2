from collections import defaultdict
from typing import Any

import click

from rocmbuild.catalog import load_catalog
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import print_json, print_table, say
from rocmbuild.cli._select import request_from, select_options
from rocmbuild.plan import Offer, offers
from rocmbuild.plan._evidence import IN_WORDS


@click.command("list")
@select_options
@output_options
def command(as_json: bool, **options: Any) -> None:
    """List what can be built, with its evidence."""
    builds = offers(request_from(options), load_catalog(options["recipes"]))
    if as_json:
        print_json({"schema": 1, "builds": builds})
    else:
        _print_offers(builds)


def _print_offers(builds: list[Offer]) -> None:
    """One row for all the Pythons and targets of a stack that have the same evidence."""
    targets = defaultdict(list)
    for build in builds:
        framework = f"{build.framework.name} {build.framework.version}{'*' * build.inferred}"
        targets[framework, build.rocm, build.evidence, build.python].append("+".join(build.gfx))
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
    for level, words in IN_WORDS.items():
        if any(build.evidence == level for build in builds):
            say(f"{level}: {words}.")
    if any(build.inferred for build in builds):
        say("*: the pairing with this ROCm is only inferred.")
    say("Some cards run a sibling's code; `rocmbuild plan --gfx CARD` says which.")
