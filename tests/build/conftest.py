import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rocmbuild._files import sha256_of
from tests.stack import install_library


@pytest.fixture(scope="session")
def build(cli, base_image, tmp_path_factory):
    """Run a real build on Debian's ROCm, and return its record."""
    out = tmp_path_factory.mktemp("dist")

    def run(*flags):
        common = ["--rocm", "5.7-debian", "--base-image", base_image, "--out", out, "--json"]
        result = cli("build", *common, *flags)
        assert result.code == 0, result.err
        record = result.json
        assert (record["audit"]["verdict"], record["evidence"]) == ("ok", "built")
        for artifact in record["wheels"] + record["libraries"]:
            assert sha256_of(Path(artifact["path"])) == artifact["sha256"]
        if (keep := os.environ.get("KEEP_EVIDENCE")) and not record["plan"]["custom"]:
            summary = Path(record["folder"], "evidence.json")
            shutil.copy(summary, Path(keep, record["plan"]["name"] + ".json"))
        return record

    return run


@pytest.fixture(scope="session")
def stock(build):
    """The record of CuPy for gfx803."""
    return build("--gfx", "gfx803", "--framework", "cupy")


def archive(record, word):
    """The one of a record's libraries that has ``word`` in its name."""
    (found,) = [one for one in record["libraries"] if word in one["name"]]
    return found


def script(text):
    """A step that runs ``text`` and then installs the library. No two are cached as one."""
    return [
        "sh",
        "-c",
        f': {os.urandom(4).hex()}; {text}; exec "$@"',
        "sh",
        *install_library("{{gfx}}"),
    ]


def start(arguments):
    command = [sys.executable, "-m", "rocmbuild", *map(str, arguments)]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def running(marker):
    found = subprocess.run(["pgrep", "-f", marker], capture_output=True)
    return found.returncode == 0


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def in_image(image, script, *flags):
    return subprocess.run(
        ["docker", "run", "--rm", *flags, image, "bash", "-c", script],
        capture_output=True,
        text=True,
    )
