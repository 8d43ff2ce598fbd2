"""Compact each library that can be proved safe to compact."""

import stat
from collections import defaultdict
from typing import Container, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from . import _checks, _compact
from ._errors import CheckError, UnprovenError
from ._targets import Target
from ._tree import Tree, open_elf, replacing


class Outcome(NamedTuple):
    names: List[str]
    before: int
    after: int
    removed: List[str]
    left_whole: str  # The reason, or nothing if it was compacted.


def compact_all(
    tree: Tree, deleted: Container[str], loading: Container[str], kept: Sequence[Target]
) -> Iterator[Outcome]:
    """Yield the outcome for each library. ``loading`` are the files that are known to load."""
    files: Dict[Tuple[int, int], List[str]] = defaultdict(list)
    for path, facts in tree.items():
        if stat.S_ISREG(facts.st_mode):
            files[facts.st_dev, facts.st_ino].append(path)
    for all_names in files.values():
        names = [name for name in all_names if name not in deleted]
        if not names:
            continue
        facts = tree[names[0]]
        try:
            outcome = _compact_one(names, facts.st_nlink > len(all_names), loading, kept)
        except UnprovenError as reason:
            outcome = Outcome(names, facts.st_size, facts.st_size, [], str(reason))
        except CheckError as error:
            raise CheckError(f"{names[0]}: {error}") from None
        if outcome:
            yield outcome


def _compact_one(
    names: List[str], linked_elsewhere: bool, loading: Container[str], kept: Sequence[Target]
) -> Optional[Outcome]:
    with open_elf(names[0]) as elf:
        compaction = _compact.plan(elf, kept) if elf else None
        if elf is None or compaction is None:
            return None
        if linked_elsewhere:
            raise UnprovenError("it has a hard link outside the roots")
        failure = None if names[0] in loading else _checks.load_failure(names[0])
        if failure:
            raise UnprovenError(f"it does not load here even when whole ({failure})")
        with replacing(names) as path:
            with open(path, "xb") as out:
                _compact.write(elf, compaction, out)
            _checks.check_copy(elf, path, kept)
        return Outcome(names, elf.size, elf.size - compaction.layout.cut, compaction.removed, "")
