import json
import tarfile
from pathlib import Path

import pytest

from tests.compat import calls
from tests.publish import servers


@pytest.fixture(scope="session", params=["v0.1.0", "v0.2.0"])
def frozen(request):
    """Return the folder of what a release wrote."""
    return Path(__file__).parent / request.param


def stored(path):
    return json.loads(Path(path).read_text())


def unpack(archive, folder):
    with tarfile.open(archive) as opened:
        opened.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def old_registry(frozen, tmp_path_factory):
    """Start a real registry on the storage that the release pushed to."""
    storage = unpack(frozen / "registry.tar.gz", tmp_path_factory.mktemp("registry"))
    with servers.registry(storage) as host:
        yield f"{host}/kept"


@pytest.fixture
def files(frozen, tmp_path, monkeypatch):
    """Work in a copy of the frozen files."""
    for name, value in calls.lay_out(frozen / "files", tmp_path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def kept(frozen):
    return calls.names(frozen / "files")
