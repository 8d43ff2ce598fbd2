"""Apply a source's own patch series, after unpacking its package's debian folder if asked to."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import List, Optional

from .download import cached
from .fetch import locate
from .report import stop, write_facts

DEBIAN_SERIES = "debian/patches/series"


def main(arguments: Optional[List[str]] = None) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("name")
    for option in ("apt", "file", "sha256", "series"):
        parser.add_argument("--" + option)
    parser.add_argument("--skip", action="append", default=[])
    parser.add_argument("--root", type=Path, default=Path("/"))
    parser.set_defaults(url=None, pypi=None)
    options = parser.parse_args(arguments)

    tree = options.root / "src" / options.name
    facts_file = options.root / "facts" / f"source-{options.name}.json"
    facts = json.loads(facts_file.read_text())
    if options.file:
        _unpack_packaging(options, tree)
        facts.update(packaging=options.file, packaging_sha256=options.sha256)
    series = tree / (options.series or DEBIAN_SERIES)
    if options.series and not series.is_file():
        stop("fix-failed", f"The source {options.name} has no {options.series}.")
    facts["patches"] = " ".join(apply_series(tree, series, options.skip))
    write_facts(facts_file, facts)


def _unpack_packaging(options: argparse.Namespace, tree: Path) -> None:
    cache = options.root / "cache" / "downloads"
    with tempfile.TemporaryDirectory() as scratch:
        archive = cached(cache, options.sha256, lambda: locate(options), Path(scratch))
        # As dpkg-source does, since upstream can have a folder of this name.
        shutil.rmtree(tree / "debian", ignore_errors=True)
        if subprocess.call(["tar", "--no-same-owner", "-xf", str(archive), "-C", str(tree)]):
            stop("bad-archive", f"{options.file} could not be unpacked.")
    if not (tree / "debian").is_dir():
        stop("bad-archive", f"{options.file} holds no debian folder.")


def apply_series(tree: Path, series: Path, skipped: List[str]) -> List[str]:
    """Return the names of the patches that were applied."""
    lines = series.read_text("utf-8").splitlines() if series.is_file() else []
    entries = [words for words in (line.partition("#")[0].split() for line in lines) if words]
    for name in set(skipped) - {words[0] for words in entries}:
        stop("fix-failed", f"{name} is to be skipped, but is not in the series of {tree.name}.")
    applied = []
    for name, *options in entries:
        if name in skipped:
            continue
        strip = next((word for word in options if word.startswith("-p")), "-p1")
        command = ["patch", strip, "--force", "--fuzz=0", "--no-backup-if-mismatch"]
        command += ["--remove-empty-files", *(["--reverse"] if "-R" in options else [])]
        print(f"Applying {name}")
        if subprocess.call([*command, "--input", str(series.parent / name)], cwd=str(tree)):
            stop("fix-failed", f"The patch {name} of the series does not apply to {tree.name}.")
        applied.append(name)
    return applied


if __name__ == "__main__":
    main()
