"""Read the command line, print progress and write the report."""

import argparse
import errno
import importlib.util
import json
import os
import stat
import sys
from typing import Any, Dict, Sequence

from . import _libraries, _loading, _prune, _tree
from ._errors import CheckError
from ._targets import Target, is_generic, parse_target


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    if importlib.util.find_spec("_ctypes") is None:
        return _fail(
            3,
            "this Python lacks ctypes, which loading the libraries needs.",
            "Install python3, not python3-minimal, or build with --no-slim.",
        )
    try:
        report = _slim(options)
        with open(options.report, "w", encoding="ascii") as file:
            file.write(json.dumps(report, indent=2) + "\n")
    except CheckError as error:
        return _fail(
            1,
            f"a library failed its check: {error}.",
            "Build with --no-slim, and please report this.",
        )
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some disk space." if full else "Fix that, or build with --no-slim."
        return _fail(3, f"{error}.", remedy)
    return 0


def _slim(options: argparse.Namespace) -> Dict[str, Any]:
    kept = sorted(set(options.gfx), key=str)
    tree = _tree.scan(options.root)
    pruning = _prune.choose(tree, options.root, kept, options.drop, options.keep)
    loading = _loading.loadable(
        path for path in _loading.libraries(tree) if path not in pruning.delete
    )
    _prune.apply(tree, pruning)
    deleted = [path for path in sorted(pruning.delete) if not stat.S_ISDIR(tree[path].st_mode)]
    before = _tree.size_of(tree)
    after = _tree.size_of({path: tree[path] for path in tree if path not in pruning.delete})
    _say(f"deleted {len(deleted)} files, {_megabytes(before - after)}")
    for glob in pruning.unmatched:
        _say(f"nothing matches {glob}")
    for path, reason in sorted(pruning.spared.items()):
        if not reason.startswith("--keep"):
            _say(f"kept {path}: {reason}")

    compacted, whole = [], []
    for outcome in _libraries.compact_all(tree, pruning.delete, loading, kept):
        path = outcome.names[0]
        after -= outcome.before - outcome.after
        if outcome.left_whole:
            _say(f"left {path} whole ({_megabytes(outcome.before)}): {outcome.left_whole}")
            whole.append({"path": path, "bytes": outcome.before, "reason": outcome.left_whole})
        else:
            _say(f"compacted {path}: {_megabytes(outcome.before)} to {_megabytes(outcome.after)}")
            compacted.append(
                {
                    "path": path,
                    "hard_links": outcome.names[1:],
                    "bytes_before": outcome.before,
                    "bytes_after": outcome.after,
                    "removed": outcome.removed,
                }
            )
    _loading.require_loading(loading)
    _say(f"{len(loading)} libraries loaded before, and still do")
    _say(f"{_megabytes(before)} to {_megabytes(after)} in all")
    return {
        "schema": 1,
        "gfx": [str(target) for target in kept],
        "roots": options.root,
        "bytes_before": before,
        "bytes_after": after,
        "compacted": compacted,
        "left_whole": whole,
        "loaded": loading,
        "deleted": [
            {"path": path, "bytes": tree[path].st_size, "reason": pruning.delete[path]}
            for path in deleted
        ],
        "spared": [{"path": path, "reason": why} for path, why in sorted(pruning.spared.items())],
        "unmatched": pruning.unmatched,
    }


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python3 -m payload.slim",
        description="Remove other GPUs' code from a ROCm installation, in place.",
        allow_abbrev=False,
    )
    for flag, kind, metavar, required, text in (
        ("--gfx", _target, "TARGET", True, "a target to keep, such as gfx803 or gfx906:xnack-"),
        ("--root", _folder, "DIR", True, "a folder to slim"),
        ("--drop", _glob, "GLOB", False, "files or folders to delete as well"),
        ("--keep", _glob, "GLOB", False, "files or folders never to delete"),
    ):
        parser.add_argument(
            flag,
            action="append",
            default=[],
            type=kind,
            metavar=metavar,
            required=required,
            help=text + "; may be repeated",
        )
    parser.add_argument(
        "--report", required=True, type=_report, metavar="FILE", help="where to write the JSON"
    )
    return parser


def _target(text: str) -> Target:
    try:
        target = parse_target(text)
        if not is_generic(target.processor):
            return target
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a GPU's target; write it like gfx803 or gfx906:xnack-"
    )


def _folder(text: str) -> str:
    if not os.path.isdir(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder")
    if os.path.realpath(text) == "/":
        raise argparse.ArgumentTypeError("name the folder that holds ROCm, not /")
    return text


def _glob(text: str) -> str:
    if not text.strip("/"):
        raise argparse.ArgumentTypeError(f"{text!r} is not a pattern; write it like '*.a'")
    return text


def _report(text: str) -> str:
    if not text or os.path.isdir(text) or not os.path.isdir(os.path.dirname(text) or "."):
        raise argparse.ArgumentTypeError(f"{text!r} is not a file in a folder that exists")
    return text


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _printable(text: str) -> str:
    # Python 3.6 writes ASCII where no locale is set, and file names can hold anything.
    return ascii(text)[1:-1].replace("\\'", "'")


def _say(text: str) -> None:
    print("slim:", _printable(text), flush=True)


def _fail(code: int, message: str, remedy: str) -> int:
    print(f"slim: error: {_printable(message)}\n{remedy}", file=sys.stderr)
    return code
