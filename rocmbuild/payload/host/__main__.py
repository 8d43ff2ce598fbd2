"""Copy a build's wheels and its archive of programs, with the fixed parts of ROCm inside."""

import argparse
import re
import shutil
from pathlib import Path

from ..build.report import stop
from ._parts import Folder, fixed_parts
from ._programs import pack_programs
from ._wheel import pack_wheel


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("built", "out", "prefix"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--needs", required=True, help="the ROCm that a host must have, in words")
    parser.add_argument("--wheel", default="", help="which one carries them; else the largest")
    parser.add_argument("--programs", type=Path, help="the folder of the programs")
    parser.add_argument("--folder", nargs=4, action="append", default=[])
    for name in ("program", "variable"):
        parser.add_argument("--" + name, action="append", default=[])
    options = parser.parse_args()

    folders = [
        Folder(glob, whole, name, kind == "list") for glob, whole, name, kind in options.folder
    ]
    parts = fixed_parts(options.prefix.resolve(), folders, options.variable, options.needs)
    wheels = sorted(options.built.glob("*.whl"), key=lambda wheel: -wheel.stat().st_size)
    start = re.sub(r"[-_.]+", "_", options.wheel) + "-" if options.wheel else ""
    carrier = next((wheel for wheel in wheels if wheel.name.lower().startswith(start)), None)
    if options.wheel and carrier is None:
        stop("no-wheel", f"The build made no wheel of {options.wheel}, which `gpu_wheel` names.")
    options.out.mkdir()
    for wheel in wheels:
        if wheel == carrier:
            pack_wheel(wheel, options.out / wheel.name, parts)
        else:
            shutil.copy(wheel, options.out)
    for archive in options.built.glob("*-programs.tar.gz"):
        pack_programs(options.programs, options.program, options.out / archive.name, parts)


if __name__ == "__main__":
    main()
