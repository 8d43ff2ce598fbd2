"""Checks that the installed TensorFlow finds all that it opens only once it has a GPU."""

import ctypes
import mmap
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import tensorflow as tf  # type: ignore[import-untyped, import-not-found, unused-ignore]

PACKAGE = Path(tf.__file__).parent
# What it looks up in each library. A function that is missing would abort the process.
FUNCTIONS = {
    "libMIOpen.so": rb"miopen(?!Status)[A-Z]\w+",
    "libhipblaslt.so": rb"hipblasLt[A-Z]\w+",
    "libhipfft.so": rb"hipfft[A-Z]\w+",
    "libhipsolver.so": rb"hipsolver[A-Z]\w+",
    "libhipsparse.so": rb"hipsparse[A-Z]\w+",
    "librocblas.so": rb"rocblas_(?!status)\w+",
    "librocsolver.so": rb"rocsolver_\w+",
    "libroctracer64.so": rb"roctracer_\w+",
}


def looked_up() -> set[bytes]:
    """Return the short strings of the main libraries that could name such a function."""
    names: set[bytes] = set()
    for path in PACKAGE.glob("libtensorflow_*.so.2"):
        with path.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        for start in (b"\0miopen", b"\0hip", b"\0roc"):
            at = 0
            while (at := content.find(start, at) + 1) > 0:
                names.add(content[at : at + 80].partition(b"\0")[0])
    return names


def library_faults() -> Iterator[str]:
    names = looked_up()
    for name, pattern in FUNCTIONS.items():
        library = ctypes.CDLL(str(PACKAGE / name) if (PACKAGE / name).exists() else name)
        wanted = sorted(symbol.decode() for symbol in names if re.fullmatch(pattern, symbol))
        yield from (f"{name} lacks {symbol}" for symbol in wanted if not hasattr(library, symbol))


def linker_faults() -> Iterator[str]:
    linker = PACKAGE / "_rocm/llvm/bin/ld.lld"
    if subprocess.call([linker, "--version"]):
        yield f"{linker} does not start, so XLA cannot compile"


if faults := [*library_faults(), *linker_faults()]:
    sys.exit("\n".join(f"error: {fault}" for fault in faults))
print("TensorFlow finds all that it opens at run time")
