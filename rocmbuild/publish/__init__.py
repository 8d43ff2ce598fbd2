"""Gives builds to others and takes theirs: by any OCI registry, or as a static wheel index."""

from rocmbuild.publish._match import Match, find
from rocmbuild.publish._pull import pull, pull_files
from rocmbuild.publish._push import attach, push
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import Release
from rocmbuild.publish._site import Site, SiteOptions, write_site

__all__ = [
    "Match",
    "Registry",
    "Release",
    "Site",
    "SiteOptions",
    "attach",
    "find",
    "pull",
    "pull_files",
    "push",
    "write_site",
]
