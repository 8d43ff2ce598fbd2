import click

from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import print_json, say
from rocmbuild.cli._registry import open_registry, registry_option


@click.command("prune")
@registry_option
@click.option("--yes", is_flag=True, help="Remove them. Without it, they are only listed.")
@output_options
def command(registry: str | None, yes: bool, as_json: bool) -> None:
    """List a registry's old releases; the newest of each name stays."""
    from rocmbuild.publish import old_releases, remove_releases, unfinished_removals

    with open_registry(registry, deleting=yes) as place:
        old = old_releases(place)
        tags = [*(release.fixed_tag for release in old), *unfinished_removals(place)]
        if yes:
            remove_releases(place, old)
    if as_json:
        print_json({"schema": 1, "old": tags, "removed": tags if yes else []})
        return
    for tag in tags:
        say(tag)
    if not tags:
        say(f"{place} holds no old release.")
    elif yes:
        say("Removed. The registry's own garbage collection frees their space.")
    else:
        say("Nothing was removed; --yes removes these.")
