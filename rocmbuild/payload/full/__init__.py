"""Run a framework's cases for `smoke --full`. They import this package as ``rocmbuild_full``."""

import os
from pathlib import Path
from unittest import SkipTest as Skip

from ._cases import add, case
from ._compare import close, compared, equal, expect, run

__all__ = ["CACHE", "EMULATED", "GFX", "SOURCE", "Skip", "add", "case"]
__all__ += ["close", "compared", "equal", "expect", "run"]

EMULATED = "ROCMBUILD_EMULATE" in os.environ
GFX = os.environ.get("ROCMBUILD_FULL_GFX", "")
# It is kept between the runs of one image, and all workers share it.
CACHE = Path(os.environ.get("ROCMBUILD_FULL_CACHE", "/tmp"))
# For a file that has a `source` in check.yaml.
SOURCE = Path(os.environ.get("ROCMBUILD_FULL_SOURCE", "/nonexistent"))
