"""Installs conda-forge's programs for the tests."""

import asyncio
import re
import shutil

from filelock import FileLock


async def install(packages, prefix, cache):
    # It is slow to import, and every run of the tests loads this module.
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache / "index", rattler.SourceConfig(sharded_enabled=False)),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache / "packages", show_progress=False)


def conda_package(downloads, specification):
    """Return the prefix in which the package is installed."""
    folder = downloads / ("conda-" + re.sub(r"[^\w.]+", "-", specification))
    with FileLock(f"{folder}.lock"):
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            asyncio.run(install([specification], folder / "prefix", folder))
            for leftover in ("index", "packages"):
                shutil.rmtree(folder / leftover)
            (folder / "done").touch()
    return folder / "prefix"
