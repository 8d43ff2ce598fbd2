"""Copy wheels, with a local version that names the ROCm release and the targets."""

import io
import re
import sys
from pathlib import Path

from .report import stop
from .wheels import Member, members, write_wheel

_OWN_FOLDER = re.compile(r"^([^/-]+)-[^/]+(\.dist-info/|\.data/)")


def retag(wheel: Path, local: str, folder: Path) -> Path:
    name, old, rest = wheel.name.split("-", 2)
    new = f"{old.partition('+')[0]}+{local}"

    def retagged(member: Member) -> Member:
        path = _OWN_FOLDER.sub(lambda found: f"{found[1]}-{new}{found[2]}", member.path)
        content = member.content
        if re.fullmatch(r"[^/]+\.dist-info/METADATA", path):
            line = f"Version: {new}".encode()
            content = io.BytesIO(re.sub(rb"(?m)^Version: \S+", line, content.read(), count=1))
        return member._replace(path=path, content=content)

    result = folder / f"{name}-{new}-{rest}"
    write_wheel(result, map(retagged, members(wheel)))
    return result


def main() -> None:
    built, folder, local, expected = sys.argv[1:]
    wheels = sorted(Path(built).glob("*.whl"))
    if len(wheels) < int(expected):
        stop("no-wheel", f"The build left {len(wheels)} of {expected} wheels in {built}.")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for wheel in wheels:
        print(retag(wheel, local, Path(folder)).name)


if __name__ == "__main__":
    main()
