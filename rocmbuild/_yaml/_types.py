"""Define the types that models are made of."""

from collections.abc import Callable
from typing import Annotated

import msgspec

ANY_CASE = msgspec.Meta(extra={"any_case": True})
# For text that goes into a command or a source file, where NULL and the empty text are values.
VERBATIM = msgspec.Meta(extra={"verbatim": True})
# For a value that is a list with commas, and so may be written as a list too.
COMMA_LIST = msgspec.Meta(extra={"comma_list": True})
Name = Annotated[
    str,
    ANY_CASE,
    msgspec.Meta(
        pattern=r"^[a-z0-9][a-z0-9._+-]*$(?!\n)",
        max_length=100,
        description="a name of letters, digits and . _ + -",
    ),
]
Line = Annotated[
    str, msgspec.Meta(pattern=r"^[^\x00-\x1f\x7f]*$(?!\n)", description="one line of text")
]
Word = Annotated[Line, VERBATIM]


def split_by(split: Callable[[str], list[str]]) -> msgspec.Meta:
    """Return the annotation for a list's items, of which one text can hold several."""
    return msgspec.Meta(extra={"split": split})


class Model(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of everything that is read from YAML."""
