"""`rocmbuild cache`, on an engine of its own, so that the other tests' compiles are not lost."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from rocmbuild import _engine
from tests.build.conftest import wait_until
from tests.stack import write_files

pytestmark = [
    pytest.mark.docker,
    pytest.mark.network,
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
    driver = _engine.call("info", "--format={{.Driver}}").strip()
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="rb") as name:
        folder = write_files(Path(name), {"daemon.json": "{}"})
        _engine.call("save", f"--output={folder}/base.tar", base_image)
        # With --bridge=none it would delete the first engine's bridge.
        bridge = folder.name
        subprocess.run(["ip", "link", "add", bridge, "type", "bridge"], check=True)
        subprocess.run(["ip", "address", "add", "198.51.100.1/29", "dev", bridge], check=True)
        command = [
            *("dockerd", f"--config-file={folder}/daemon.json", f"--storage-driver={driver}"),
            *(f"--data-root={folder}/data", f"--exec-root={folder}/run", f"--pidfile={folder}/pid"),
            *(f"--host=unix://{folder}/socket", f"--containerd-namespace={folder.name}"),
            *(f"--bridge={bridge}", "--iptables=false", "--ip-forward=false", "--ip-masq=false"),
        ]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
            try:
                with monkeypatch.context() as patch:
                    patch.setenv("DOCKER_HOST", f"unix://{folder}/socket")
                    wait_until(lambda: _engine.attempt("version").returncode == 0)
                    _engine.call("load", f"--input={folder}/base.tar")
                    yield
            finally:
                daemon.terminate()
                daemon.wait()
                subprocess.run(["ip", "link", "delete", bridge], check=True)
                # The daemon leaves the host's network namespace mounted here.
                subprocess.run(["umount", f"{folder}/run/netns/default"], capture_output=True)


def test_clearing_frees_ours_and_spares_a_foreign_cache(own_engine, tiny, cli, tmp_path):
    context = write_files(tmp_path / "theirs", {"Dockerfile": FOREIGN.format(base=tiny.base_image)})

    def foreign_build(visit):
        output = f"--output=type=local,dest={tmp_path}/{visit}"
        _engine.call("build", "--network=host", f"--build-arg=VISIT={visit}", output, str(context))
        return (tmp_path / visit / "runs").read_text().split()

    assert foreign_build("first") == ["ran"]
    built = tiny("--library", "tinylib")
    assert built.code == 0, built.err
    before = cli("cache", "--json").json
    assert min(before["layers"], before["compiler_and_downloads"]) > 10**7

    after = cli("cache", "--clear", "--json").json
    assert (after["layers"], after["compiler_and_downloads"]) == (0, 0)
    assert "step " not in _engine.call("system", "df", "-v", "--format={{json .BuildCache}}")
    assert tiny.base_image in after["images"]
    assert Path(built.json["libraries"][0]["path"]).is_file()
    # Its layer is not made again, and its cache mount still holds the first visit.
    assert foreign_build("second") == ["ran", "again"]
