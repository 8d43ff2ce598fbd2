"""Download, through the user's mirrors, with retries and a cache that holds only checked files."""

import base64
import http.client
import os
import shutil
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Callable, Optional
from urllib.parse import unquote, urlsplit

from .report import sha256_of, stop

ATTEMPTS = 4


def mirrored(url: str, alias: str = "") -> str:
    if not os.environ.get("ROCMBUILD_MIRRORS"):
        return url
    return subprocess.check_output(["mirrored", alias], input=url.encode()).decode().strip()


def request_for(url: str) -> urllib.request.Request:
    """Return the request. A login in the address becomes a header, which no redirect passes on."""
    parts = urlsplit(url)
    plain = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
    request = urllib.request.Request(plain, headers={"User-Agent": "rocmbuild"})
    if parts.username:
        login = unquote(parts.netloc.rpartition("@")[0]).encode()
        request.add_unredirected_header(
            "Authorization", "Basic " + base64.b64encode(login).decode()
        )
    return request


def download(url: str, destination: Path) -> str:
    """Return the address that answered, after redirects."""
    request = request_for(url)
    plain, host = request.full_url, urlsplit(request.full_url).netloc
    answered = False
    for attempt in range(ATTEMPTS):
        time.sleep(attempt)
        try:
            with urllib.request.urlopen(request, timeout=30 if answered else 10) as response:
                answered = True
                with destination.open("wb") as file:
                    shutil.copyfileobj(response, file, 1 << 20)
                # Python reports a body that ends early only by what is left to read.
                if response.length:
                    raise http.client.IncompleteRead(b"", response.length)
                return str(response.geturl())
        except urllib.error.HTTPError as error:
            if error.code < 500 and error.code not in (408, 429):
                stop("download-failed", f"{plain} answered {error.code} {error.reason}.")
            answered, problem = True, str(error)
        except (OSError, http.client.HTTPException) as error:
            problem = str(getattr(error, "reason", error))
            if getattr(error, "errno", None) == 28:
                raise
        print(f"Download of {plain} failed: {problem}")
        if not answered and attempt:
            break
    stop("unreachable-host", f"Cannot download from {host}: {problem}.")


def check(path: Path, sha256: Optional[str], what: str) -> str:
    found = sha256_of(path)
    if sha256 and found != sha256:
        stop("wrong-checksum", f"{what} has the checksum {found}, but {sha256} is pinned.")
    return found


def cached(cache: Path, sha256: Optional[str], locate: Callable[[], str], scratch: Path) -> Path:
    """Return the file with that checksum. One without a checksum is downloaded each time."""
    entry = cache / (sha256 or "")
    if sha256 and entry.is_file() and sha256_of(entry) == sha256:
        return entry
    url = locate()
    fetched = scratch / "download"
    download(url, fetched)
    check(fetched, sha256, urlsplit(url).path.rpartition("/")[2])
    if sha256:
        store_in_cache(fetched, entry)
    return fetched


def store_in_cache(path: Path, entry: Path) -> None:
    """Copy a file into the cache atomically, since other builds share the cache."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    partial = entry.with_name(os.urandom(8).hex() + ".partial")
    shutil.copyfile(path, partial)
    partial.replace(entry)
