"""Locate the shipped data and the user's own state."""

import os
from pathlib import Path

import platformdirs
from platformdirs.unix import Unix

PACKAGE = Path(__file__).parent
PAYLOAD = PACKAGE / "payload"
# A wheel carries the data folders inside the package; a checkout has them beside it.
DATA = PACKAGE / "_data" if (PACKAGE / "_data").is_dir() else PACKAGE.parent


def user_path(typed: str | Path) -> Path:
    """Expand ``~``, which no shell has done for a file, a variable or ``--flag=~/x``."""
    return Path(os.path.expanduser(typed))


def config_dir(program: str) -> Path:
    """Return the folder of a program's settings, which is below ~/.config on any system."""
    return Unix(program).user_config_path


def cache_dir() -> Path:
    """Return the folder of what can be made again. ROCMBUILD_CACHE_DIR moves it."""
    return user_path(
        os.environ.get("ROCMBUILD_CACHE_DIR") or platformdirs.user_cache_dir("rocmbuild")
    )


def state_dir() -> Path:
    """Return the folder of what must be kept, such as records. ROCMBUILD_STATE_DIR moves it."""
    return user_path(
        os.environ.get("ROCMBUILD_STATE_DIR") or platformdirs.user_data_dir("rocmbuild")
    )
