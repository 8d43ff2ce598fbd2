import dataclasses
import functools
import socket

import pytest

from rocmbuild import _engine
from rocmbuild.host import _doctor, _goals
from rocmbuild.plan import resolve

_plan = functools.cache(resolve)


@pytest.fixture(autouse=True)
def engine(monkeypatch):
    """Replace this machine's engine and shell. Call it to change the made-up engine."""
    monkeypatch.delenv("HSA_OVERRIDE_GFX_VERSION", raising=False)
    monkeypatch.delenv("ROCMBUILD_REGISTRY", raising=False)
    monkeypatch.setattr(_engine, "require_buildkit", lambda: None)
    for module in (_doctor, _goals):
        monkeypatch.setattr(module, "resolve", lambda request, catalog: _plan(request))
    usual = _engine.EngineInfo("24.0.0", 8, 32 << 30, "/docker", socket.gethostname(), "x86_64")

    def configure(disk_gb=500, images=(), **changes):
        monkeypatch.setattr(_engine, "info", lambda: dataclasses.replace(usual, **changes))
        monkeypatch.setattr(_engine, "free_disk", lambda engine: int(disk_gb * 1e9))
        monkeypatch.setattr(_engine, "image_sizes", lambda pattern: dict.fromkeys(images, 1))

    configure()
    return configure
