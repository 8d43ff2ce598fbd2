"""What would harm the other tests, on an engine of its own: clearing the cache, a full disk and
an engine that stops."""

import json
import os
import shutil
from pathlib import Path

import pytest

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild.build import _buildkit, _cache
from tests.build.conftest import running, script, start, wait_until
from tests.build.engine import Engine
from tests.stack import write_files

pytestmark = [
    pytest.mark.docker,
    pytest.mark.network,
    pytest.mark.long,
    # The other tests share their software GPU with the user, and clearing would delete it.
    pytest.mark.usefixtures("own_machine"),
    pytest.mark.skipif(
        os.getuid() != 0 or not shutil.which("dockerd"),
        reason="a second engine takes root and dockerd",
    ),
]

FOREIGN = """\
FROM {base}
COPY Dockerfile /
RUN --mount=type=cache,id=foreign,target=/cache echo ran >> /cache/runs
ARG VISIT
RUN --mount=type=cache,id=foreign,target=/cache cp /cache/runs /runs && echo again >> /cache/runs
"""


@pytest.fixture
def own_engine(tiny, base_image, monkeypatch):
    with Engine(base_image) as engine, monkeypatch.context() as patch:
        patch.setenv("DOCKER_HOST", engine.host)
        yield engine


def test_clearing_frees_ours_and_spares_a_foreign_cache(own_engine, tiny, cli, tmp_path):
    context = write_files(tmp_path / "theirs", {"Dockerfile": FOREIGN.format(base=tiny.base_image)})

    def foreign_build(visit):
        output = f"--output=type=local,dest={tmp_path}/{visit}"
        _client.call("build", "--network=host", f"--build-arg=VISIT={visit}", output, str(context))
        return (tmp_path / visit / "runs").read_text().split()

    assert foreign_build("first") == ["ran"]
    built = tiny("--library", "tinylib")
    assert built.code == 0, built.err
    before = cli("cache", "--json").json
    assert min(before["layers"], before["compiler_and_downloads"]) > 10**7

    after = cli("cache", "--clear", "--json").json
    assert (after["layers"], after["compiler_and_downloads"]) == (0, 0)
    assert "step " not in _client.call("system", "df", "-v", "--format={{json .BuildCache}}")
    assert tiny.base_image in after["images"]
    assert Path(built.json["libraries"][0]["path"]).is_file()
    # Its layer is not made again, and its cache mount still holds the first visit.
    assert foreign_build("second") == ["ran", "again"]


def test_clearing_frees_what_a_stage_from_scratch_holds(base_image, monkeypatch, cli, tmp_path):
    dockerfile = """\
ARG BASE_IMAGE
FROM ${BASE_IMAGE} AS made
RUN : rocmbuild-layer; cat /proc/sys/kernel/random/uuid >/wheel
FROM scratch AS export-wheels
COPY --from=made /wheel /
COPY --from=made /etc/os-release /facts/
"""
    theirs = "FROM scratch\nCOPY Dockerfile /\n"
    write_files(tmp_path, {"ours/Dockerfile": dockerfile, "theirs/Dockerfile": theirs})

    def wheel():
        build = _engine.Build(
            folder=tmp_path,
            context="ours",
            target="export-wheels",
            arguments={"BASE_IMAGE": base_image},
            output="out",
            network="none",
        )
        list(_engine.run_build(_buildkit._marked(build)))
        return (tmp_path / "out/wheel").read_text()

    def copies():
        entries = _engine.cache_entries()
        return {entry.id for entry in entries if _cache._COPY.match(entry.description)}

    with Engine(base_image) as engine, monkeypatch.context() as patch:
        patch.setenv("DOCKER_HOST", engine.host)
        list(_engine.run_build(_engine.Build(folder=tmp_path, context="theirs", output="other")))
        foreign = copies()
        first = wheel()
        assert wheel() == first
        assert cli("cache", "--clear").code == 0
        assert copies() == foreign != set()
        assert wheel() != first


def test_a_full_disk_and_a_stopped_engine_are_exit_3_and_lose_nothing(own_engine, tiny, server):
    alone = ("--library", "tinylib", "--min-disk", "0")
    folder = Path(tiny(*alone).json["folder"])
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    marker = f"sleep 600.{os.getpid()}"
    offered = f"python3 -c 'import sys, urllib.request as u; u.urlopen(sys.argv[1])' {server.url}"
    # On fuse-overlayfs a writer hears of a full disk only when it syncs or closes the file.
    fill = "dd if=/dev/zero of=zeros bs=1M count=2048 conv=fsync || exit"
    step = script(f"if {offered}/fill; then {fill}; fi; if {offered}/wait; then {marker}; fi")

    server.files["fill"] = b"yes"
    full = tiny(*alone, library_step=step)
    assert (full.code, full.json["error"]["id"]) == (3, "no-disk"), full.err

    server.files["wait"] = server.files.pop("fill")
    with start(tiny.arguments(*alone, library_step=step)) as build:
        wait_until(lambda: running(f"^{marker}") or build.poll() is not None)
        own_engine.stop()
        out, err = build.communicate()
    assert (build.returncode, json.loads(out)["error"]["id"]) == (3, "no-engine"), err
    wait_until(lambda: not running(marker))
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before

    del server.files["wait"]
    own_engine.start()
    again = tiny(*alone, library_step=step)
    assert again.code == 0, again.err
    assert "Fetch tinylib" not in again.err
