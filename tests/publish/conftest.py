import os
import signal
import subprocess

import pytest

from rocmbuild._engine import _client
from rocmbuild.cli import main
from rocmbuild.publish import _http
from tests.conda import conda_package
from tests.conftest import Result
from tests.host.machines import machine
from tests.publish import servers
from tests.publish.builds import NAME, write_result


@pytest.fixture(autouse=True)
def _own_machine(tmp_path, monkeypatch):
    """No card, no earlier records, and no long waits."""
    monkeypatch.setenv("ROCMBUILD_SYSROOT", str(machine(tmp_path / "no-cards")))
    monkeypatch.setenv("ROCMBUILD_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("ROCMBUILD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(_http, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    """Runs the command line in this process."""

    def run(*words):
        capsys.readouterr()
        handler = signal.getsignal(signal.SIGTERM)
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, words)))
        signal.signal(signal.SIGTERM, handler)
        result = Result(stop.value.code, *capsys.readouterr())
        assert "Internal error" not in result.err
        return result

    return run


@pytest.fixture(scope="session")
def registry_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("registry")


@pytest.fixture(scope="session")
def registry_host(registry_folder):
    with servers.registry(registry_folder) as host:
        yield host


@pytest.fixture
def repository():
    return f"team/{os.urandom(4).hex()}"


@pytest.fixture
def address(registry_host, repository):
    return f"{registry_host}/{repository}"


@pytest.fixture
def built(tmp_path):
    """Makes results that have an image."""
    made = []

    def make(plan=None, out="built", **changes):
        made.append(write_result(tmp_path / out, plan, **{"image_bytes": 2000} | changes))
        return made[-1]

    yield make
    names = _client.call("images", f"rocmbuild/{NAME}", "--format={{.Repository}}:{{.Tag}}").split()
    if images := [*names, *(record.image_id for record in made)]:
        _client.attempt("image", "rm", "--force", *images)


@pytest.fixture
def keys(downloads, tmp_path, monkeypatch):
    """Puts the real cosign on the path. Makes a pair of keys, and returns the two files."""
    cosign = conda_package(downloads, "cosign >=3") / "bin"
    monkeypatch.setenv("PATH", f"{cosign}:{os.environ['PATH']}")
    monkeypatch.setenv("COSIGN_PASSWORD", "a password")

    def make(name):
        command = ["cosign", "generate-key-pair", f"--output-key-prefix={tmp_path / name}"]
        subprocess.run(command, check=True, capture_output=True)
        return tmp_path / f"{name}.key", tmp_path / f"{name}.pub"

    return make
