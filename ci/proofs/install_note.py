"""Follows a build's INSTALL.txt on its plain base image, and imports what the wheels hold.

    python -m ci.proofs.install_note RESULT_FOLDER MODULE...

It serves the stacks whose ROCm is the distribution's own.
"""

import re
import shlex
import subprocess
import sys

from rocmbuild._network import ca_bundle
from rocmbuild.build import Reporter, ensure_base_image
from rocmbuild.catalog import load_catalog
from rocmbuild.publish._instructions import install_note
from rocmbuild.publish._release import release_of
from rocmbuild.records import RECORD_FILE, read_record

START = """
set -ex
apt-get update -qq
apt-get install -qqy python3-venv >/dev/null
python3 -m venv /venv
. /venv/bin/activate
sudo() { "$@" -qqy >/dev/null; }
"""


def main():
    folder, *modules = sys.argv[1:]
    record = read_record(f"{folder}/{RECORD_FILE}")
    note = install_note(record, release_of(record))
    commands = re.findall(r"(?:sudo apt-get|(?:python\S+ -m )?pip install|export) .*", note)
    script = [START, *commands, shlex.join(["python", "-c", f"import {', '.join(modules)}"])]
    run = ["docker", "run", "--rm", "--network=host", "--workdir=/wheels"]
    run += [f"--volume={record.folder}:/wheels:ro", "--env=DEBIAN_FRONTEND=noninteractive"]
    if bundle := ca_bundle():
        run += [f"--volume={bundle}:/ca-bundle:ro", "--env=PIP_CERT=/ca-bundle"]
    base = ensure_base_image(load_catalog().rocm[record.plan.rocm].base, False, Reporter())
    return subprocess.call([*run, base, "bash", "-c", "\n".join(script)])


if __name__ == "__main__":
    sys.exit(main())
