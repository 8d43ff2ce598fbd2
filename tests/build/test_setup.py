import os
import re
import shutil
import subprocess

import pytest

from rocmbuild import _engine
from rocmbuild._engine import EngineInfo
from rocmbuild.build import Reporter, ensure_base_image, ensure_buildkit
from rocmbuild.build._scratch import scratch_root
from rocmbuild.catalog import BaseImage
from rocmbuild.errors import MachineError, NoBuildxError
from tests.build.conftest import in_image
from tests.stack import write_files


@pytest.mark.docker
@pytest.mark.network
def test_the_pinned_buildx_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    plugin = tmp_path / "cli-plugins/docker-buildx"

    def require_plugin():
        if not plugin.exists():
            raise NoBuildxError("no-buildx", "", "")

    monkeypatch.setattr(_engine, "require_buildkit", require_plugin)
    ensure_buildkit(Reporter())
    assert "docker/buildx" in subprocess.check_output([plugin, "version"], text=True)


def test_a_users_broken_buildx_is_not_replaced(tmp_path, monkeypatch):
    def no_buildx():
        raise NoBuildxError("no-buildx", "", "")

    monkeypatch.setenv(
        "DOCKER_CONFIG", str(write_files(tmp_path, {"cli-plugins/docker-buildx": "mine"}))
    )
    monkeypatch.setattr(_engine, "require_buildkit", no_buildx)
    with pytest.raises(NoBuildxError):
        ensure_buildkit(Reporter())
    assert (tmp_path / "cli-plugins/docker-buildx").read_text() == "mine"


@pytest.mark.docker
@pytest.mark.skipif(not shutil.which("mmdebstrap"), reason="mmdebstrap is not installed")
def test_the_base_image_is_made_from_the_mirror(base_image, server):
    sources = in_image(base_image, "cat /etc/apt/sources.list /etc/apt/sources.list.d/*").stdout
    origins = set(re.findall(r"^(?:deb|URIs:) .*?(http://[^/\s]+)", sources, re.MULTILINE))
    mirrors = [f"{origin}={server.url}/t/tk-12345abc" for origin in origins]
    base = BaseImage(image="absent:1", python="3.13", bootstrap="trixie")
    with pytest.raises(MachineError, match="does not have a Release file") as failure:
        ensure_base_image(base, True, Reporter(), mirrors)
    assert "/t/tk-12345abc/debian/dists/trixie/InRelease" in server.requests
    assert "tk-12345abc" not in failure.value.message


def test_dockers_snap_gets_a_scratch_folder_that_is_not_hidden(monkeypatch):
    monkeypatch.delenv("ROCMBUILD_CACHE_DIR")
    monkeypatch.setenv("HOME", "/home/me")
    engine = EngineInfo("28", 1, 1, "/var/snap/docker/common/var-lib-docker", os.uname()[1], "")
    assert str(scratch_root(engine)) == "/home/me/snap/docker/common/rocmbuild"
