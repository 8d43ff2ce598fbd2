"""Copies wheels, with a local version that names the ROCm release and the targets."""

import base64
import csv
import hashlib
import io
import re
import sys
import zipfile
from pathlib import Path

from .report import stop


def retag(wheel: Path, local: str, folder: Path) -> Path:
    name, old, rest = wheel.name.split("-", 2)
    new = f"{old.partition('+')[0]}+{local}"
    own_folder = re.compile(r"^([^/-]+)-[^/]+(\.dist-info/|\.data/)")
    result = folder / f"{name}-{new}-{rest}"
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    record_entry = None
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(result, "w") as target:
        for original in source.infolist():
            path = own_folder.sub(
                lambda found: f"{found.group(1)}-{new}{found.group(2)}", original.filename
            )
            entry = zipfile.ZipInfo(path)
            entry.external_attr = original.external_attr
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.file_size = original.file_size
            if re.fullmatch(r"[^/]+\.dist-info/RECORD", path):
                record_entry = entry
            elif not path.endswith("/"):
                digest, size = hashlib.sha256(), 0
                with source.open(original) as reader, target.open(entry, "w") as writer:
                    blocks = iter(lambda: reader.read(1 << 20), b"")
                    if re.fullmatch(r"[^/]+\.dist-info/METADATA", path):
                        line = f"Version: {new}".encode()
                        blocks = iter([re.sub(rb"(?m)^Version: \S+", line, reader.read(), count=1)])
                    for block in blocks:
                        writer.write(block)
                        digest.update(block)
                        size += len(block)
                encoded = base64.urlsafe_b64encode(digest.digest()).rstrip(b"=").decode()
                rows.writerow([path, "sha256=" + encoded, size])
        if record_entry is None:
            stop("no-wheel", f"{wheel.name} has no RECORD, so it is not a wheel.")
        rows.writerow([record_entry.filename, "", ""])
        target.writestr(record_entry, record.getvalue())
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
