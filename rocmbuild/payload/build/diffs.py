"""Apply a diff exactly.

git and GNU patch read the hunks. What they cannot be left to do is here: to take a series one
commit at a time, to notice a change that the diff only mentions, and to choose the strip level.
"""

import codecs
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Optional

from .report import FixError

_COMMIT = re.compile(rb"^(?:From|commit) [0-9a-f]{40,64}\b", re.M)
_DIFFSTAT = re.compile(rb"^ \d+ files? changed.*\n(?: .*\n)*\n(?=diff --git )", re.M)
_PLAIN_HEADER = rb"--- (?P<old>.*)\n\+\+\+ (?P<new>.*)\n(?=@@ )"
_HEADER = re.compile(
    rb"^diff --git (?P<names>.*)\n"
    rb"(?P<extended>(?:(?:old|new|deleted|copy|rename|similarity|dissimilarity|index) .*\n)*)"
    rb"(?:--- .*\n\+\+\+ .*\n)?|^" + _PLAIN_HEADER,
    re.M,
)
_NEEDS_GIT = re.compile(rb"^(?:(?:new|deleted)(?: file)? mode|rename|copy|GIT binary) ", re.M)
_CONTEXT = re.compile(rb"^@@ .*\n(?:[-+\\].*\n)* ", re.M)
# Both programs pass over these lines in silence, and would leave the change out.
_OMISSIONS = [
    (rb"^Binary files .* differ$", "Make it with `git diff --binary`."),
    (rb"^\+Subproject commit [0-9a-f]{40}.*", "Make it with `git diff --submodule=diff`."),
    (rb"^Submodule .*:(?=\n  [<>] )", "Make it with `git diff --submodule=diff`."),
    (rb"^diff --(?:cc|combined) .*", "Make the diff of a merge against one of its parents."),
    (rb"^(?:File .* while file .*|Symbolic links .* differ)$", "Make it with `git diff`."),
]
_ONLY_IN = (
    rb"^Only in .*: (?!(?:\.git|__pycache__|.*\.(?:orig|rej|pyc)|.*~)$).*",
    "Make it with `diff -ruN`, or remove that line if the file does not matter.",
)
# What people call the changed copy of a tree.
_COPY_NAMES = ("new", "modified", "patched", "fixed")


class Omission(NamedTuple):
    line: bytes
    remedy: str


class _File(NamedTuple):
    """One file's header. Names still have their prefixes, and /dev/null is None."""

    start: int
    old: Optional[bytes]
    new: Optional[bytes]
    by_git: bool = False
    move: bytes = b""  # "rename" or "copy", in which case `new` names the source too
    moved_to: Optional[bytes] = None


class _Program(NamedTuple):
    command: List[str]
    dry_run: str


def is_diff(diff: bytes) -> bool:
    return any(_commits(diff))


def omission(diff: bytes) -> Optional[Omission]:
    """Return the first line that speaks of a change which the diff does not hold."""
    compares_folders = re.search(rb"^diff -(?!-git)", diff, re.M)
    for commit in list(_commits(diff)) or [diff]:
        for pattern, remedy in [*_OMISSIONS, _ONLY_IN] if compares_folders else _OMISSIONS:
            found = re.search(pattern, commit, re.M)
            if found:
                return Omission(found.group(), remedy)
    return None


def apply_diff(tree: Path, diff: bytes) -> None:
    """Apply a diff that ``plan`` has found complete."""
    for commit in _commits(diff):
        for part in _parts(commit):
            _apply_part(tree, part)


def _commits(diff: bytes) -> Iterator[bytes]:
    """Yield each commit of a series that changes a file, without its message."""
    starts = [0, *(found.start() for found in _COMMIT.finditer(diff)), len(diff)]
    for at in range(len(starts) - 1):
        commit = diff[starts[at] : starts[at + 1]]
        message = _DIFFSTAT.search(commit) or re.search(rb"^(?=diff --git )", commit, re.M)
        if at and message:
            commit = commit[message.end() :]
        if _HEADER.search(commit):
            yield commit


def _parts(commit: bytes) -> Iterator[bytes]:
    """Yield diffs that were joined in one file, cut where one builds on what another wrote."""
    start = 0
    written: Dict[Optional[bytes], _File] = {}
    for file in _files(commit):
        name = file.new or file.old
        earlier = written.get(name)
        # Within one diff, git copies from the old file, and two renames can be a swap.
        if earlier and file.move != b"copy" and not (file.move and earlier.move):
            yield commit[start : file.start]
            start, written = file.start, {}
        written[file.moved_to or name] = file
    yield commit[start:]


def _files(diff: bytes) -> Iterator[_File]:
    for header in _HEADER.finditer(diff):
        if header["names"] is None:
            yield _File(header.start(), _plain_name(header["old"]), _plain_name(header["new"]))
            continue
        names = _unquoted(header["names"])
        moved = re.search(rb"^(rename|copy) from (.*)\n\1 to (.*)", header["extended"], re.M)
        if moved:
            source, target = _unquoted(moved[2]), _unquoted(moved[3])
            both = re.fullmatch(b"(.*?%s) (.*)%s" % (re.escape(source), re.escape(target)), names)
            old, prefix = both.groups() if both else (source, b"")
            yield _File(header.start(), old, prefix + source, True, moved[1], prefix + target)
        else:
            # Names may hold spaces: the two are told apart by ending alike.
            both = re.fullmatch(rb"(.*?([^/]+)) ((?:.*/)?\2)", names)
            old, new = (both[1], both[3]) if both else names.partition(b" ")[::2]
            yield _File(header.start(), old, new, True)


