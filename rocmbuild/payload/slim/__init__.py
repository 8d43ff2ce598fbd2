"""Removes other GPUs' code from a ROCm installation. Run it as ``python3 -m payload.slim``."""
