"""Install conda-forge's Python in /opt/python. The installer needs Python 3.8 or later."""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .download import mirrored
from .report import stop

INSTALLER = "py-rattler==0.25.0"  # The last release for Python 3.8.
PREFIX = Path("/opt/python")


async def install(version: str) -> None:
    import rattler
    from rattler.repo_data.gateway import SourceConfig

    channel = rattler.Channel(mirrored(rattler.Channel("conda-forge").base_url, "conda-forge"))
    # Mirrors seldom serve the sharded index.
    gateway = rattler.Gateway(Path("/cache/conda/index"), SourceConfig(sharded_enabled=False))
    try:
        records = await rattler.solve(
            [channel],
            [f"python {version}.* *_cp*"],
            gateway=gateway,
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, PREFIX, Path("/cache/conda/packages"), show_progress=False)
    except Exception as error:
        if "solve" in type(error).__name__.lower():
            stop("download-failed", f"conda-forge has no Python {version} for this base: {error}")
        stop("unreachable-host", f"Cannot download from {channel.base_url}: {error}")
    lines = sorted(f"{record.name.normalized} {record.version}\n" for record in records)
    Path("/facts").mkdir(exist_ok=True)
    Path("/facts/packages-python-conda.txt").write_text("".join(lines))
    # These files name the mirror, password and all. The facts list the packages.
    shutil.rmtree(PREFIX / "conda-meta")
    # conda's own linker does not search the system's library folders, where ROCm is.
    for linker in PREFIX.glob("**/*compiler_compat/ld"):
        linker.unlink()


def strip() -> None:
    """Drop the debug information, which is a third of the download."""
    for path in [*PREFIX.glob("bin/python3.*"), *PREFIX.glob("lib/**/*.so*")]:
        if not path.is_symlink() and path.read_bytes().startswith(b"\x7fELF"):
            subprocess.check_call(["strip", "--strip-debug", str(path)])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "install", "--quiet"]
        # Old distributions' pip does not know the installer's wheel tag.
        subprocess.check_call([*pip, "--target", f"{folder}/pip", "pip"])
        pip[1:3] = [f"{folder}/pip/pip"]
        subprocess.check_call([*pip, "--only-binary", ":all:", "--target", folder, INSTALLER])
        sys.path.insert(0, folder)
        asyncio.new_event_loop().run_until_complete(install(sys.argv[1]))
    strip()


if __name__ == "__main__":
    main()
