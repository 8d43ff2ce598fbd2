"""Put a rebuilt library in place of the release's copy, and prove that the loader finds it."""

import argparse
import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import List

from ..build.report import sha256_of, stop

REBUILT = Path("/opt/rocmbuild/rebuilt-files.txt")


def copies(folder: Path, file: str) -> List[Path]:
    """Return the files and links named librocrand.so, librocrand.so.1 and so on."""
    return [
        Path(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name == file or name.startswith(file + ".")
    ]


def rebuilt_file(staged: Path, file: str) -> Path:
    real = [path for path in copies(staged, file) if not path.is_symlink()]
    if len(real) != 1:
        stop("library-not-loaded", f"The rebuild made {len(real)} files named {file}*, not one.")
    return real[0]


def install(staged: Path, file: str, prefix: Path, replaces: List[str], overlay: bool) -> None:
    built = rebuilt_file(staged, file)
    installed = "/" / built.relative_to(staged)
    stock = [path for path in copies(prefix.resolve(), file) if path.is_symlink() or not overlay]
    # The release's file can have a higher number in its name, and ldconfig would prefer it.
    for path in stock:
        path.unlink()
    for glob in replaces:
        for path in list(prefix.glob(glob)):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
    with subprocess.Popen(["tar", "-cC", str(staged), "."], stdout=subprocess.PIPE) as packer:
        unpack = ["tar", "-xC", "/", "--keep-directory-symlink", "--no-overwrite-dir"]
        subprocess.check_call(unpack, stdin=packer.stdout)
    if packer.returncode:
        stop("library-not-loaded", f"The rebuilt {file} could not be copied.")
    with REBUILT.open("ab") as listing:
        for path in sorted(staged.rglob("*")):
            listing.write(bytes(("/" / path.relative_to(staged)).resolve()) + b"\n")
    names = {path.name for path in copies(staged, file)}
    for path in stock:
        if path.name in names and not os.path.lexists(path):
            path.symlink_to(installed)
    subprocess.check_call(["ldconfig"])
    lost = {path.name for path in stock if _is_soname(path.name, file)} - names
    if lost:
        stop("library-not-loaded", f"The rebuild has another soname than {', '.join(lost)}.")


def _is_soname(name: str, file: str) -> bool:
    return re.fullmatch(re.escape(file) + r"\.\d+", name) is not None


def verify(staged: Path, file: str, overlay: bool) -> None:
    built = rebuilt_file(staged, file)
    names = [path.name for path in copies(staged, file) if _is_soname(path.name, file)]
    soname = names[0] if names else file
    try:
        ctypes.CDLL(soname)
    except OSError as error:
        stop("library-not-loaded", f"The rebuilt {soname} does not load: {error}.")
    mapped = {line.split(None, 5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    loaded = [Path(path) for path in mapped if Path(path).name.startswith(file)]
    # An overlay loads the release's copy. Nothing else could have brought it into this process.
    is_ours = sorted(sha256_of(path) == sha256_of(built) for path in loaded)
    if is_ours != ([False, True] if overlay else [True]):
        stop("library-not-loaded", f"The loader finds {loaded} for {soname}, not the rebuilt copy.")
    print(f"The loader finds the rebuilt {soname}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["install", "verify"])
    parser.add_argument("staged", type=Path)
    parser.add_argument("file")
    parser.add_argument("--prefix", type=Path)
    parser.add_argument("--replaces", action="append", default=[])
    parser.add_argument("--overlay", action="store_true")
    options = parser.parse_args()
    if options.action == "install":
        install(options.staged, options.file, options.prefix, options.replaces, options.overlay)
    else:
        verify(options.staged, options.file, options.overlay)


if __name__ == "__main__":
    main()
