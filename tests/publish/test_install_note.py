"""INSTALL.txt, followed as typed on a plain Debian."""

import subprocess
from pathlib import Path

import pytest
from msgspec import structs

from ci.proofs.install_note import docker_command
from rocmbuild.plan import Request, resolve
from rocmbuild.records import INSTALL_FILE, install_note
from tests.publish.builds import NAME, write_result


def result_for(folder, framework):
    """Return a result with that framework's plan, but a tiny wheel and none of ROCm's packages."""
    plan = resolve(Request(rocm="5.7-debian", gfx="gfx803", framework=framework)).plan
    packages = tuple(name for name in plan.host.packages if name.startswith("python"))
    host = structs.replace(plan.host, packages=packages, requirements=())
    return write_result(folder, structs.replace(plan, host=host))


def test_the_systems_own_python_is_taken_where_it_fits(tmp_path):
    note = install_note(result_for(tmp_path, "cupy"))
    assert "    python3.13 -m venv venv\n" in note
    assert "conda" not in note


@pytest.mark.docker
@pytest.mark.network
def test_it_installs_a_python_that_the_system_lacks(tmp_path, gpu_library):
    record = result_for(tmp_path, "tensorflow")
    Path(record.folder, INSTALL_FILE).write_text(install_note(record))
    program = f"import sys, {NAME}; print(sys.version_info[:2])"
    command = docker_command(record.folder, gpu_library, ["python", "-c", program])
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "(3, 11)\n", done.stderr[-3000:]
