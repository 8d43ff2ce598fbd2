"""Choose the files to delete: other targets' data, and what the caller names."""

import os
import re
import stat
from collections import defaultdict
from contextlib import suppress
from typing import Dict, Iterator, List, NamedTuple, Sequence, Set

from ._errors import UnprovenError
from ._globs import matching
from ._targets import PROCESSOR, Target, might_read
from ._tree import Tree, open_elf

# Each match is a data folder, and the part of the path in it that names a processor.
_DATA = [
    re.compile(r"(.*/(?:rocblas|hipblaslt|hipsparselt)(?:/[^/]+)?/library)/(.+)"),
    re.compile(r"(.*)/((?:TensileLibrary|Kernels\.so)[^/]*\.(?:co|hsaco|dat|yaml))"),
    # Databases only: MIOpen may use one processor's heuristic model (*.model) for another.
    re.compile(r"(.*/miopen(?:/[^/]+)?/db)/(gfx[^/]*\.[fkp]?db(?:\.txt)?(?:\.bz2)?)"),
]
_PROCESSOR = re.compile("(?<![A-Za-z0-9])" + PROCESSOR)
_LICENCE = re.compile(
    r"(?<![a-z])(?:(?:un)?licen[cs](?:es?|ing)|copying|copyright|notices?|eula|patents)(?![a-z])"
    r"|third.?party.?(?:notices|licen[cs]es)",
    re.IGNORECASE,
)


class Pruning(NamedTuple):
    delete: Dict[str, str]  # Path and reason; a folder goes only if it ends up empty.
    spared: Dict[str, str]
    unmatched: List[str]


def choose(
    tree: Tree, roots: Sequence[str], kept: Sequence[Target], drop: List[str], keep: List[str]
) -> Pruning:
    delete = dict.fromkeys(_other_targets_data(tree, kept), "other-target")
    matches = {glob: matching(glob, tree, roots) for glob in drop + keep}
    for glob in drop:
        delete.update(dict.fromkeys(matches[glob], "dropped"))
    spared = {}

    def spare(path: str, reason: str) -> None:
        if delete.pop(path, None) and not stat.S_ISDIR(tree[path].st_mode):
            spared[path] = reason

    links = {path: _link_chain(path) for path in tree if stat.S_ISLNK(tree[path].st_mode)}
    real_roots = [os.path.realpath(root) for root in roots]

    def protect(path: str, reason: str) -> None:
        spare(path, reason)
        for step in links.get(path, ()):
            spare(step, f"{path} links to it")

    for path in [*delete, *links]:
        below = max((path[len(r) :] for r in real_roots if path.startswith(r)), key=len)
        if _LICENCE.search(below):
            protect(path, "it is a licence file")
    for glob in keep:
        for path in sorted(matches[glob]):
            protect(path, f"--keep {glob}")
    # A link that stays may be the kept target's name for another target's file.
    for path, chain in links.items():
        if path not in delete and not any(delete.get(step) == "dropped" for step in chain):
            protect(path, "")

    def dangles(path: str) -> bool:
        return any(step in delete for step in links.get(path, ()))

    named = defaultdict(list)
    for path in tree:
        if not stat.S_ISDIR(tree[path].st_mode):
            named[os.path.basename(path)].append(path)
    pending = [path for path in tree if path not in delete] if drop else []
    while pending:
        user = pending.pop()
        for name in _needed(user) if stat.S_ISREG(tree[user].st_mode) else ():
            if all(path in delete or dangles(path) for path in named[name]):
                for path in named[name]:
                    protect(path, f"{user} needs it")
                    pending += [step for step in [path, *links.get(path, ())] if step in tree]

    folders = {path for path in delete if stat.S_ISDIR(tree[path].st_mode)}
    for path, chain in links.items():
        if path not in delete and dangles(path) and folders.isdisjoint(chain):
            delete[path] = "dangling-link"
    return Pruning(delete, spared, [glob for glob in matches if not matches[glob]])


def _other_targets_data(tree: Tree, kept: Sequence[Target]) -> Iterator[str]:
    folders: Dict[str, Dict[str, Set[str]]] = defaultdict(dict)
    for path, facts in tree.items():
        if "gfx" in path and not stat.S_ISDIR(facts.st_mode):
            match = next(filter(None, (pattern.fullmatch(path) for pattern in _DATA)), None)
            if match:
                folders[match.group(1)][path] = set(_PROCESSOR.findall(match.group(2)))
    for files in folders.values():
        present = {name for names in files.values() for name in names}
        # With no files of its own, a card may be given those of the first of its family.
        stand_ins = {each.processor[:-1] + "0" for each in kept if each.processor not in present}
        for path, names in files.items():
            if names and not any(name in stand_ins or might_read(kept, name) for name in names):
                yield path


def _link_chain(path: str) -> List[str]:
    """Return each path that the link leads through, up to its final target."""
    chain: List[str] = []
    while os.path.islink(path):
        folder, name = os.path.split(os.path.join(os.path.dirname(path), os.readlink(path)))
        path = os.path.normpath(os.path.join(os.path.realpath(folder), name))
        if path in chain:
            break
        chain.append(path)
    return chain


def _needed(path: str) -> List[str]:
    with suppress(UnprovenError), open_elf(path) as elf:
        return [os.path.basename(name) for name in elf.needed()] if elf else []
    return []


def apply(tree: Tree, pruning: Pruning) -> None:
    for path in sorted(pruning.delete, reverse=True):
        if not stat.S_ISDIR(tree[path].st_mode):
            os.unlink(path)
        elif not os.listdir(path):
            os.rmdir(path)
