"""Which GPU code the kept targets might read."""

import re
from typing import FrozenSet, Iterable, NamedTuple

# The first digit fixes the length, which tells gfx908 from the 0x78 units in "gfx90878.db".
PROCESSOR = r"gfx(?:[0-9]+(?:-[0-9]+)?-generic|[6-9][0-9][0-9a-f]|[1-5][0-9]{2}[0-9a-f])"
_TARGET = re.compile("(" + PROCESSOR + r")((?::(?:xnack|sramecc)[+-])*)")
_OPPOSITE = str.maketrans("+-", "-+")


class Target(NamedTuple):
    processor: str
    features: FrozenSet[str]

    def __str__(self) -> str:
        return ":".join([self.processor, *sorted(self.features)])


def parse_target(text: str) -> Target:
    match = _TARGET.fullmatch(text)
    if match is None:
        raise ValueError(text)
    return Target(match.group(1), frozenset(match.group(2).split(":")[1:]))


def is_generic(processor: str) -> bool:
    return processor.endswith("-generic")


def _generation(processor: str) -> str:
    return processor.partition("-")[0] if is_generic(processor) else processor[:-2]


def might_read(kept: Iterable[Target], processor: str) -> bool:
    """Errs towards yes: a generic's members shift between releases, but only in its generation."""
    if is_generic(processor):
        return any(_generation(target.processor) == _generation(processor) for target in kept)
    return any(target.processor == processor for target in kept)


def serves(code: Target, target: Target) -> bool:
    """Whether ``code`` was compiled for ``target``, by name or as a generic of its family."""
    if any(feature.translate(_OPPOSITE) in target.features for feature in code.features):
        return False
    if is_generic(code.processor):
        return target.processor.startswith("".join(code.processor.split("-")[:-1]))
    return code.processor == target.processor
