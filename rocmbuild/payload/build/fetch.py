"""Put one source in /src/NAME, and note exactly what it was."""

import argparse
import html
import re
import shutil
import subprocess
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from typing import Dict, List, Optional
from urllib.parse import unquote, urljoin, urlsplit

from .download import cached, check, download, mirrored
from .report import stop, write_facts

LOOKUP = "@LOOKUP@"


def main(arguments: Optional[List[str]] = None) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("name")
    for option in ("url", "git", "pypi", "apt", "local", "file", "sha256", "revision", "subfolder"):
        parser.add_argument("--" + option)
    for option in ("fallback-url", "lookup-file", "lookup-pattern", "lookup-default"):
        parser.add_argument("--" + option)
    parser.add_argument("--submodules", action="store_true")
    parser.add_argument("--no-unpack", action="store_true")
    parser.add_argument("--root", type=Path, default=Path("/"))
    options = parser.parse_args(arguments)

    sources = options.root / "src"
    sources.mkdir(parents=True, exist_ok=True)
    facts: Dict[str, str] = {}
    if options.lookup_file:
        facts["lookup"] = value = _look_up(sources, options)
        if options.sha256 and options.lookup_default not in (None, value):
            stop(
                "wrong-checksum",
                f"{options.lookup_file} asks for {options.name} {value}, but only "
                f"{options.lookup_default} has a pinned checksum. Pin it in a recipe, or download "
                f"and check it yourself, and pass `--source {options.name}=FILE`.",
            )
        for key in ("url", "revision"):
            setattr(options, key, (getattr(options, key) or "").replace(LOOKUP, value))
    with tempfile.TemporaryDirectory(dir=str(sources)) as scratch:
        tree = Path(scratch, "tree")
        facts.update(_fetch(options, tree, Path(scratch)))
        if options.subfolder and not (tree / options.subfolder).is_dir():
            stop("download-failed", f"The source {options.name} has no {options.subfolder}.")
        (tree / (options.subfolder or "")).rename(sources / options.name)
    write_facts(options.root / "facts" / f"source-{options.name}.json", facts)
    print(options.name, facts)


def _look_up(sources: Path, options: argparse.Namespace) -> str:
    path = sources / options.lookup_file
    found = re.search(options.lookup_pattern, path.read_text("utf-8")) if path.is_file() else None
    value = found.group(1) if found else options.lookup_default
    if not value or not re.fullmatch(r"\w[\w.+-]*", value):
        stop("download-failed", f"{options.lookup_file} does not say which {options.name} to use.")
    return str(value)


def _fetch(options: argparse.Namespace, tree: Path, scratch: Path) -> Dict[str, str]:
    cache = options.root / "cache" / "downloads"
    if options.local and Path(options.local).is_dir():
        shutil.copytree(options.local, str(tree), symlinks=True)
        return {"local": "folder"}
    if options.git and not options.local:
        from .checkout import checkout

        commit = checkout(options.git, options.revision, options.submodules, tree, cache)
        return {"git": options.git, "commit": commit}
    path = Path(options.local or _download(options, cache, scratch))
    facts = {"sha256": check(path, options.sha256, options.name)}
    facts.update({key: getattr(options, key) for key in ("url", "file") if getattr(options, key)})
    if options.no_unpack:
        tree.mkdir()
        shutil.copyfile(path, tree / options.name)
        (tree / options.name).chmod(0o755)
    else:
        _unpack(path, tree, scratch / "unpacked", options.name)
    return facts


def _download(options: argparse.Namespace, cache: Path, scratch: Path) -> Path:
    if not options.fallback_url:
        return cached(cache, options.sha256, partial(locate, options), scratch)
    for address in _pool_addresses(options.apt, options.file) if options.apt else [options.url]:
        try:
            return cached(cache, options.sha256, partial(mirrored, address), scratch)
        except SystemExit as failure:
            # Without its cause, which would pass for the build's.
            print(str(failure).split(": ", 2)[-1], "Trying another address.")
    return cached(cache, options.sha256, partial(mirrored, options.fallback_url), scratch)


def _pool_addresses(package: str, file: str) -> List[str]:
    """Return its place in each of apt's archives. A pool also holds the other suites' files."""
    command = ["apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)"]
    archives = dict.fromkeys(subprocess.check_output(command).decode().split())
    letter = package[:4] if package.startswith("lib") else package[0]
    return [f"{archive}pool/main/{letter}/{package}/{file}" for archive in archives]


def locate(options: argparse.Namespace) -> str:
    if options.url:
        return mirrored(options.url)
    if options.apt:
        listing = subprocess.check_output(["apt-do", "locate", options.apt]).decode()
        addresses = re.findall(r"^'([^']+)'", listing, re.MULTILINE)
    else:
        index = subprocess.check_output(["pip-index"]).decode().strip().rstrip("/")
        with tempfile.NamedTemporaryFile() as page:
            asked = f"{index}/{options.pypi}/"
            answered = download(asked, Path(page.name))
            links = re.findall(r"""href=["']([^"']+)""", page.read().decode())
        # The address that was asked for still holds the mirror's login.
        base = asked if asked.endswith(answered.partition("://")[2]) else answered
        addresses = [mirrored(urljoin(base, html.unescape(link))) for link in links]
    for address in addresses:
        if unquote(urlsplit(address).path).endswith("/" + options.file):
            return str(address)
    stop("download-failed", f"The package {options.apt or options.pypi} has no {options.file}.")


def _unpack(archive: Path, tree: Path, folder: Path, name: str) -> None:
    folder.mkdir()
    with archive.open("rb") as file:
        is_zip = file.read(2) == b"PK" and zipfile.is_zipfile(archive)
    command = ["tar", "--no-same-owner", "-xf", str(archive), "-C", str(folder)]
    if subprocess.call(["unzip", "-q", str(archive), "-d", str(folder)] if is_zip else command):
        stop("bad-archive", f"The source {name} could not be unpacked.")
    entries = list(folder.iterdir())
    (entries[0] if len(entries) == 1 and entries[0].is_dir() else folder).rename(tree)


if __name__ == "__main__":
    main()