def _plain_name(field: bytes) -> Optional[bytes]:
    name = _unquoted(field.split(b"\t")[0].rstrip())
    return None if name == b"/dev/null" else name


def _unquoted(text: bytes) -> bytes:
    return re.sub(rb'"((?:\\.|[^"])*)"', lambda found: codecs.escape_decode(found[1])[0], text)


def _apply_part(tree: Path, diff: bytes) -> None:
    files = list(_files(diff))
    fitting, complaints = [], []
    for level in _strip_levels(tree, files):
        for program, dry_run in _programs(diff, any(file.by_git for file in files)):
            command = [*program, f"-p{level}"]
            trial = _run(tree, [*command, dry_run], diff)
            if trial.returncode == 0:
                fitting.append(command)
                break
            complaints.append(trial.stdout.decode("utf-8", "replace"))
    if len(fitting) > 1:
        levels = " and ".join(command[-1] for command in fitting)
        raise FixError(f"its diff fits with {levels}; start its names with a/ and b/ to say which")
    if not fitting:
        print(min(complaints, key=lambda text: "find file to patch" in text, default=""))
        raise FixError("its diff does not apply")
    applied = _run(tree, fitting[0], diff)
    print(applied.stdout.decode("utf-8", "replace"), end="")
    if applied.returncode:
        raise FixError("its diff does not apply")


def _programs(diff: bytes, by_git: bool) -> List[_Program]:
    """Return those to try. Only git knows binary patches and .gitattributes; only patch takes
    f.orig to mean f."""
    patch = ["patch", "--force", "--fuzz=0", "--binary", "--no-backup-if-mismatch"]
    git = ["git", "apply", "--verbose", "--whitespace=nowarn"]
    if not _CONTEXT.search(diff):
        git.append("--unidiff-zero")
    if not by_git or not shutil.which("git"):
        return [_Program(patch, "--dry-run")]
    if _NEEDS_GIT.search(diff):
        return [_Program(git, "--check")]
    return [_Program(patch, "--dry-run"), _Program(git, "--check")]


def _run(tree: Path, command: List[str], diff: bytes) -> "subprocess.CompletedProcess[bytes]":
    with tempfile.TemporaryDirectory() as repository:
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": repository}
        if command[0] == "git":
            # An empty repository makes the tree git's top: outside one it ignores .gitattributes,
            # and below the top of one it passes over the diff's files and reports success.
            env["GIT_WORK_TREE"] = str(tree.resolve())
            subprocess.run(["git", "init", "--quiet", "--template="], env=env, check=True)
        return subprocess.run(
            command,
            input=diff,
            cwd=str(tree),
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )


def _strip_levels(tree: Path, files: List[_File]) -> List[int]:
    """Return the numbers of leading folders that the names may have above the tree.

    They follow from the names and the tree's layout. A level is never tried merely because the
    likely one does not fit: that would patch another file of the same name.
    """
    sides = [[_folders_and_name(name) for name in (file.old, file.new) if name] for file in files]
    names = [name for side in sides for name in side]
    pairs = [side for side in sides if len(side) == 2]
    by_git = any(file.by_git for file in files)
    stated = max((_prefix_length(old, new) for old, new in pairs), default=0)
    tops = {name[0] for name in names}
    lettered = tops <= {"a", "b"} and (len(tops) == 2 or not os.path.lexists(tree / names[0][0]))
    first = int(stated > 0 if by_git else lettered)

    if not (first or by_git or any(file.old for file in files)) and names[0][0] not in ("", ".."):
        return [_level_of_new_file(tree, names[0])]

    levels = []
    for level in range(first, max(map(len, names))):
        below = [name[level:] for name in names if len(name) > level]
        tops = {name[0] for name in below}
        if tops <= {"", ".", ".."}:
            continue
        inside = [name for name in below if _exists(tree, name[:1])]
        # A package often has a folder named as its tree: cupy/ may be either.
        is_tree = any(_is_named_as(tree, top) for top in tops)
        if level < stated:
            if inside:
                levels.append(level)
                has_backup = len(tops) == 2 and max(tops).startswith(min(tops))
                if not is_tree and (has_backup or any(_exists(tree, name) for name in inside)):
                    break
            continue
        levels.append(level)
        may_be_above = is_tree or not (stated or inside)
        if first or by_git or len(tops) > 1 or not may_be_above:
            break
    return levels


def _level_of_new_file(tree: Path, name: List[str]) -> int:
    """Guess the level. A new file fits at every level, so only the name of its first folder can
    tell."""
    if name[0] == ".":
        return 1 + _level_of_new_file(tree, name[1:])
    is_copy = name[0] in _COPY_NAMES or _is_named_as(tree, name[0])
    return int(is_copy and len(name) > 1 and not _exists(tree, name[:1]))


def _is_named_as(tree: Path, folder: str) -> bool:
    return folder.lower().split("-")[0] == tree.name.lower()


def _folders_and_name(name: bytes) -> List[str]:
    return re.split("/+", os.fsdecode(name))


def _prefix_length(old: List[str], new: List[str]) -> int:
    """Return how many folders lead the shorter name before both run alike: 1 for a/x/f and
    b/x/f."""
    old, new = old[:-1], new[:-1]
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return min(len(old), len(new))


def _exists(tree: Path, name: List[str]) -> bool:
    return name[0] not in ("", ".", "..") and os.path.lexists(tree.joinpath(*name))
