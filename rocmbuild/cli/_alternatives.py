"""What `plan` and `doctor` say of other ways."""

from collections.abc import Sequence

from rocmbuild.cli._output import say, say_wrapped
from rocmbuild.plan import Alternative, OtherStack


def print_other_ways(stacks: Sequence[OtherStack], alternatives: Sequence[Alternative]) -> None:
    """A command stays on one line, so that it can be copied."""
    if stacks:
        say("\nOther stacks for this card:")
    for stack in stacks:
        say_wrapped(f"{stack.what}:", "  ")
        say(f"    {stack.command}")
    if alternatives:
        say("\nWithout compiling, and without rocmbuild:")
    for one in alternatives:
        say_wrapped(f"{one.what} (as of {one.checked}, from {one.source}):", "  ")
        say(f"    {one.command}")
