from typing import Any

import click

from rocmbuild._paths import user_path
from rocmbuild._text import format_size, printable_line
from rocmbuild.cli._build_options import mirror_option
from rocmbuild.cli._image import typed
from rocmbuild.cli._options import output_options, setting
from rocmbuild.cli._output import note, print_json, say
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._registry import registry_option, require_registry, sign_option
from rocmbuild.cli._select import request_from, resolve_options, select_options, shape_options
from rocmbuild.errors import InputError
from rocmbuild.plan import EMULATED_LABELS, EVIDENCE_LABELS


@click.command("push")
@click.argument("result", required=False, metavar="[FOLDER|IMAGE]")
@select_options
@shape_options
@registry_option
@sign_option
@mirror_option
@setting("--out", default="dist", metavar="DIR", help="Where results went. Default: dist.")
@click.option(
    "--smoke-only", is_flag=True, help="Add smoke results, also failures, to a published release."
)
@output_options
def command(result: str | None, smoke_only: bool, as_json: bool, **options: Any) -> None:
    """Publish a build's image, wheels, libraries and record."""
    from rocmbuild.publish import (
        Registry,
        attach,
        command_line,
        push,
        record_by_name,
        record_for_plan,
    )
    from rocmbuild.records import emulation_failures

    if result is not None and (clash := [x for x in vars(request_from(options)) if typed(x)]):
        raise click.UsageError(f"Name a result or select one by its {clash[0]}, not both.")
    address = require_registry(options["registry"])
    sign = None if smoke_only else options["sign"]
    with (
        Progress() as progress,
        Registry(address, writing=True, reporter=progress, sign=sign) as registry,
    ):
        if result is not None:
            record = record_by_name(result)
        else:
            plan, out = resolve_options(options).plan, user_path(options["out"])
            record = record_for_plan(plan, out, command_line("build", request_from(options)))
        if smoke_only and not (record.emulation or any(one.card for one in record.smoke)):
            raise InputError(
                "no-smoke-result",
                f"{record.plan.name} has not been tested on a card here.",
                "Run `rocmbuild smoke` first.",
            )
        if smoke_only:
            release = attach(record, registry)
        else:
            release = push(record, registry, options["mirrors"])
    tags = [registry.reference(release.tag), registry.reference(release.fixed_tag)]
    if as_json:
        image = tags[1] if release.plan.image else None
        files = {"wheels": release.wheels, "libraries": release.libraries}
        facts = {"tags": tags, "emulated": release.emulated, "release": release}
        print_json({"schema": 1, "image": image, **files, **facts})
        return
    say(f"moving    {tags[0]}")
    say(f"fixed     {tags[1]}")
    if release.image_size:
        say(f"image     {format_size(release.image_size)} to download")
    for artifact in release.artifacts:
        say(f"file      {artifact.name}  {format_size(artifact.size)}")
    for one in release.smoke:
        say(
            printable_line(
                f"smoke     {one.status} on {one.card and one.card.name}, {one.date:.10}"
            )
        )
    say(f"evidence  {release.evidence}: {EVIDENCE_LABELS[release.evidence]}")
    if release.plan.image:
        say(f"emulated  {f'yes: it {EMULATED_LABELS}' if release.emulated else 'no'}")
    if emulation_failures(release.emulation):
        note(f"warning: it is {release.emulation_summary}.")
