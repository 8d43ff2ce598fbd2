import os
import sys
from pathlib import Path

import pytest

STANDIN = Path(__file__).parent / "standin"
# On a busy machine the threads spin, and small products take ten times as long.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture
def standin(monkeypatch):
    """Puts the stand-in for CuPy in reach of this process and of those that it starts."""
    monkeypatch.syspath_prepend(STANDIN)
    monkeypatch.setenv("PYTHONPATH", str(STANDIN))
    yield lambda words: monkeypatch.setenv("STANDIN", words)
    sys.modules.pop("cupy", None)
