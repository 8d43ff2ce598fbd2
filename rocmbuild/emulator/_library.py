"""Compiles the software GPU on first use, and keeps it under a digest of its source."""

import hashlib
import os
import shutil
import subprocess
import tarfile
from collections.abc import Callable, Sequence
from pathlib import Path

import filelock

from rocmbuild import _conda, _engine
from rocmbuild._files import atomic_path, sha256_of
from rocmbuild._paths import DATA, cache_dir
from rocmbuild.errors import InputError, MachineError

SOURCE = DATA / "emulator"
_NAME = "librocmbuild-gpu.so"
_SOURCE_FILES = ("Makefile", "exports.map", "compiler.sha256", "**/*.h", "**/*.cpp", "**/*.inc")
_TRIPLE = "x86_64-conda-linux-gnu"
# The compiler brings its own C library and shell, so its container needs no distribution.
_EMPTY_IMAGE = "rocmbuild/empty:latest"
_MOST_JOBS = 8


def library(mirrors: Sequence[str] = (), note: Callable[[str], None] = lambda text: None) -> Path:
    """Return the compiled library, or the one that ROCMBUILD_EMULATE_LIBRARY names.

    ``mirrors`` are ``FROM=TO`` pairs, and ``note`` is called before a wait.
    """
    if named := os.environ.get("ROCMBUILD_EMULATE_LIBRARY"):
        if not os.path.isfile(named):
            raise InputError(
                "bad-emulator-library",
                f"ROCMBUILD_EMULATE_LIBRARY names {named}, which is not a file.",
                "Correct it, or unset it.",
            )
        return Path(named).resolve()
    folder = cache_dir().resolve() / "emulator"
    path = cached_library()
    if path.is_file():
        return path
    note("Compiling the software GPU, which is kept for later runs")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / "lock"):
            if not path.is_file():
                listing = (SOURCE / "compiler.sha256").read_text()
                packages = _conda.download(listing, folder / "packages", mirrors)
                _compile(packages, folder / "rocmbuild-compiler", path)
    except OSError as error:
        raise MachineError(
            "no-disk",
            f"Cannot keep the software GPU in {folder}: {error}",
            "Its compile takes 1 GB there. ROCMBUILD_CACHE_DIR moves the folder.",
        ) from error
    return path


def cached_library() -> Path:
    """Return where this source's library is kept, in a folder named by the source's digest."""
    return cache_dir().resolve() / "emulator" / _digest(SOURCE) / _NAME


def fingerprint() -> str:
    """Return what tells this software GPU from any other, without compiling it."""
    named = Path(os.environ.get("ROCMBUILD_EMULATE_LIBRARY", ""))
    return sha256_of(named)[:16] if named.is_file() else _digest(SOURCE)


def _source_files(source: Path) -> list[Path]:
    return sorted(
        path.relative_to(source) for pattern in _SOURCE_FILES for path in source.glob(pattern)
    )


def _digest(source: Path) -> str:
    digest = hashlib.sha256()
    for name in _source_files(source):
        digest.update(f"{name}\0".encode() + hashlib.sha256((source / name).read_bytes()).digest())
    return digest.hexdigest()[:16]


def _compile(packages: Sequence[Path], scratch: Path, path: Path) -> None:
    # The names are fixed, so that what a killed run left is found and removed.
    name = "rocmbuild-gpu-" + hashlib.sha256(bytes(scratch)).hexdigest()[:12]
    _engine.remove_container(name)
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        _conda.unpack(packages, scratch / "compiler")
        # conda's own specs add the prefix to the run path of whatever is linked.
        for specs in scratch.glob("compiler/lib/gcc/*/*/specs"):
            specs.unlink()
        _ensure_empty_image(scratch)
        container = _container(name, scratch / "compiler")
        # By standard output, the library becomes this user's file whoever the container's root is.
        with atomic_path(path) as partial, partial.open("wb") as file:
            process = _engine.start_container(
                container, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE
            )
            output = process.communicate()[1].decode(errors="replace")
            if process.returncode == _engine.DOCKER_ERROR_EXIT_CODE:
                raise _engine.command_error("run", output)
            if process.returncode:
                raise MachineError(
                    "emulator-not-compiled",
                    f"The software GPU did not compile:\n{output.strip()[-2000:]}",
                    "It needs an x86-64 engine on this machine, and 1 GB of memory for each core.",
                )
            partial.chmod(0o755)
    finally:
        _engine.remove_container(name)
        shutil.rmtree(scratch, ignore_errors=True)


def _ensure_empty_image(scratch: Path) -> None:
    if _engine.inspect_image(_EMPTY_IMAGE) is None:
        folder = tarfile.TarInfo("tmp")
        folder.type, folder.mode = tarfile.DIRTYPE, 0o1777
        with tarfile.open(scratch / "empty.tar", "w") as archive:
            archive.addfile(folder)
        _engine.import_image(scratch / "empty.tar", _EMPTY_IMAGE, {}, ["none"])


def _container(name: str, compiler: Path) -> _engine.Container:
    jobs = min(os.cpu_count() or 1, _MOST_JOBS)
    make = f"make -s -j{jobs} SHELL=/compiler/bin/bash CXX={_TRIPLE}-g++ BUILD=/tmp/build"
    return _engine.Container(
        image=_EMPTY_IMAGE,
        name=name,
        command=["/compiler/bin/bash", "-c", f"{make} >&2 && cat /tmp/build/{_NAME}"],
        mounts=[
            _engine.Mount(compiler, "/compiler", read_only=True),
            _engine.Mount(compiler / _TRIPLE / "sysroot/lib64", "/lib64", read_only=True),
            _engine.Mount(SOURCE.resolve(), "/source", read_only=True),
        ],
        workdir="/source",
        network="none",
        env=["PATH=/compiler/bin"],
    )
