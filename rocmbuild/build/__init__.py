"""From a plan to a build context, and on to wheels, an image and a record."""

from rocmbuild._reporter import Reporter
from rocmbuild.build._cache import cache_usage as cache_usage
from rocmbuild.build._cache import clear_cache as clear_cache
from rocmbuild.build._extend import Additions, Extended, extend
from rocmbuild.build._fetch import Fetched, fetch
from rocmbuild.build._lock import current_commits as current_commits
from rocmbuild.build._lock import earlier_lock as earlier_lock
from rocmbuild.build._options import Options
from rocmbuild.build._pipeline import build
from rocmbuild.build._pipeline import build_and_test as build_and_test
from rocmbuild.build._pipeline import fetch_image as fetch_image
from rocmbuild.build._render import render
from rocmbuild.build._setup import ensure_base_image as ensure_base_image
from rocmbuild.build._setup import ensure_buildkit as ensure_buildkit
from rocmbuild.build._shard import compile_shard
from rocmbuild.build._smoke import Tested as Tested
from rocmbuild.build._smoke import smoke_on_cards as smoke_on_cards

__all__ = [
    "Additions",
    "Extended",
    "Fetched",
    "Options",
    "Reporter",
    "build",
    "compile_shard",
    "extend",
    "fetch",
    "render",
]
