"""`fetch` and `build --offline` on the real engine."""

import hashlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.build.engine import IsolatedEngine
from tests.stack import write_stack

pytestmark = [pytest.mark.docker, pytest.mark.network]


def test_a_library_builds_from_the_folder_alone(tiny, cli, server, tmp_path):
    folder, archive = tmp_path / "fetched, 'here'", tiny.source["url"].rpartition("/")[2]
    recipes = write_stack(tmp_path / "recipes", source=tiny.source)
    stack = ["--rocm=5.7-tiny", "--gfx=gfx803", "--library=tinylib", "--recipes", recipes]
    fetched = cli("fetch", *stack, "--base-image", tiny.base_image, "--out", folder, "--json")
    assert fetched.code == 0, fetched.err
    assert fetched.json["size"] == sum(one.stat().st_size for one in folder.glob("files/*"))

    # A layer of the fetch must not stand in for the source's download.
    server.requests.clear()
    other = tiny.source | {"url": f"{server.url}/moved/{archive}"}
    missed = tiny("--library=tinylib", "--offline", folder, source=other)
    assert missed.code != 0
    assert f"does not hold:\n  {other['url']}" in missed.err
    built = tiny("--library=tinylib", "--offline", folder, source=tiny.source | {"sha256": None})
    assert built.code == 0, built.err
    assert "Fetch tinylib" in built.err
    assert built.json["cpu_seconds"] > 0
    assert server.requests == []

    for flags in (["--library=tinylib", "--refresh"], ["--framework=tiny"]):
        assert tiny(*flags, "--offline", folder).code == 2


@pytest.mark.long
def test_what_a_fix_downloads_for_the_image_is_fetched_too(tiny, cli, server, tmp_path):
    server.files["tool"] = b"borrowed"
    download = f"import urllib.request; urllib.request.urlopen('{server.url}/tool').read()"
    step = {"name": "Borrow a tool", "run": ["python3", "-c", download]}
    fixes = {"borrow": {"component": "rocm", "changes": [{"runtime_step": step}]}}
    _, *arguments = tiny.arguments("--framework=tiny", fixes=fixes)
    arguments.remove("--network")
    arguments.remove("host")
    fetched = cli("fetch", *arguments, "--out", tmp_path / "fetched")
    assert fetched.code == 0, fetched.err
    assert (tmp_path / "fetched/files" / hashlib.sha256(b"borrowed").hexdigest()).is_file()


@pytest.mark.long
@pytest.mark.skipif(
    os.getuid() != 0 or not shutil.which("dockerd"), reason="a second engine takes root and dockerd"
)
def test_cupy_builds_on_an_empty_engine_that_has_no_network(cli, base_image, tmp_path):
    stack = ["--rocm=5.7-debian", "--gfx=gfx803", "--framework=cupy", "--python=3.11", "--json"]
    fetched = cli("fetch", *stack, "--base-image", base_image, "--out", tmp_path / "fetched")
    assert fetched.code == 0, fetched.err
    with IsolatedEngine() as engine:
        variables = {"DOCKER_HOST": engine.host}
        variables |= {f"ROCMBUILD_{one}_DIR": str(tmp_path / one) for one in ("CACHE", "STATE")}

        def build(*flags):
            command = [*engine.launcher, sys.executable, "-m", "rocmbuild", "build", *stack, *flags]
            return subprocess.run(
                command, env=os.environ | variables, cwd=tmp_path, capture_output=True, text=True
            )

        assert json.loads(build().stdout)["error"]["id"] == "no-base-image"
        done = build("--offline=fetched")
    assert done.returncode == 0, done.stderr
    record = json.loads(done.stdout)
    assert (record["evidence"], record["emulated"]) == ("built", True)
    assert not record["plan"]["custom"]
