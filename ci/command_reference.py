"""Write docs/commands.md from the commands' own help: python ci/command_reference.py"""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).parent.parent))

from ci.support_table import table
from rocmbuild.cli._main import group

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
EVERYWHERE = ("--json", "--debug")


def commands(context: click.Context) -> Iterator[click.Context]:
    """Yield the context of each command below a group, without the groups themselves."""
    parent = context.command
    if not isinstance(parent, click.Group):
        yield context
        return
    for name in parent.list_commands(context):
        yield from commands(click.Context(parent.get_command(context, name), context, name))


def flag_table(context: click.Context, common: bool) -> str:
    """Return the flags that all commands have, or else those that only some have."""
    records = (
        option.get_help_record(context)
        for option in context.command.params
        if isinstance(option, click.Option) and (option.opts[-1] in EVERYWHERE) == common
    )
    rows = [(f"`{flag}`", " ".join(text.split())) for flag, text in filter(None, records)]
    return table(("Flag", "Meaning"), rows) if rows else ""


def title(context: click.Context) -> str:
    return context.command_path.removeprefix("rocmbuild ")


def section(context: click.Context) -> str:
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    examples = "\n".join(line.strip() for line in command.epilog.splitlines()[2:])
    parts = [
        f"## {title(context)}",
        f"`{usage}`",
        inspect.cleandoc(command.help),
        f"```sh\n{examples}\n```",
        flag_table(context, common=False),
    ]
    return "\n\n".join(filter(None, parts))


def page() -> str:
    contexts = list(commands(click.Context(group, info_name="rocmbuild")))
    links = (f"[{name}](#{name.replace(' ', '-')})" for name in map(title, contexts))
    parts = [
        "# Commands",
        "`python ci/command_reference.py` generates this page from the commands' `--help`.",
        ", ".join(links),
        "Some flags are also [settings](reference.md#settings). Every command takes these:",
        flag_table(contexts[0], common=True),
        *map(section, contexts),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
