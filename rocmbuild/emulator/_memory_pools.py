"""Has the software GPU stop at an access just outside an array."""

import json
from dataclasses import replace
from typing import Literal

from rocmbuild import _engine, _yaml
from rocmbuild._paths import PAYLOAD
from rocmbuild._yaml import Line, Model
from rocmbuild.emulator._attach import variable_in

_MOUNTED = "/run/rocmbuild-gpu/pools"


class _MemoryPools(Model, frozen=True, kw_only=True):
    format: Literal[1]
    env: dict[Line, Line]
    after_import: dict[Line, Line]


def checking_bounds(container: _engine.Container) -> _engine.Container:
    """Return the container with the check on, and the frameworks' memory pools off."""
    pools = _yaml.load_table("memory_pools.yaml", _MemoryPools)
    python_path = variable_in(container, _engine.inspect_image(container.image), "PYTHONPATH")
    settings = {
        **pools.env,
        "ROCMBUILD_EMULATE_BOUNDS": "1",
        "ROCMBUILD_AFTER_IMPORT": json.dumps(pools.after_import),
        "PYTHONPATH": f"{_MOUNTED}:{python_path}" if python_path else _MOUNTED,
    }
    return replace(
        container,
        mounts=[*container.mounts, _engine.Mount(PAYLOAD / "pools", _MOUNTED, read_only=True)],
        env=[*container.env, *(f"{name}={value}" for name, value in settings.items())],
    )
