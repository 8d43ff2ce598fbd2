import os
import subprocess

import pytest

from rocmbuild import _engine
from rocmbuild._engine import EngineInfo
from rocmbuild.build import Reporter, ensure_buildkit
from rocmbuild.build._scratch import scratch_root
from rocmbuild.errors import NoBuildxError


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


def test_dockers_snap_gets_a_scratch_folder_that_is_not_hidden(monkeypatch):
    monkeypatch.delenv("ROCMBUILD_CACHE_DIR")
    monkeypatch.setenv("HOME", "/home/me")
    engine = EngineInfo("28", 1, 1, "/var/snap/docker/common/var-lib-docker", os.uname()[1], "")
    assert str(scratch_root(engine)) == "/home/me/snap/docker/common/rocmbuild"
