"""The ``rocmbuild`` command."""

from rocmbuild.cli._main import main
