"""Find the target in a card's name as people paste it: from a shop, lspci, rocminfo or a log."""

import difflib
import re
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from rocmbuild import _yaml
from rocmbuild._yaml import Line, Model
from rocmbuild.catalog._tables import Gpu
from rocmbuild.errors import InputError

_Words = tuple[str, ...]

_PLAIN_TEXT = re.compile(r"[\w\s()\[\]/.,:+@=*#'\"-]+")
_BRAND = re.compile(r"\b(?:amd|ati|radeon|instinct|graphics|series|gpu)|[^a-z0-9]")
_MEMORY = re.compile(r"\b\d{1,3} ?gb?\b")
_WORD = re.compile(r"[a-z]+|\d+|/")
_TARGET = re.compile(r"(?<![a-z0-9])gfx\d{1,2}[0-9a-f]{2}(?![a-z0-9])")
_PCI_ID = re.compile(
    r"(?:\b1002:(?:0x)?|\[amd/ati\] device |(?:chip|device) id\W+(?:\d+\()?0x)([0-9a-f]{4})\b"
)
_LSPCI_CHIP = re.compile(r"\[amd(?:/ati)?\]([^\[]+)")
_NOT_THE_GPU = re.compile(r"audio|bridge|(?:up|down)stream port|\busb\b|coprocessor")
_OTHER_MAKER = re.compile(r"\b(?:nvidia|geforce|[gr]tx|quadro|tesla|intel|iris|arc|apple)(?![a-z])")
_PROCESSOR = re.compile(
    r"\b(?:ryzen|athlon)(?:[\s+_-]*(?:ai|max|pro|embedded|silver|gold|hx?|[3579](?!\d)))*"
    r"[\s+_-]*([a-z]?\d{1,4}[a-z0-9]*(?: (?:extreme|go|a)\b)?)"
)
_LAPTOP = (("m",), ("s",), ("mobile",), ("laptop",))
_ASK = (
    "Give a target such as gfx803 or a card such as 'RX 580'; "
    "`rocmbuild doctor` names the cards in this machine."
)


class _Group(Model, frozen=True, kw_only=True):
    what: Line
    names: tuple[Line, ...]
    pci_ids: dict[str, Line] = {}


class UnservedCard(NamedTuple):
    name: str
    what: str


class _UnservedFile(Model, frozen=True, kw_only=True):
    format: Literal[1]
    groups: tuple[_Group, ...]


