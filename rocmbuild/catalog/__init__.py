"""What rocmbuild knows: ROCm releases, libraries, frameworks, fixes and GPUs."""

from rocmbuild.catalog._load import load_catalog

__all__ = ["load_catalog"]
