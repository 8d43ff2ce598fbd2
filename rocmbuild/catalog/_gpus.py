"""The GPU table, and targets as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

import msgspec

from rocmbuild import _yaml
from rocmbuild._paths import DATA
from rocmbuild._text import spelling_hint
from rocmbuild._yaml import ANY_CASE, Line, Model, Name
from rocmbuild.errors import InputError

Gfx = Annotated[
    str,
    ANY_CASE,
    msgspec.Meta(pattern=r"^gfx\d{1,2}[0-9a-f]{2}$(?!\n)", description="a target such as gfx803"),
]
_PciId = Annotated[
    str, ANY_CASE, msgspec.Meta(pattern=r"^[0-9a-f]{4}$", description="four hexadecimal digits")
]
_BRAND_WORDS = re.compile(r"\((?:tm|r)\)|amd|ati\b|radeon|instinct|graphics|series|[^a-z0-9]")


class Product(Model, frozen=True, kw_only=True):
    """Cards that share a chip."""

    names: tuple[Line, ...]
    pci_ids: tuple[_PciId, ...] = ()


class Gpu(Model, frozen=True, kw_only=True):
    """One gfx target."""

    products: tuple[Product, ...] = ()
    wave: Literal[32, 64]
    features: tuple[Literal["sramecc", "xnack"], ...] = ()
    generic: Name | None = None
    integrated: bool = False
    runs_as: Gfx | None = None
    runs_as_note: Line = ""


class GpuFile(Model, frozen=True, kw_only=True):
    format: Literal[1]
    gpus: dict[Gfx, Gpu]


@dataclass(frozen=True, order=True)
class Target:
    """A processor, with the feature settings that were stated for it (``xnack-``)."""

    name: str
    features: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ":".join((self.name, *self.features))

    @property
    def label(self) -> str:
        """The form that is legal in tags and wheel versions."""
        words = (word[:-1] + ("on" if word[-1] == "+" else "off") for word in self.features)
        return ".".join((self.name, *words))

    @property
    def version(self) -> tuple[int, int, int]:
        return int(self.name[3:-2]), int(self.name[-2], 16), int(self.name[-1], 16)

    @property
    def override(self) -> str:
        """The HSA_OVERRIDE_GFX_VERSION that makes a GPU pose as this one."""
        return ".".join(map(str, self.version))


class GpuTable:
    """The known targets by name, and the ways to find one."""

    def __init__(self, gpus: dict[str, Gpu]) -> None:
        self.gpus = gpus
        self._by_card = {
            _card_key(card): name
            for name, gpu in gpus.items()
            for product in gpu.products
            for card in product.names
        }

    def by_pci_id(self, device: int) -> tuple[str, Product] | None:
        """The target and the product of an AMD PCI device id."""
        for name, gpu in self.gpus.items():
            for product in gpu.products:
                if f"{device:04x}" in product.pci_ids:
                    return name, product
        return None

    def parse(self, typed: str | Iterable[str]) -> tuple[Target, ...]:
        """Targets or card names, separated by commas or semicolons; sorted, each once."""
        text = typed if isinstance(typed, str) else ",".join(typed)
        # Names that are copied from a web page bring no-break spaces along.
        text = unicodedata.normalize("NFKC", text.replace("™", ""))
        words = [word.strip() for word in re.split(r"[,;]", text) if word.strip()]
        if not words:
            raise InputError("bad-gfx", "The GPU target is empty.", "Give one, such as gfx803.")
        targets = {self._parse_one(word) for word in words}
        return tuple(sorted(targets, key=lambda target: (target.version, target.features)))

    def _parse_one(self, word: str) -> Target:
        head, *settings = (part.strip() for part in word.lower().split(":"))
        card = _card_key(head) if re.fullmatch(r"[\w ()®-]+", head) else ""
        name = next((one for one in (card, f"gfx{card}") if one in self.gpus), None)
        name = name or self._by_card.get(card) or self._by_card.get(f"rx{card}")
        if name is None:
            raise InputError(
                "unknown-gfx",
                f"{word!r} is not a GPU target or card that rocmbuild knows."
                + spelling_hint(card, self.gpus if card.startswith("gfx") else self._by_card),
                "Give a target such as gfx803 or a card such as 'RX 580'; "
                "`rocmbuild doctor` names the cards in this machine.",
            )
        known = self.gpus[name].features
        for setting in settings:
            if setting[:-1] not in known or setting[-1] not in "+-":
                forms = ", ".join(f"{feature}+ or {feature}-" for feature in known)
                raise InputError(
                    "bad-gfx",
                    f"{name} has no feature setting {setting!r}.",
                    f"It takes {forms}." if known else f"Write plain {name}.",
                )
        if len({setting[:-1] for setting in settings}) < len(set(settings)):
            raise InputError("bad-gfx", f"{word!r} turns a feature on and off.", "Choose one.")
        return Target(name, tuple(sorted(set(settings))))


def _card_key(card: str) -> str:
    return _BRAND_WORDS.sub("", re.sub(r"\b\d+ ?gb?$", "", card.lower()))


@cache
def shipped_gpus() -> GpuTable:
    return GpuTable(_yaml.load(DATA / "recipes" / "gpus.yaml", GpuFile).value.gpus)
