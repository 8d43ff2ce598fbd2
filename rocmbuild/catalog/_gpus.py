"""Look up GPUs, and parse targets as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, cached_property

from rocmbuild import _yaml
from rocmbuild.catalog._card_names import CardNames
from rocmbuild.catalog._tables import Gpu, GpuFile, Product
from rocmbuild.catalog._target import Target, split_targets
from rocmbuild.errors import InputError
from rocmbuild.payload.slim import code_serves

# A target as rocminfo, a compiler or a log prints it, with what may stand before it.
_STATED = re.compile(
    r"(?:[a-z_ ]+[:=]\s*)?['\"]?(?:(?:hip(?:v4)?-)?amdgcn-amd-amdhsa--?)?"
    r"(gfx[0-9a-f]+)((?:\s*:[^:'\"]*|\+(?:xnack|sram-ecc))*)['\"]?"
)
_WITH_FEATURES = re.compile(r"(.+?)((?:\s*:\s*(?:xnack|sram-?ecc)[^:]*)*)", re.DOTALL)
# rocm_agent_enumerator prints this for the processor.
_CPU_AGENT = "gfx000"


class GpuTable:
    """The known targets by name, and the ways to find one."""

    def __init__(self, gpus: dict[str, Gpu]) -> None:
        self.gpus = gpus

    @cached_property
    def _names(self) -> CardNames:
        return CardNames(self.gpus)

    def serves(self, code: Target, card: Target) -> bool:
        """Tell whether code compiled for ``code`` loads on ``card``, without an override."""
        gpu = self.gpus.get(card.name)
        return code_serves(str(code), str(card), gpu.generic if gpu else None)

    def any_serves(self, code_ids: Iterable[str], card: Target) -> bool:
        """Tell whether one of a library's or a build's target ids serves ``card``."""
        return any(self.serves(Target.from_id(code), card) for code in code_ids)

    def sibling(self, card: Target) -> Target | None:
        """Return the target whose code ``card`` runs safely under HSA_OVERRIDE_GFX_VERSION."""
        gpu = self.gpus.get(card.name)
        return Target(gpu.runs_as, card.features) if gpu and gpu.runs_as else None

    def with_generic(self, card: Target) -> str:
        """Return the card as the slimming inside an image takes it:
        ``gfx906:xnack-/gfx9-generic``."""
        generic = self.gpus[card.name].generic
        return f"{card}/{generic}" if generic else str(card)

    def by_pci_id(self, device: int) -> tuple[str, Product] | None:
        """Return the target and the product of an AMD PCI device id."""
        for name, gpu in self.gpus.items():
            for product in gpu.products:
                if f"{device:04x}" in product.pci_ids:
                    return name, product
        return None

    def parse(self, typed: str | Iterable[str]) -> tuple[Target, ...]:
        """Parse targets or card names, separated by commas or semicolons. Return them sorted, each
        once."""
        words = split_targets(typed)
        words = [word for word in words if word != _CPU_AGENT] or words
        if not words:
            raise InputError("bad-gfx", "The GPU target is empty.", "Give one, such as gfx803.")
        targets = {self._parse_one(word) for word in words}
        return tuple(sorted(targets, key=lambda target: (target.version, target.features)))

    def _parse_one(self, word: str) -> Target:
        # Names bring grep's colours along, and a web page's spaces, dashes and quotes.
        word = re.sub(r"\x1b\[[0-9;]*[mK]", "", word)
        word = unicodedata.normalize("NFKC", re.sub("[™®\ufeff\u200b]", " ", word)).strip()
        word = re.sub("[\u2010-\u2015]", "-", re.sub("[\u2018-\u201f]", '"', word))
        stated = _STATED.fullmatch(word.lower())
        if stated and stated[1] in self.gpus:
            name, features = stated.groups()
        else:
            parts = _WITH_FEATURES.fullmatch(word)
            card, features = parts.groups() if parts else (word, "")
            name = self._names.target_of(card)
        # Before ROCm 4.1 a feature that is on was written gfx906+sram-ecc.
        features = re.sub(r"\+(xnack|sramecc)", r":\1+", features.lower().replace("m-e", "me"))
        settings = [setting.strip() for setting in features.split(":")[1:]]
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


@cache
def shipped_gpus() -> GpuTable:
    return GpuTable(_yaml.load_table("gpus.yaml", GpuFile).gpus)