class CardNames:
    """An index of the names in the GPU table. A name that several targets share maps to all."""

    def __init__(self, gpus: Mapping[str, Gpu]) -> None:
        self._gpus = gpus
        self._whole: dict[str, set[str]] = defaultdict(set)
        self._within: dict[_Words, set[str]] = defaultdict(set)
        self._spelled: dict[str, str] = {}
        self._pci_ids: dict[str, str] = {}
        self._processors: list[tuple[str, str]] = []
        for target, gpu in gpus.items():
            for product in gpu.products:
                self._pci_ids |= dict.fromkeys(product.pci_ids, target)
                self._processors += [(form.lower(), target) for form in product.processors]
                for name in product.names:
                    self._add(name, target)

    def _add(self, name: str, target: str) -> None:
        self._whole[_key(name)].add(target)
        self._spelled[_key(name)] = name
        words = _words(name)
        self._within[words].add(target)
        # "5700 XT" and "Vega 56" are clear without the RX, where a bare number is not.
        if words[:1] == ("rx",) and len(words) > 2 and {"xt", "xtx", "gre", "vega"} & set(words):
            self._within[words[1:]].add(target)

    def target_of(self, typed: str) -> str:
        """Return the one target that ``typed`` names, or an error that says why there is none."""
        text = re.sub(r"\((?:tm|r)\)", " ", typed.lower())
        if not _PLAIN_TEXT.fullmatch(text):
            raise _refusal(typed, "is not a GPU target or card that rocmbuild knows.")
        if _NOT_THE_GPU.search(text):
            raise _refusal(
                typed,
                "is another device than the GPU, and its name does not tell the card.",
                "Take the line of `lspci -nn` that says VGA or Display controller.",
            )
        found = self._targets(text)
        if len(found) == 1:
            return found.pop()
        if found:
            raise self._which(typed, found)
        raise self._unknown(typed, text)

    def _targets(self, text: str) -> set[str]:
        key = _key(text)
        if exact := {key, f"gfx{key}"} & self._gpus.keys():
            return exact if re.fullmatch(r"[\w ()-]+", text) else set()
        if len(whole := self._whole.get(key) or self._whole.get(f"rx{key}", set())) == 1:
            return set(whole)
        if (pci := _PCI_ID.search(text)) and pci[1] in self._pci_ids:
            return {self._pci_ids[pci[1]]}
        if _OTHER_MAKER.search(text) and "radeon" not in text:
            return set()
        mentions = self._mentions(text)
        # A stated target counts beside a card's name, not within just any words.
        if (stated := set(_TARGET.findall(text))) and (mentions or "radeon" in text):
            if not stated <= self._gpus.keys():
                return set()
            mentions.append(stated)
        # lspci names the chip, which is surer than the products that it lists in brackets.
        if (chip := _LSPCI_CHIP.search(text)) and (chips := self._mentions(chip[1])):
            targets = set.union(*chips)
            cards = {name for name in targets if not self._gpus[name].integrated}
            return cards or targets
        if not mentions and (model := re.fullmatch(r"\d{4}(?:g[et]?|u|h[sx]?)", key)):
            return self._of_processor(model[0])
        return (set.intersection(*mentions) or set.union(*mentions)) if mentions else set()

    def _mentions(self, text: str) -> list[set[str]]:
        """Return the targets of each processor and card that the text names."""
        mentions = [self._of_processor(model) for model in _PROCESSOR.findall(text)]
        text = _MEMORY.sub(" ", _PROCESSOR.sub(" ", text))
        words, at = _words(text), 0
        # No name begins within a word: the RS780M chipset is not a Radeon 780M.
        begins = [not text[: word.start()][-1:].isalnum() for word in _WORD.finditer(text)]
        while at < len(words):
            ends = range(min(at + 6, len(words)), at, -1) if begins[at] else ()
            end = next((end for end in ends if words[at:end] in self._within), 0)
            if end:
                mentions.append(self._of_card(words[at:end], words[end : end + 1]))
            at = end or at + 1
        return [targets for targets in mentions if targets]

    def _of_card(self, name: _Words, following: _Words) -> set[str]:
        """Return a card's targets. A laptop part need not have the chip of its desktop namesake."""
        targets = self._within[name]
        if name[-1].isdigit() and following in _LAPTOP and not self._is_integrated(targets):
            is_lettered = following in (("m",), ("s",))
            return set() if is_lettered else self._within.get((*name, "m"), targets)
        return targets

    def _is_integrated(self, targets: set[str]) -> bool:
        return any(self._gpus[name].integrated for name in targets)

    def _of_processor(self, model: str) -> set[str]:
        return {target for form, target in self._processors if fnmatchcase(model, form)}

    def _which(self, typed: str, targets: set[str]) -> InputError:
        *others, last = (name for name in self._gpus if name in targets)
        remedy = "Give the target, or one card's full name; `rocmbuild doctor` tells."
        if self._is_integrated(targets):
            remedy = (
                "Which processor is it? Give its name, such as 'Ryzen 7 5700G', or the target; "
                "`rocmbuild doctor` tells."
            )
        return _refusal(typed, f"can be {', '.join(others)} or {last}.", remedy)

    def _unknown(self, typed: str, text: str) -> InputError:
        if _OTHER_MAKER.search(text) and "radeon" not in text:
            return _refusal(typed, "is not an AMD GPU.")
        if re.search(r"gfx[\d-]+generic", text):
            return _refusal(typed, "is a family of targets, not one card's target.")
        if what := _unserved_kind(text):
            return _refusal(
                typed,
                f"is {what}, which ROCm's libraries never served.",
                "No rebuild can help. Try a program's Vulkan or OpenCL back end instead.",
            )
        if _PROCESSOR.search(text):
            return _refusal(typed, "is a processor with no GPU inside that rocmbuild knows.")
        if not _key(text) and "radeon" in text:
            return _refusal(
                typed,
                "is what many GPUs call themselves.",
                "Give the processor's name, such as 'Ryzen 7 5700G', or the line of `lspci -nn`; "
                "`rocmbuild doctor` names the cards in this machine.",
            )
        meant = self._correct_typo(_key(text))
        hint = f" Did you mean '{meant}'?" if meant else ""
        return _refusal(typed, f"is not a GPU target or card that rocmbuild knows.{hint}")

    def _correct_typo(self, key: str) -> str | None:
        """Return the name with its typo corrected. Another model number is another card."""
        swapped = [name for name in self._gpus if sorted(name) == sorted(key)]
        if len(swapped) == 1:
            # gfx830 is a typo for gfx803, but gfx940 is a real one of the gfx94 family.
            is_family = any(name[:-1] == key[:-1] for name in self._gpus)
            same_generation = _model(swapped[0])[:-2] == _model(key)[:-2]
            return swapped[0] if same_generation and not is_family else None
        alike = [known for known in self._whole if _model(known) == _model(key)]
        close = difflib.get_close_matches(key, alike, n=5, cutoff=0.7 if _model(key) else 0.8)
        if len({target for known in close for target in self._whole[known]}) != 1:
            return None
        return self._spelled[close[0]]


def _words(text: str) -> _Words:
    return tuple(_WORD.findall(text.lower()))


def _key(text: str) -> str:
    """Return the name without its brand, its memory and its spaces."""
    return _BRAND.sub("", _MEMORY.sub("", text.lower()))


def _model(key: str) -> str:
    """Return the key from its first digit on."""
    return re.sub(r"^\D*", "", key)


def _refusal(typed: str, says: str, remedy: str = _ASK) -> InputError:
    return InputError("unknown-gfx", f"{typed[:200]!r} {says}", remedy)


def unserved_card(pci_id: int) -> UnservedCard | None:
    """Return the card that has this PCI id, if it is too old for ROCm."""
    for group in _unserved():
        for pattern, name in group.pci_ids.items():
            if fnmatchcase(f"{pci_id:04x}", pattern):
                return UnservedCard(name, group.what)
    return None


def _unserved_kind(text: str) -> str | None:
    if (pci := _PCI_ID.search(text)) and (card := unserved_card(int(pci[1], 16))):
        return card.what
    for group in _unserved():
        forms = "|".join(name.replace(" ", r"[\s_-]*") for name in group.names)
        if re.search(rf"\b(?:{forms})(?!\d)", text, re.IGNORECASE):
            return group.what
    return None


def _unserved() -> tuple[_Group, ...]:
    return _yaml.load_table("unserved_gpus.yaml", _UnservedFile).groups
