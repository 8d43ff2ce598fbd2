#!/usr/bin/python3 -S
"""ccache's prefix command: runs clang with its `-include NAME.prefix.h` precompiled.

Behind ccache, the precompiled header is in no cache key and is only made on a miss. A HIP file
comes here one pass at a time.
"""

import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path

# These name one file's outputs, and each takes a value.
OUTPUTS = ("-o", "-MF", "-MT")


def shared_options(command: list[str], header: str) -> list[str]:
    """The command without what belongs to one source file. ccache puts that file last."""
    options = command[:-1]
    for option in OUTPUTS:
        if option in options:
            del options[options.index(option) : options.index(option) + 2]
    del options[options.index(header) - 1 : options.index(header) + 1]
    return [word for word in options if word not in ("-c", "-MD") and not word.startswith("-W")]


def precompiled(header: str, options: list[str]) -> str:
    """Returns the file for these options, which the first compile to need it makes."""
    path = Path(f"{header}.{hashlib.sha256(repr(options).encode()).hexdigest()[:12]}.pch")
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            emit = ["-w", "-S", "-Xclang", "-emit-pch", "-fpch-instantiate-templates"]
            subprocess.run([*options, *emit, header, "-o", str(path)], check=True)
    return str(path)


def additions(command: list[str]) -> list[str]:
    header = next((word for word in command if word.endswith(".prefix.h")), None)
    if header is None:
        return []
    options = shared_options(command, header)
    language = [] if "-x" in options else ["-x", "c++"]
    return ["-include-pch", precompiled(header, [*options, *language])]


if __name__ == "__main__":
    compiler, *arguments = sys.argv[1:]
    os.execv(compiler, [compiler, *additions(sys.argv[1:]), *arguments])
