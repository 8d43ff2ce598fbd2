import pytest

from tests.host.machines import machine


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Makes the given cards this machine's."""

    def with_cards(*cards, **settings):
        root = machine(tmp_path / "root", *cards, **settings)
        monkeypatch.setenv("ROCMBUILD_SYSROOT", str(root))
        return root

    return with_cards
