"""Tells, without a GPU and without running anything, which GPUs a set of binaries will load on."""

from rocmbuild.audit._built import audit_built_image as audit_built_image
from rocmbuild.audit._built import concerns as concerns
from rocmbuild.audit._built import problem_lines as problem_lines
from rocmbuild.audit._fit import in_order as in_order
from rocmbuild.audit._report import File, Problem, Report
from rocmbuild.audit._verdict import audit

__all__ = ["File", "Problem", "Report", "audit"]
