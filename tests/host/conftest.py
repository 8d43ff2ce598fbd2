import pytest

from rocmbuild import _engine


@pytest.fixture(autouse=True)
def _isolated_engine(monkeypatch):
    """These tests are about made-up machines, not about this one's engine or shell."""
    monkeypatch.delenv("HSA_OVERRIDE_GFX_VERSION", raising=False)
    engine = _engine.EngineInfo("24.0.0", 8, 32 << 30, "/on/another/machine", "", "x86_64")
    monkeypatch.setattr(_engine, "info", lambda: engine)
    monkeypatch.setattr(_engine, "require_buildkit", lambda: None)
    monkeypatch.setattr(_engine, "image_sizes", lambda pattern: {})
