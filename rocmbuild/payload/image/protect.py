"""Keep a later ``pip install`` from replacing the GPU build. Runs on the environment's Python."""

import argparse
import sys
import sysconfig
from pathlib import Path

CONSTRAINTS = Path("/opt/rocmbuild/constraints.txt")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("wheels", type=Path)
    for option in ("provides", "rival", "keep"):
        parser.add_argument("--" + option, action="append", default=[])
    options = parser.parse_args()

    versions = dict(wheel.name.split("-")[:2] for wheel in sorted(options.wheels.glob("*.whl")))
    built = {name.lower().replace("_", "-"): version for name, version in versions.items()}
    for alias in options.provides:
        if alias not in built:
            owner = next((name for name in built if name.startswith(alias)), next(iter(built)))
            built[alias] = built[owner]
            _declare(alias, built[owner])
    lines = [f"{name}=={version}" for name, version in built.items()]
    lines += [f"{name}==0+would.replace.gpu.build" for name in options.rival if name not in built]
    # pip refuses extras in a constraint.
    lines += [line for line in options.keep if "[" not in line]
    CONSTRAINTS.write_text("\n".join(lines) + "\n")
    Path(sys.prefix, "pip.conf").write_text(f"[install]\nconstraint = {CONSTRAINTS}\n")

    # Only then does Python look in ~/.local, where pip puts a user's packages.
    config = Path(sys.prefix, "pyvenv.cfg")
    setting = "include-system-site-packages = "
    config.write_text(config.read_text().replace(setting + "false", setting + "true"))


def _declare(name: str, version: str) -> None:
    """Install an empty distribution, so that ours satisfies packages which require ``name``."""
    folder = Path(sysconfig.get_paths()["purelib"], f"{name.replace('-', '_')}-{version}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    (folder / "INSTALLER").write_text("rocmbuild\n")
    names = ("METADATA", "INSTALLER", "RECORD")
    (folder / "RECORD").write_text("".join(f"{folder.name}/{file},,\n" for file in names))


if __name__ == "__main__":
    main()
