"""Define a GPU target, and split lists of targets as people type them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rocmbuild._yaml import split_by

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"

# A comma in brackets, or in the vendor's name, belongs to a line that lspci or glxinfo printed.
_ITEM = re.compile(
    r"(?:\x1b\[[0-9;]*[mK]|\([^()\n]*\)|\[[^\[\]\n]*\]|,\s*(?:Inc|Ltd)\b|[^,;\r\n])+", re.IGNORECASE
)
_TARGET_WORD = re.compile(r"gfx\S+", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Target:
    """A processor, with the feature settings that were stated for it (``xnack-``)."""

    name: str
    features: tuple[str, ...] = ()

    @classmethod
    def from_id(cls, target_id: str) -> "Target":
        """Parse a stored id. What users type goes to ``GpuTable.parse``."""
        name, *features = target_id.split(":")
        return cls(name, tuple(sorted(features)))

    def __str__(self) -> str:
        return ":".join((self.name, *self.features))

    @property
    def label(self) -> str:
        """Return the form that is legal in tags and wheel versions."""
        words = (word[:-1] + ("on" if word[-1] == "+" else "off") for word in self.features)
        return ".".join((self.name, *words))

    @property
    def version(self) -> tuple[int, int, int]:
        return int(self.name[3:-2]), int(self.name[-2], 16), int(self.name[-1], 16)

    @property
    def override(self) -> str:
        """Return the HSA_OVERRIDE_GFX_VERSION that makes a GPU report this target."""
        return ".".join(map(str, self.version))


def split_targets(typed: str | Iterable[str]) -> list[str]:
    """Split a list at commas, semicolons and line ends, and between gfx names."""
    items: list[str] = []
    for text in [typed] if isinstance(typed, str) else typed:
        for item in _ITEM.findall(text):
            words = item.split()
            items += words if all(map(_TARGET_WORD.fullmatch, words)) else [item.strip()]
    return items


# In a file, targets are separated as on the command line.
TARGET_LIST = split_by(split_targets)
