"""From a plan to a build context, and on to wheels, an image and a record."""

from rocmbuild._reporter import Reporter
from rocmbuild.build._cache import cache_usage, clear_cache
from rocmbuild.build._extend import ExtendOptions, extend
from rocmbuild.build._fetch import fetch
from rocmbuild.build._lock import current_commits, previous_lock
from rocmbuild.build._options import Options
from rocmbuild.build._pipeline import build, build_and_test, fetch_image
from rocmbuild.build._render import render
from rocmbuild.build._setup import ensure_base_image, ensure_buildkit
from rocmbuild.build._shard import compile_shard
from rocmbuild.build._smoke import BuildResult, smoke_on_cards
