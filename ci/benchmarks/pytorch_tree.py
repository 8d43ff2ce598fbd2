"""Runs a script in PyTorch's source tree, as the recipe has fixed and configured it."""

import json
import os
import shutil
import sys
from pathlib import Path

from rocmbuild import _engine
from rocmbuild._network import certificates
from rocmbuild._paths import DATA
from rocmbuild.build import render
from rocmbuild.errors import DockerError
from rocmbuild.plan import Request, resolve

STACK = {"rocm": "5.7-debian", "framework": "pytorch", "gfx": "gfx803"}
# The comment keeps BuildKit from answering with an earlier run's figures.
STEPS = """
COPY script.py shard.sh /
RUN --mount=type=cache,id=rocmbuild,target=/cache python /script.py %s > /figures.json # %s
FROM scratch
COPY --from=build-pytorch /figures.json /
"""


def run_after_configure(catalog, script, folder, base_image, argument=""):
    """Returns the JSON that the script, a file beside this one, prints."""
    dockerfile = render(resolve(Request(**STACK), catalog), folder / "context")
    configured = dockerfile.read_text().partition("pytorch: Compile the host code")[0]
    steps = STEPS % (argument, os.urandom(4).hex())
    dockerfile.write_text(configured.rpartition("\nRUN ")[0] + steps)
    shutil.copy(Path(__file__).with_name(script), folder / "context/script.py")
    shutil.copy(DATA / "recipes/frameworks/pytorch/shard.sh", folder / "context")
    (folder / "ca-bundle").write_bytes(certificates())
    how = {"arguments": {"BASE_IMAGE": base_image}, "secrets": ["ca-bundle"], "output": "figures"}
    lines = []
    try:
        lines.extend(_engine.run_build(_engine.Build(folder=folder, context="context", **how)))
    except DockerError:
        sys.exit("\n".join(lines[-60:]))
    return json.loads((folder / "figures/figures.json").read_text())
