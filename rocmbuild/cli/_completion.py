import click
from click.shell_completion import get_completion_class

from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import print_json


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "fish", "zsh"]))
@output_options
def command(shell: str, as_json: bool) -> None:
    """Print the script that completes commands, flags, targets and releases.

    For bash or zsh, add this to its start file: eval "$(rocmbuild completion SHELL)"
    """
    completer, root = get_completion_class(shell), click.get_current_context().find_root()
    assert completer is not None
    script = completer(root.command, {}, "rocmbuild", "_ROCMBUILD_COMPLETE").source()
    if as_json:
        print_json({"schema": 1, "script": script})
    else:
        click.echo(script)
