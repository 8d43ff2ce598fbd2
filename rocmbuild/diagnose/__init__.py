"""Name the causes that a log shows. The rules are in recipes/diagnoses.yaml."""

from rocmbuild.diagnose._build_errors import build_error
from rocmbuild.diagnose._findings import Finding, diagnose
