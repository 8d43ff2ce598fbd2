"""Prints the other stacks and the alternatives that `plan` and `doctor` offer."""

from collections.abc import Sequence

from rocmbuild.cli._output import say, say_wrapped
from rocmbuild.plan import Alternative, OtherStack


def print_other_ways(stacks: Sequence[OtherStack], alternatives: Sequence[Alternative]) -> None:
    """Print each command on one line, so that it can be copied."""
    if stacks:
        say("\nOther stacks for this card:")
    for stack in stacks:
        say_wrapped(f"{stack.what}:", "  ")
        say(f"    {stack.command}")
    if alternatives:
        say("\nWithout compiling, and without rocmbuild:")
    for item in alternatives:
        say_wrapped(f"{item.what} (as of {item.checked}, from {item.source}):", "  ")
        say(f"    {item.command}")
