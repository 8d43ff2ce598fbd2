from typing import Any, BinaryIO

import click

from rocmbuild._paths import user_path
from rocmbuild._text import format_size, printable_line
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._build_options import mirror_option
from rocmbuild.cli._options import output_options, setting, typed
from rocmbuild.cli._output import note, print_json, say
from rocmbuild.cli._registry import (
    full_check_option,
    open_registry,
    print_evidence,
    registry_option,
    sign_option,
)
from rocmbuild.cli._select import request_from, resolve_options, select_options, shape_options
from rocmbuild.errors import InputError
from rocmbuild.records import Record, emulation_failures, read_report


@click.command("push")
@click.argument("result", required=False, metavar="[FOLDER|IMAGE]")
@select_options
@shape_options
@registry_option
@sign_option
@full_check_option
@mirror_option
@setting("--out", default="dist", metavar="DIR", help="Where results went. Default: dist.")
@click.option(
    "--smoke-only", is_flag=True, help="Add smoke results, also failures, to a published release."
)
@click.option(
    "--report",
    type=click.File("rb"),
    help="Check someone's `smoke --report` against its release, and attach it. - reads stdin.",
)
@click.option("--reporter", metavar="NAME", help="Who sent the --report.")
@output_options
def command(
    result: str | None,
    smoke_only: bool,
    report: BinaryIO | None,
    reporter: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Publish a build's image, wheels, libraries and record."""
    from rocmbuild import publish
    from rocmbuild.container import FullOptions

    selectors = list(filter(typed, vars(request_from(options))))
    if result is not None and selectors:
        raise click.UsageError(f"Name a result or select one by its {selectors[0]}, not both.")
    if (report is None) != (reporter is None) or (report and (result or selectors)):
        raise click.UsageError("Give --report FILE with --reporter NAME, and name no build.")
    catalog = load_catalog(options["recipes"])
    sign = None if smoke_only or report else options["sign"]
    with open_registry(options["registry"], writing=True, sign=sign) as registry:
        if report:
            sent = read_report(report.read(), "the report")
            release = publish.attach_report(sent, reporter or "", registry, catalog)
        elif smoke_only:
            release = publish.attach(_require_results(_record(result, options)), registry)
        else:
            release = publish.push(
                _record(result, options),
                registry,
                options["mirrors"],
                catalog=catalog,
                full_check=FullOptions() if options["full_check"] else None,
            )
    tags = [registry.reference(release.tag), registry.reference(release.fixed_tag)]
    if as_json:
        image = tags[1] if release.plan.image else None
        files = {"wheels": release.wheels, "libraries": release.libraries}
        facts = {"tags": tags, "emulated": release.emulated, "release": release}
        facts["fully_checked"] = release.fully_checked
        print_json({"schema": 1, "image": image, **files, **facts})
        return
    say(f"moving    {tags[0]}")
    say(f"fixed     {tags[1]}")
    if release.image_size:
        say(f"image     {format_size(release.image_size)} to download")
    for artifact in release.artifacts:
        say(f"file      {artifact.name}  {format_size(artifact.size)}")
    for test in release.smoke:
        card = test.card.name if test.card else ""
        sender = f", reported by {test.reported_by}" if test.reported_by else ""
        kind = "full" if test.full else "smoke"
        say(printable_line(f"{kind:<9} {test.status} on {card}, {test.date:.10}{sender}"))
    print_evidence(release.evidence, release.emulated if release.plan.image else None, ())
    if release.plan.image:
        say(printable_line(f"checked   {release.full_check_summary}"))
    if emulation_failures(release.emulation):
        note(f"warning: it is {release.emulation_summary}.")


def _record(result: str | None, options: dict[str, Any]) -> Record:
    from rocmbuild.publish import command_line, record_by_name, record_for_plan

    if result is not None:
        return record_by_name(result)
    plan, out = resolve_options(options).plan, user_path(options["out"])
    return record_for_plan(plan, out, command_line("build", request_from(options)))


def _require_results(record: Record) -> Record:
    if not (record.emulation or any(result.card for result in record.smoke)):
        raise InputError(
            "no-smoke-result",
            f"{record.plan.name} has not been tested on a card here.",
            "Run `rocmbuild smoke` first.",
        )
    return record
