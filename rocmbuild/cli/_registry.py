"""Holds the options and output that the commands with a registry share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rocmbuild._text import format_size
from rocmbuild.cli._options import setting, typed
from rocmbuild.cli._output import say
from rocmbuild.cli._progress import Progress
from rocmbuild.errors import InputError
from rocmbuild.plan import EMULATED_LABELS, EVIDENCE_LABELS, format_full_check

if TYPE_CHECKING:
    from rocmbuild.publish import Registry
    from rocmbuild.records import Record, SmokeResult

registry_option = setting(
    "--registry", metavar="HOST[/REPOSITORY]", help="The OCI registry that holds the releases."
)
sign_option = setting(
    "--sign", metavar="KEY|identity", help="Sign with this cosign key, or as the running workflow."
)
full_check_option = click.option(
    "--full-check/--no-full-check",
    default=True,
    help="Before publishing, run the full check on the software GPU if the build lacks it.",
)
trust_option = setting(
    "--trust",
    multiple=True,
    metavar="KEY|identity=WORKFLOW",
    help="Take only what this cosign key, or this workflow, has signed; '' verifies nothing.",
)


def typed_trust(given: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return --trust if it was typed. ``Registry`` applies the settings itself."""
    return given if typed("trust") else None


@contextmanager
def open_registry(address: str | None, **options: Any) -> Iterator["Registry"]:
    """Yield the registry, whose ``reporter`` shows the progress. ``options`` are its own."""
    from rocmbuild.publish import Registry

    if not address:
        raise InputError(
            "no-registry",
            "No registry was named, and rocmbuild has no default.",
            "Give --registry, set ROCMBUILD_REGISTRY, or put `registry:` in the config file. "
            "There is no public one: `rocmbuild build` compiles an image.",
        )
    with Progress() as progress, Registry(address, reporter=progress, **options) as registry:
        yield registry


def print_evidence(evidence: str, emulated: bool | None, checks: Iterable["SmokeResult"]) -> None:
    from rocmbuild.records import summarize_full_checks

    say(f"evidence  {evidence}: {EVIDENCE_LABELS[evidence]}")
    if emulated is not None:
        say(f"emulated  {f'yes: it {EMULATED_LABELS}' if emulated else 'no'}")
    for check in summarize_full_checks(checks):
        say(f"checked   its full check {format_full_check(check)}")


def print_record(record: "Record", *, files: bool = True, evidence: str | None = None) -> None:
    from rocmbuild.records import INSTALL_FILE

    if record.image:
        say(f"image     {record.image}  {format_size(record.image_size or 0)}")
    for label, artifacts in (("wheel", record.wheels), ("library", record.libraries)):
        for artifact in artifacts if files else ():
            kind = "programs" if artifact.holds_programs else label
            say(f"{kind:<9} {artifact.path}  {format_size(artifact.size)}")
            say(f"          sha256 {artifact.sha256}")
    if files and (note := Path(record.folder, INSTALL_FILE)).is_file():
        say(f"install   {note}")
    say(f"record    {record.folder}/record.json")
    if record.log:
        say(f"log       {record.log}")
    emulated = record.emulated if record.image else None
    print_evidence(evidence or record.evidence, emulated, record.full_checks)
    for card, version in record.plan.overrides.items():
        setter = "; `rocmbuild run` sets it" if record.image else ""
        say(f"{card} needs HSA_OVERRIDE_GFX_VERSION={version}{setter}.")
