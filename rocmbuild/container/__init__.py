"""Runs images on this machine's cards, and smoke-tests them there."""

from rocmbuild.container._exposure import served_gpus
from rocmbuild.container._smoke import smoke_test

__all__ = ["served_gpus", "smoke_test"]
