"""Write the apt configuration of one repository, trusting only the key of that fingerprint."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from .download import download, mirrored
from .report import stop


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("name")
    for option in ("line", "key", "fingerprint", "pin"):
        parser.add_argument("--" + option)
    options = parser.parse_args()

    address = mirrored(options.key)
    # A stand-in for the repository cannot sign with its owner's key.
    stand_in = os.environ.get("ROCMBUILD_REHEARSAL") and address != options.key
    wanted = [] if stand_in else [options.fingerprint]
    with tempfile.TemporaryDirectory() as home:
        download(address, Path(home, "key"))
        gpg = ["gpg", "--homedir", home, "--batch", "--no-autostart"]
        subprocess.call([*gpg, "--import", f"{home}/key"])
        key = subprocess.check_output([*gpg, "--export", *wanted])
    if not key:
        stop("wrong-key", f"{options.key} does not hold the key {options.fingerprint.upper()}.")

    keyring = f"usr/share/keyrings/{options.name}.gpg"
    files = {
        keyring: key,
        f"etc/apt/sources.list.d/{options.name}.list": (
            f"deb [arch=amd64 signed-by=/{keyring}] {options.line}\n".encode()
        ),
    }
    if options.pin:
        preference = f"Package: *\nPin: {options.pin}\nPin-Priority: 600\n"
        files[f"etc/apt/preferences.d/{options.name}"] = preference.encode()
    for name, content in files.items():
        path = Path("/repositories", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


if __name__ == "__main__":
    main()
