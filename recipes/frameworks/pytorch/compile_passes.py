#!/usr/bin/python3 -S
"""CMake's launcher for HIP files: runs the host's pass and each target's through ccache, apart.

clang's host pass embeds the GPU code, so as one command a file is compiled whole for every list of
targets. Here the host's pass embeds nothing, and the bundle is put into its object afterwards.
"""

import os
import subprocess
import sys
from pathlib import Path

LLVM = Path("/usr/lib/llvm-17/bin")
SECTION = ".hip_fatbin"
TARGET = "--offload-arch="
HOST = ("--offload-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", os.devnull)
DEVICE = ("--offload-device-only", "--no-gpu-bundle-output")


def run(*command: object) -> None:
    if code := subprocess.call([str(word) for word in command]):
        sys.exit(code)


def take(command: list[str], option: str) -> Path:
    """Remove an option from the command, and return its value."""
    at = command.index(option)
    del command[at]
    return Path(command.pop(at))


def has_gpu_code(host: Path) -> bool:
    sections = subprocess.check_output([LLVM / "llvm-readelf", "--sections", host], text=True)
    return SECTION in sections.split()


def main(arguments: list[str]) -> None:
    targets = sorted({word.removeprefix(TARGET) for word in arguments if word.startswith(TARGET)})
    command = [word for word in arguments if not word.startswith(TARGET)]
    output, rules = take(command, "-o"), take(command, "-MF")
    all_rules = []

    def compile_pass(name: str, *options: str) -> Path:
        made = Path(f"{output}.{name}")
        run("ccache", *command, *options, "-MF", rules, "-o", made)
        all_rules.append(rules.read_bytes())
        return made

    host = compile_pass("host", *HOST)
    if has_gpu_code(host):
        code = [compile_pass(target, *DEVICE, TARGET + target) for target in targets]
        bundle = Path(f"{output}.bundle")
        ids = "".join(f",hipv4-amdgcn-amd-amdhsa--{target}" for target in targets)
        run(
            *(LLVM / "clang-offload-bundler", "-type=o", "-bundle-align=4096", f"-output={bundle}"),
            f"-targets=host-x86_64-unknown-linux{ids}",
            *(f"-input={path}" for path in [os.devnull, *code]),
        )
        run(LLVM / "llvm-objcopy", f"--update-section={SECTION}={bundle}", host)
        for path in [bundle, *code]:
            path.unlink()
    rules.write_bytes(b"".join(all_rules))
    host.replace(output)


if __name__ == "__main__":
    main(sys.argv[1:])
