"""Decide which GPU code the kept targets might read."""

import re
from typing import FrozenSet, Iterable, NamedTuple, Optional

# The first digit fixes the length, which tells gfx908 from the 0x78 units in "gfx90878.db".
PROCESSOR = r"gfx(?:[0-9]+(?:-[0-9]+)?-generic|[6-9][0-9][0-9a-f]|[1-5][0-9]{2}[0-9a-f])"
_TARGET = re.compile("(" + PROCESSOR + r")((?::(?:xnack|sramecc)[+-])*)(?:/(gfx[0-9-]+-generic))?")
_OPPOSITE = str.maketrans("+-", "-+")


class Target(NamedTuple):
    processor: str
    features: FrozenSet[str]
    generic: Optional[str] = None

    def __str__(self) -> str:
        return ":".join([self.processor, *sorted(self.features)])


def parse_target(text: str) -> Target:
    """Parse a target id. A card's generic family, which the catalog knows, may follow after a
    slash."""
    match = _TARGET.fullmatch(text)
    if match is None:
        raise ValueError(text)
    return Target(match.group(1), frozenset(match.group(2).split(":")[1:]), match.group(3))


def is_generic(processor: str) -> bool:
    return processor.endswith("-generic")


def _generation(processor: str) -> str:
    return processor.partition("-")[0] if is_generic(processor) else processor[:-2]


def might_read(kept: Iterable[Target], processor: str) -> bool:
    """Tell whether a kept target might read it. A generic's members shift between releases, so all
    of its generation count."""
    if is_generic(processor):
        return any(_generation(target.processor) == _generation(processor) for target in kept)
    return any(target.processor == processor for target in kept)


def serves(code: Target, target: Target) -> bool:
    return code_serves(str(code), str(target), target.generic)


def code_serves(code: str, card: str, generic: Optional[str]) -> bool:
    """Tell whether code for the target id ``code`` loads on ``card``, whose family is ``generic``.

    A feature that either side leaves open is no obstacle. The catalog, and through it the plan and
    the audit, ask this function too.
    """
    processor, *settings = code.split(":")
    card_processor, *card_settings = card.split(":")
    conflict = any(setting.translate(_OPPOSITE) in card_settings for setting in settings)
    return processor in (card_processor, generic) and not conflict
