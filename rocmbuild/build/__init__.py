"""From a plan to a build context, and on to wheels, an image and a record."""

from rocmbuild.build._build import build
from rocmbuild.build._options import Options, Reporter
from rocmbuild.build._render import render

__all__ = ["Options", "Reporter", "build", "render"]
