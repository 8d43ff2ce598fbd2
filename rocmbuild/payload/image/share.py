"""Let a user's own virtual environments keep the GPU build. Runs on the image's Python.

Every environment sees the image's packages after its own, which satisfies pip. uv looks only inside
an environment, so it is offered wheels that hold nothing but the GPU build's metadata. A lock
file can still make it install another build, so the image's comes first on import.
"""

import email
import re
import sysconfig
import zipfile
from pathlib import Path

from .protect import CONSTRAINTS

LINKS = CONSTRAINTS.with_name("links")
SITE = Path(sysconfig.get_paths()["purelib"])
CUSTOMIZE = """
import sys


class _GpuBuildFirst:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name not in {modules!r}:
            return None
        from importlib.machinery import PathFinder

        own = [folder for folder in sys.path if folder.startswith(sys.prefix + "/")]
        if PathFinder.find_spec(name, own) is None:
            return None
        said = "rocmbuild: using the image's GPU build of %s, and ignoring the one in %s\\n"
        sys.stderr.write(said % (name, sys.prefix))
        return PathFinder.find_spec(name, [{site!r}])


if sys.prefix != sys.base_prefix and {site!r} not in sys.path:
    sys.meta_path.insert(0, _GpuBuildFirst)
    # If ensurepip saw the image's pip, it would give the environment none of its own.
    with open("/proc/self/cmdline", "rb") as _file:
        _command = _file.read()
    if b"\\0ensurepip\\0" not in _command and b'runpy.run_module("pip"' not in _command:
        sys.path.append({site!r})
"""
# `uv sync` ignores constraints, but takes a package only from the first index that has it.
UV_SETTINGS = f'[[index]]\nname = "rocmbuild"\nurl = "{LINKS}"\nformat = "flat"\n'
WHEEL = "Wheel-Version: 1.0\nGenerator: rocmbuild\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def main() -> None:
    Path("/etc/pip.conf").write_text(f"[install]\nconstraint = {CONSTRAINTS}\n")
    Path("/etc/uv").mkdir(exist_ok=True)
    Path("/etc/uv/uv.toml").write_text(UV_SETTINGS)
    LINKS.mkdir()
    modules = []
    pins = set(CONSTRAINTS.read_text().split())
    for folder in SITE.glob("*.dist-info"):
        metadata = (folder / "METADATA").read_bytes()
        fields = email.message_from_bytes(metadata)
        name, version = fields["Name"].lower().replace("_", "-"), fields["Version"]
        # The plain pins are of packages that any index has.
        is_given = (folder / "direct_url.json").exists()
        if f"{name}=={version}" in pins and (is_given or "+" in version):
            with zipfile.ZipFile(LINKS / f"{folder.stem}-py3-none-any.whl", "w") as wheel:
                wheel.writestr(f"{folder.name}/METADATA", metadata)
                wheel.writestr(f"{folder.name}/WHEEL", WHEEL)
                wheel.writestr(f"{folder.name}/RECORD", "")
            record = (folder / "RECORD").read_text(encoding="utf-8")
            modules += re.findall(r"^(\w+)/__init__\.py,", record, re.MULTILINE)
    with Path(sysconfig.get_paths()["stdlib"], "sitecustomize.py").open("a") as file:
        file.write(CUSTOMIZE.format(site=str(SITE), modules=sorted(modules)))


if __name__ == "__main__":
    main()
