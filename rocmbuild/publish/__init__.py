"""Publishes builds and fetches them, through an OCI registry or a static wheel index."""

from rocmbuild.publish._caches import cache_name, cache_store, list_caches
from rocmbuild.publish._instructions import command_line
from rocmbuild.publish._leaks import require_no_secret
from rocmbuild.publish._local import record_by_name, record_for_plan
from rocmbuild.publish._match import Match, builds_for, find, select, tag_filter
from rocmbuild.publish._pages import template_environment
from rocmbuild.publish._prune import old_releases, remove_releases, unfinished_removals
from rocmbuild.publish._published import find_exact
from rocmbuild.publish._pull import pull, pull_files, require_replaceable
from rocmbuild.publish._push import attach, push
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import Release
from rocmbuild.publish._reports import attach_report
from rocmbuild.publish._site import Site, SiteOptions, write_site
from rocmbuild.publish._verdicts import card_failures, passed_targets
