"""Tell, without a GPU and without running anything, which GPUs binaries will load on."""

from rocmbuild.audit._built import audit_built_image, concerns_library, excuse, format_verdict
from rocmbuild.audit._fit import sort_targets
from rocmbuild.audit._report import File, Problem, Report
from rocmbuild.audit._verdict import audit
