"""Let a user's own virtual environments keep the GPU build. Runs on the image's Python.

Every environment sees the image's packages after its own, which satisfies pip. uv looks only inside
an environment, so it is offered wheels that hold nothing but the GPU build's metadata.
"""

import email
import sysconfig
import zipfile
from pathlib import Path

from .protect import CONSTRAINTS

LINKS = CONSTRAINTS.with_name("links")
SITE = Path(sysconfig.get_paths()["purelib"])
CUSTOMIZE = f"""
import sys

if sys.prefix != sys.base_prefix and {str(SITE)!r} not in sys.path:
    # If ensurepip saw the image's pip, it would give the environment none of its own.
    with open("/proc/self/cmdline", "rb") as _file:
        _command = _file.read()
    if b"\\0ensurepip\\0" not in _command and b'runpy.run_module("pip"' not in _command:
        sys.path.append({str(SITE)!r})
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: rocmbuild\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def main() -> None:
    with Path(sysconfig.get_paths()["stdlib"], "sitecustomize.py").open("a") as file:
        file.write(CUSTOMIZE)
    Path("/etc/pip.conf").write_text(f"[install]\nconstraint = {CONSTRAINTS}\n")
    LINKS.mkdir()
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


if __name__ == "__main__":
    main()
