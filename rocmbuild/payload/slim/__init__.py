"""Remove other GPUs' code from a ROCm installation. Run it as ``python3 -m payload.slim``."""

from ._targets import code_serves

__all__ = ["code_serves"]
