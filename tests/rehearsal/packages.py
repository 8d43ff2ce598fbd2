"""Real things from the package indexes: single files of large wheels, and conda-forge's tools."""

import fnmatch
import html
import io
import os
import re
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path
from urllib.parse import urljoin

import requests

from rocmbuild._paths import PAYLOAD


class _Remote(io.RawIOBase):
    """A file on a server, of which only the parts that are read are downloaded."""

    def __init__(self, url):
        self.url, self.position = url, 0
        self.size = int(self._get(0, 1).headers["Content-Range"].rpartition("/")[2])

    def _get(self, start, end):
        response = requests.get(self.url, headers={"Range": f"bytes={start}-{end - 1}"}, timeout=60)
        assert response.status_code == 206, f"{self.url} answered {response.status_code}"
        return response

    def readable(self):
        return True

    seekable = readable

    def seek(self, offset, whence=0):
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def readinto(self, buffer):
        end = min(self.size, self.position + len(buffer))
        data = self._get(self.position, end).content if end > self.position else b""
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


@cache
def index_files(project):
    """Return the addresses of a project's files on the package index."""
    path = os.pathsep.join([str(Path(sys.executable).parent), str(PAYLOAD / "bin"), os.defpath])
    asked = ["bash", PAYLOAD / "bin/pip-index"]
    index = subprocess.check_output(asked, env={**os.environ, "PATH": path}, text=True)
    page = requests.get(f"{index.strip().rstrip('/')}/{project}/", timeout=60)
    links = re.findall(r'href="([^"#]+)', page.text)
    return sorted(urljoin(page.url, html.unescape(link)) for link in links)


def remote_wheel(requirement, read_ahead=1 << 18):
    """A Linux wheel of ``NAME==VERSION`` for Python 3.6 or later, downloaded as it is read."""
    project, _, version = requirement.partition("==")
    addresses = [url for url in index_files(project) if re.search(r"linux[^/]*x86_64\.whl$", url)]
    url = next(url for url in addresses if f"-{version}-cp3" in url and "-cp35-" not in url)
    return zipfile.ZipFile(io.BufferedReader(_Remote(url), read_ahead))


def wheel_member(downloads, requirement, pattern):
    """The longest file that matches ``pattern`` in a Linux wheel of ``NAME==VERSION``."""
    kept = downloads / re.sub(r"[^\w.]+", "-", f"{requirement}-{pattern}")
    if not kept.exists():
        with remote_wheel(requirement) as wheel:
            found = [
                entry for entry in wheel.infolist() if fnmatch.fnmatch(entry.filename, pattern)
            ]
            kept.write_bytes(wheel.read(max(found, key=lambda entry: entry.file_size)))
    return kept.read_text()
