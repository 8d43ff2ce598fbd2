"""A git revision as a plain tree, with its submodules and without git's own data."""

import hashlib
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import List

from .download import keep
from .report import stop


def checkout(url: str, revision: str, submodules: bool, tree: Path, cache: Path) -> str:
    """Returns the full commit."""

    def kept(commit: str) -> Path:
        return cache / (hashlib.sha256(f"{commit} {submodules}".encode()).hexdigest() + ".tar")

    tree.mkdir(parents=True)
    whole = re.fullmatch(r"[0-9a-f]{40}", revision) is not None
    if whole and kept(revision).is_file():
        subprocess.check_call(["tar", "-xf", str(kept(revision)), "-C", str(tree)])
        return revision

    git = ["git", "-C", str(tree), "-c", "advice.detachedHead=false", *_mirror_options()]
    subprocess.check_call([*git, "init", "--quiet"])
    subprocess.check_call([*git, "remote", "add", "origin", url])
    short = not whole and re.fullmatch(r"[0-9a-f]{7,39}", revision) is not None
    # A server hands out one revision only by its full name; a short hash takes the history.
    wanted = "FETCH_HEAD"
    if short or subprocess.call([*git, "fetch", "--depth", "1", "origin", revision]):
        _retry([*git, "fetch", "--tags", "origin"], url)
        wanted = revision if short or whole else f"origin/{revision}"
    if subprocess.call([*git, "checkout", "--detach", wanted + "^{commit}"]):
        stop("unknown-revision", f"{url} has no revision {revision}.")
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"]).decode().strip()
    if submodules:
        _retry([*git, "submodule", "update", "--init", "--recursive", "--jobs", "4"], url)
    subprocess.check_call(
        ["find", str(tree), "-name", ".git", "-prune", "-exec", "rm", "-rf", "{}", "+"]
    )
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.check_call(["tar", "-cf", f"{scratch}/tree.tar", "-C", str(tree), "."])
        keep(Path(scratch, "tree.tar"), kept(commit))
    return commit


def _mirror_options() -> List[str]:
    pairs = [line.split() for line in os.environ.get("ROCMBUILD_MIRRORS", "").splitlines()]
    rules = [f"url.{to}.insteadOf={origin}" for origin, to in pairs if "://" in origin]
    return [word for rule in rules for word in ("-c", rule)]


def _retry(command: List[str], url: str) -> None:
    for attempt in range(3):
        time.sleep(attempt)
        if subprocess.call(command, env={**os.environ, "GIT_TERMINAL_PROMPT": "0"}) == 0:
            return
    stop("download-failed", f"git could not fetch {url} or one of its submodules.")
