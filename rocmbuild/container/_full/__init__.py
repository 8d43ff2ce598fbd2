"""Runs a framework's cases for `smoke --full`, and works out their verdict and coverage."""

from rocmbuild.container._full._run import run_full_check
from rocmbuild.container._full._suite import Suite, cases_version, has_full_check, suite_for
