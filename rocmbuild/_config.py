"""Load the user's config file, which holds defaults for flags of the same names."""

import os
from functools import cache
from typing import Annotated, Literal

import msgspec

from rocmbuild import _yaml
from rocmbuild._paths import config_dir, user_path
from rocmbuild._yaml import Line, Model


class Config(Model, frozen=True, kw_only=True):
    format: Literal[1] = 1
    rocm: Line | None = None
    gfx: tuple[Line, ...] = ()
    framework: Line | None = None
    python: Line | None = None
    recipes: tuple[Line, ...] = ()
    out: Line | None = None
    jobs: Annotated[int, msgspec.Meta(ge=1)] | None = None
    network: Line | None = None
    base_image: Line | None = None
    mirror: tuple[Line, ...] = ()
    registry: Line | None = None
    sign: Line | None = None
    trust: tuple[Line, ...] = ()
    allow_unsigned: tuple[Line, ...] = ()
    compiler_cache: Line | None = None


@cache
def load_config() -> Config:
    if named := os.environ.get("ROCMBUILD_CONFIG"):
        return _yaml.load(user_path(named), Config).value
    path = config_dir("rocmbuild") / "config.yaml"
    return _yaml.load(path, Config).value if path.exists() else Config()


def trusted_signers() -> tuple[str, ...]:
    """Return the default trusted signers."""
    return tuple(os.environ.get("ROCMBUILD_TRUST", "").splitlines()) or load_config().trust
