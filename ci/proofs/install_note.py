"""Follows a build's INSTALL.txt as typed on its plain base image, and then runs a command there on
the software GPU.

    python -m ci.proofs.install_note RESULT_FOLDER COMMAND...

It serves the stacks whose ROCm is the distribution's own.
"""

import shlex
import subprocess
import sys

from rocmbuild import emulator
from rocmbuild._network import ca_bundle
from rocmbuild.build import Reporter, ensure_base_image
from rocmbuild.catalog import load_catalog
from rocmbuild.records import RECORD_FILE, read_record

SCRIPT = """
set -e
cp -r /results /work && cd /work
. ./INSTALL.txt >&2
export LD_PRELOAD=/librocmbuild-gpu.so ROCMBUILD_EMULATE={target}
exec "$@"
"""


def docker_command(folder, library, command):
    """Return the command that does it."""
    record = read_record(f"{folder}/{RECORD_FILE}")
    run = ["docker", "run", "--rm", "--network=host", "--env=DEBIAN_FRONTEND=noninteractive"]
    run += [f"--volume={record.folder}:/results:ro", f"--volume={library}:/librocmbuild-gpu.so:ro"]
    if bundle := ca_bundle():
        run += [f"--volume={bundle}:/ca-bundle:ro", "--env=PIP_CERT=/ca-bundle"]
        run += ["--env=SSL_CERT_FILE=/ca-bundle"]
    base = load_catalog().rocm[record.plan.rocm].base
    image = ensure_base_image(base, False, Reporter())
    script = SCRIPT.format(target=shlex.quote(record.plan.gfx[0]))
    return [*run, image, "sh", "-c", script, "sh", *command]


if __name__ == "__main__":
    sys.exit(subprocess.call(docker_command(sys.argv[1], emulator.library(), sys.argv[2:])))
