"""Apply a fix to a tree, and stop unless it took effect."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict, List, Match, Sequence

from .report import FixError, stop


def apply(tree: Path, fix: Dict[str, Any]) -> None:
    try:
        for change in fix["changes"]:
            if "diff" in change:
                from .diffs import apply_diff

                apply_diff(tree, change["diff"].encode("utf-8", "surrogateescape"))
            elif "edit" in change:
                _edit(tree, change["edit"])
            else:
                _delete(tree, change["delete"])
        for check in fix["checks"]:
            _check(tree, check)
    except FixError as reason:
        stop("fix-failed", f"The fix {fix['id']} did not take effect in {tree.name}: {reason}.")
    print(f"Applied {fix['id']}")


def _files(tree: Path, globs: Sequence[str]) -> List[Path]:
    """Return each file once, however many links lead to it."""
    found = {path.resolve() for glob in globs for path in tree.glob(glob) if path.is_file()}
    if not found:
        raise FixError(f"no file matches {', '.join(globs)}")
    return sorted(found)


def _read(path: Path) -> str:
    return path.read_bytes().decode("utf-8", "surrogateescape")


def _edit(tree: Path, edit: Dict[str, Any]) -> None:
    anchor = re.compile(edit.get("pattern") or re.escape(edit["find"]), re.MULTILINE)

    def rewritten(found: Match[str]) -> str:
        middle = edit.get("replace")
        if middle is None:
            middle = found.group()
        elif "pattern" in edit:
            middle = found.expand(middle)
        return str(edit.get("before", "") + middle + edit.get("after", ""))

    effective = False
    for path in _files(tree, edit["files"]):
        text = _read(path)
        if "unless" in edit and re.search(edit["unless"], text, re.MULTILINE):
            print(f"{path.name} needs no edit")
            effective = True
            continue
        changed, count = anchor.subn(rewritten, text)
        if count > 1 and not edit.get("every"):
            raise FixError(f"its anchor stands {count} times in {path.name}")
        if changed != text:
            path.write_bytes(changed.encode("utf-8", "surrogateescape"))
            effective = True
    if not effective:
        raise FixError(f"its anchor matches nothing to change in {', '.join(edit['files'])}")


def _delete(tree: Path, globs: Sequence[str]) -> None:
    for glob in globs:
        paths = [str(path) for path in tree.glob(glob)]
        if not paths:
            raise FixError(f"nothing matches {glob}")
        subprocess.check_call(["rm", "-rf", "--", *paths])


def _check(tree: Path, check: Dict[str, Any]) -> None:
    satisfied = "contains" not in check
    for path in _files(tree, check["files"]):
        text = _read(path)
        if "lacks" in check and re.search(check["lacks"], text, re.MULTILINE):
            raise FixError(f"{path.name} still holds {check['lacks']}")
        satisfied = satisfied or bool(re.search(check["contains"], text, re.MULTILINE))
    if not satisfied:
        raise FixError(f"{', '.join(check['files'])} does not hold {check['contains']}")


def main(tree: Path, folder: Path) -> None:
    fix = json.loads(_read(folder / "fix.json"))
    for change in fix["changes"]:
        if "diff" in change:
            change["diff"] = _read(folder / change["diff"])
    apply(tree, fix)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
