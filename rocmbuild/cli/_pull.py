from typing import TYPE_CHECKING, Any

import click

from rocmbuild._paths import user_path
from rocmbuild._text import format_size, printable_line
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._options import output_options, setting, typed
from rocmbuild.cli._output import note, print_json, say
from rocmbuild.cli._registry import (
    open_registry,
    print_record,
    registry_option,
    trust_option,
    typed_trust,
)
from rocmbuild.cli._select import for_host, request_from, select_options, shape_options
from rocmbuild.host import kernel_warning
from rocmbuild.plan import EVIDENCE_LABELS, Request
from rocmbuild.records import INSTALL_FILE

if TYPE_CHECKING:
    from rocmbuild.publish import Match


@click.command("pull")
@click.argument("tag", required=False)
@select_options
@shape_options
@registry_option
@trust_option
@setting("--out", default="dist", metavar="DIR", help="Where results go. Default: dist.")
@click.option(
    "--wheels", "folder", metavar="DIR", help="Fetch no image, only the files. Needs no Docker."
)
@click.option("--image-only", is_flag=True, help="Fetch no wheels or libraries.")
@output_options
def command(
    tag: str | None, folder: str | None, image_only: bool, as_json: bool, **options: Any
) -> None:
    """Fetch the best published build for a card, or the one of that TAG."""
    from rocmbuild.publish import find, pull, pull_files, require_replaceable

    if folder is not None and image_only:
        raise click.UsageError("Give --wheels or --image-only, not both.")
    catalog = load_catalog(options["recipes"])
    request = for_host(_request(tag, options), catalog)
    with open_registry(options["registry"], trust=typed_trust(options["trust"])) as registry:
        match = find(registry, request, catalog, tag=tag)
        release = match.release
        _announce(match, image=folder is None, files=not image_only)
        if warning := kernel_warning(release.plan, catalog):
            note(warning)
        if folder is not None:
            require_replaceable(user_path(folder), release, registry)
            record = pull_files(release, registry, folder, match.overrides)
        else:
            out = None if image_only else options["out"]
            if out is not None:
                require_replaceable(user_path(out) / release.plan.name, release, registry)
            record = pull(release, registry, out, match.overrides, catalog)
    if as_json:
        print_json(
            {
                "schema": 1,
                "image": record.image,
                "wheels": () if image_only else record.wheels,
                "libraries": () if image_only else record.libraries,
                "folder": record.folder,
                "evidence": match.evidence,
                "emulated": record.emulated,
                "fully_checked": release.fully_checked,
                "source": registry.reference(release.fixed_tag),
                "signer": registry.signer_of(release),
                "plan": record.plan,
            }
        )
        return
    print_record(record, files=not image_only, evidence=match.evidence)
    if folder is not None:
        say(f"They need ROCm {record.plan.rocm} on this host: read {record.folder}/{INSTALL_FILE}")


def _request(tag: str | None, options: dict[str, Any]) -> Request:
    request = request_from(options)
    if tag is not None:
        of_the_machine = ("gfx", "native", "cpu_level")
        if clash := [name for name in vars(request) if typed(name) and name not in of_the_machine]:
            raise click.UsageError(f"Name a tag or select a build by its {clash[0]}, not both.")
        request = Request(**{name: getattr(request, name) for name in of_the_machine})
    return request


def _announce(match: "Match", *, image: bool, files: bool) -> None:
    release = match.release
    sizes = [f"image {format_size(release.image_size)}"] if image and release.image_size else []
    if files:
        sizes.append(f"files {format_size(sum(file.size for file in release.artifacts))}")
    note(f"Pulling {release.plan.name}, built on {release.created[:10]} ({', '.join(sizes)})")
    note(f"Evidence: {match.evidence} ({EVIDENCE_LABELS[match.evidence]})")
    if release.reporters:
        note(printable_line(f"Its results include reports from {', '.join(release.reporters)}."))
    if release.plan.image:
        failed = any(result.status == "failed" for result in release.emulation)
        note(f"{'warning: it' if failed else 'It'} is {release.emulation_summary}.")
        note(printable_line(release.full_check_summary))
    if release.plan.custom:
        note(f"warning: it is {' and '.join(release.deviations) or 'not of the default options'}.")
    for warning in release.plan.warnings:
        note(f"warning: {printable_line(warning)}")
