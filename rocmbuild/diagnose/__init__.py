"""Names the causes that a log shows. The rules are in recipes/diagnoses.yaml."""

from rocmbuild.diagnose._findings import Finding, diagnose

__all__ = ["Finding", "diagnose"]
