"""Find the command, and turn every failure into a message and an exit code."""

import errno
import importlib
import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from rocmbuild import __version__
from rocmbuild.cli._examples import EXAMPLES, with_examples
from rocmbuild.cli._output import note, print_json
from rocmbuild.errors import FailedError, InputError, MachineError, RocmbuildError

# Each is the `command` of the module rocmbuild.cli._NAME, imported only when it is needed.
COMMANDS = tuple(path for path in EXAMPLES if " " not in path)
_LOGIN = re.compile(r"://|:.*@(?!sha256:)")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return with_examples(
            importlib.import_module(f"rocmbuild.cli._{cmd_name}").command, cmd_name
        )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rocmbuild")
@click.option("--debug", is_flag=True, expose_value=False, help="Show a traceback on errors.")
def group() -> None:
    """Build GPU frameworks from source for the AMD cards that the official binaries skip."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command line and exit."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    own = words[: words.index("--")] if "--" in words else words
    # Being told to stop must run the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        code = group.main(words, "rocmbuild", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as request:
        request.show()
        code = 2
    except (click.Abort, KeyboardInterrupt):
        note("Interrupted.")
        code = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    except Exception as cause:
        error = _as_rocmbuild_error(cause)
        _print_error(error, cause, own)
        code = error.exit_code
    sys.exit(code or 0)


def _print_error(error: RocmbuildError, cause: Exception, words: Sequence[str]) -> None:
    """Print it without the secrets of the proxies, the mirrors, or any address in ``words``."""
    import traceback

    from rocmbuild._config import load_config
    from rocmbuild._secrets import Secrets

    given = [*words, *os.environ.get("ROCMBUILD_MIRROR", "").splitlines()]
    with suppress(RocmbuildError, OSError):
        given += load_config().mirror
    # An address may follow any = sign, as in --mirror=FROM=TO.
    addresses = [
        word.split("=", count)[-1] for word in given if _LOGIN.search(word) for count in range(3)
    ]
    redact = Secrets(addresses).redact
    message, remedy = redact(error.message), redact(error.remedy)
    if "--debug" in words:
        note(redact("".join(traceback.format_exception(cause)).rstrip()))
    if "--json" in words:
        print_json({"error": {"id": error.id, "message": message, "remedy": remedy}})
    note(f"error: {message}\n{remedy}")


def _as_rocmbuild_error(cause: Exception) -> RocmbuildError:
    if isinstance(cause, RocmbuildError):
        return cause
    if isinstance(cause, click.ClickException):
        context = getattr(cause, "ctx", None)
        command = context.command_path if context else "rocmbuild"
        return InputError("usage", cause.format_message(), f"See `{command} --help`.")
    if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
        return MachineError("no-disk", f"The disk is full: {cause}", "Free some space and retry.")
    if isinstance(cause, OSError) and cause.filename is not None:
        return InputError("bad-path", f"{cause.filename}: {cause.strerror}.", "Check the path.")
    return FailedError(
        "internal-error",
        f"Internal error: {cause!r}",
        "Run it again with --debug, and report what it prints.",
    )
