"""Check out a git revision as a plain tree, with its submodules and without git's own data."""

import fcntl
import hashlib
import http.client
import os
import re
import subprocess
import tarfile
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import List

from .download import mirrored, request_for, store_in_cache
from .report import stop


def checkout(url: str, revision: str, submodules: bool, tree: Path, cache: Path) -> str:
    """Return the full commit."""
    if _is_short(revision):
        revision = _full_hash(url, revision)
    cache.mkdir(parents=True, exist_ok=True)
    # Several libraries can come from one large repository: the first fetches it for all.
    with (cache / (hashlib.sha256(url.encode()).hexdigest() + ".lock")).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return _checkout(url, revision, submodules, tree, cache)


def _is_short(revision: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{7,39}", revision) is not None


def _full_hash(url: str, short: str) -> str:
    """Return the full hash. Hosts such as GitHub serve a commit's archive by its short hash, and
    git names the full one at its start. That saves fetching the history, and finds a commit on no
    branch."""
    address = re.sub(r"(\.git)?/*$", "", url) + f"/archive/{short}.tar.gz"
    try:
        response = urllib.request.urlopen(request_for(mirrored(address)), timeout=30)
        with response, tarfile.open(fileobj=response, mode="r|gz") as archive:
            commit = archive.pax_headers.get("comment", "")
    except (OSError, EOFError, http.client.HTTPException, tarfile.TarError):
        return short
    return commit if re.fullmatch(r"[0-9a-f]{40}", commit) and commit.startswith(short) else short


def _checkout(url: str, revision: str, submodules: bool, tree: Path, cache: Path) -> str:
    def archive_of(commit: str) -> Path:
        return cache / (hashlib.sha256(f"{commit} {submodules}".encode()).hexdigest() + ".tar")

    tree.mkdir(parents=True)
    is_full_hash = re.fullmatch(r"[0-9a-f]{40}", revision) is not None
    if is_full_hash and archive_of(revision).is_file():
        subprocess.check_call(["tar", "-xf", str(archive_of(revision)), "-C", str(tree)])
        return revision

    git = ["git", "-C", str(tree), "-c", "advice.detachedHead=false"]
    subprocess.check_call([*git, "init", "--quiet"])
    subprocess.check_call([*git, "remote", "add", "origin", url])
    short = _is_short(revision)
    # A server hands out one revision only by its full name; a short hash takes the history.
    wanted = "FETCH_HEAD"
    if short or subprocess.call([*git, "fetch", "--depth", "1", "origin", revision]):
        _retry([*git, "fetch", "--tags", "origin"], url)
        wanted = revision if short or is_full_hash else f"origin/{revision}"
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
        store_in_cache(Path(scratch, "tree.tar"), archive_of(commit))
    return commit


def _retry(command: List[str], url: str) -> None:
    for attempt in range(3):
        time.sleep(attempt)
        if subprocess.call(command, env={**os.environ, "GIT_TERMINAL_PROMPT": "0"}) == 0:
            return
    stop("download-failed", f"git could not fetch {url} or one of its submodules.")
