"""conda-forge's packages, through py-rattler. That library is 86 MB and seldom needed, so a plain
install lacks it, and it is fetched into the cache on first use."""

import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from rocmbuild._paths import cache_dir
from rocmbuild._secrets import Secrets
from rocmbuild.errors import MachineError, UnreachableHostError

_REQUIREMENT = "py-rattler>=0.25,<1"


def installer_folder() -> Path:
    return cache_dir().absolute() / "rattler"


def require_rattler(note: Callable[[str], None], index: str | None = None) -> None:
    """After this, ``import rattler`` works. ``index`` is a mirror of PyPI."""
    if importlib.util.find_spec("rattler"):
        return
    folder = installer_folder() / sys.implementation.cache_tag
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            note(f"Installing py-rattler, conda's installer, in {folder}")
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            try:
                _pip_install(partial, index)
                (partial / "packages").rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    sys.path.append(str(folder))
    importlib.invalidate_caches()


def _pip_install(scratch: Path, index: str | None) -> None:
    python, commands = sys.executable, []
    # The environments that uv makes have no pip.
    if not importlib.util.find_spec("pip"):
        commands.append([python, "-m", "venv", f"{scratch}/venv"])
        python = f"{scratch}/venv/bin/python"
    options = ["--quiet", "--no-user", "--only-binary=:all:", f"--target={scratch}/packages"]
    commands.append([python, "-m", "pip", "install", *options, _REQUIREMENT])
    environment = os.environ | ({"PIP_INDEX_URL": index} if index else {})
    for command in commands:
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode:
            said = Secrets([index or ""]).redact((done.stderr or done.stdout).strip())
            raise MachineError(
                "unreachable-host",
                f"Cannot install py-rattler: {said[-1000:]}",
                "Check the network, or install rocmbuild with its extra `conda`, which holds it.",
            )


def install(package: str, scratch: Path, note: Callable[[str], None] = lambda text: None) -> Path:
    """Install the package and what it needs below ``scratch``, and return the prefix."""
    import asyncio

    require_rattler(note)
    try:
        asyncio.run(_install(package, scratch))
    # Its errors have no common class.
    except Exception as error:
        raise UnreachableHostError(
            "unreachable-host",
            Secrets().redact(f"Cannot install {package} from conda-forge: {error}"),
            f"Check the network, or install your distribution's {package} package.",
        ) from error
    return scratch / "prefix"


async def _install(package: str, scratch: Path) -> None:
    import rattler
    from rattler.repo_data.gateway import SourceConfig

    gateway = rattler.Gateway(scratch / "index", SourceConfig(sharded_enabled=False))
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(
        ["conda-forge"], [package], gateway=gateway, virtual_packages=machine
    )
    await rattler.install(records, scratch / "prefix", scratch / "packages", show_progress=False)
