"""Link librocblas.so to librocblas.so.N, and so on. TensorFlow opens ROCm's libraries by these
plain names, which from ROCm 4.5 on come only with the packages for development."""

import os
import re
import subprocess
import sys
from pathlib import Path


def link_plain_names(folder: Path) -> None:
    for path in sorted(folder.glob("lib*.so.*")):
        plain = re.fullmatch(r"(.+\.so)\.\d+", path.name)
        if plain and path.exists() and not os.path.lexists(folder / plain.group(1)):
            (folder / plain.group(1)).symlink_to(path.name)


if __name__ == "__main__":
    prefix = Path(sys.argv[1])
    for folder in (prefix / "lib", *prefix.glob("*/lib")):
        link_plain_names(folder)
    subprocess.check_call(["ldconfig"])
