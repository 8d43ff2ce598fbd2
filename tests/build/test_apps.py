"""What docs/using.md and docs/debugging.md show, run with the real tools on the CuPy image."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild._network import certificates
from tests.build.conftest import wait_until
from tests.stack import write_files

pytestmark = [pytest.mark.docker, pytest.mark.network, pytest.mark.long]

PAGE = (Path(__file__).parents[2] / "docs/using.md").read_text()
APP = "rocmbuild-tests/my-app"
USER = {"SUDO_UID": "1234", "SUDO_GID": "1234"}
REPORT = """\
import getpass, os, pathlib, cupy, idna
pathlib.Path.home().joinpath("note").touch()
print(getpass.getuser(), os.getuid(), 4321 in os.getgroups(), os.path.exists("/dev/kfd"))
"""


def block(language):
    """The page's block, with stand-ins for the card's devices."""
    text = re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1].replace("my-app", APP)
    return re.sub(r"/dev/(kfd|dri)", r"/dev/null:\g<0>", text)


def output(*command, cwd, **env):
    done = subprocess.run(command, cwd=cwd, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def app(stock, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    folder.chmod(0o777)
    base = f"FROM {stock['image']}\nCOPY ca /ca\nENV PIP_CERT=/ca"
    dockerfile = re.sub("FROM .*", base, block("dockerfile"))
    files = {"Dockerfile": dockerfile, "requirements.txt": "cupy\nidna\n", "app.py": REPORT}
    write_files(folder, files)
    (folder / "ca").write_bytes(certificates())
    _client.call("build", "--network=host", f"--tag={APP}", str(folder))
    yield folder
    _engine.untag(APP)


def test_from(app, cli):
    assert cli("smoke", APP, "--emulate", "--json").json["status"] == "emulated"


def test_compose(app):
    (app / "compose.yaml").write_text(block("yaml"))
    how = {"cwd": app, "OWNER": "1234:1234", "GPU_GROUP": "4321"}
    try:
        said = output("docker-compose", "run", "-T", "--rm", "app", **how)
    finally:
        output("docker-compose", "down", "--volumes", **how)
    assert said == "user 1234 True True\n"


def test_a_dev_container(app):
    write_files(app, {".devcontainer/devcontainer.json": block("json")})
    tool, here = ["npx", "--yes", "@devcontainers/cli@0.92.0"], "--workspace-folder=."
    container = json.loads(output(*tool, "up", here, cwd=app, GPU_GROUP="4321"))["containerId"]
    image = _client.call("inspect", "--format={{.Config.Image}}", container).strip()
    try:
        said = output(*tool, "exec", here, "python", "app.py", cwd=app, GPU_GROUP="4321")
    finally:
        _engine.remove_container(container)
        if image != APP:
            _engine.untag(image)
    assert said == f"user {os.getuid() or 1000} True True\n"


def test_jupyter(stock, cli, tmp_path):
    lab = "rocmbuild-tests/my-lab"
    made = cli("extend", stock["image"], "--tag", lab, "--pip", "jupyterlab")
    assert made.code == 0, made.err
    shown = re.search("rocmbuild run my-lab (.*)", PAGE)[1].replace(":8888:", "::")
    cell = {"cell_type": "code", "metadata": {}, "source": "import cupy; print(cupy.ones(3).sum())"}
    cell |= {"outputs": [], "execution_count": None}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
    tmp_path.chmod(0o777)
    log = tmp_path / "log"
    command = [sys.executable, "-m", "rocmbuild", "run", lab, "--emulate", *shlex.split(shown)]
    with log.open("w") as file:
        server = subprocess.Popen(command, cwd=tmp_path, env=os.environ | USER, stderr=file)
    try:
        wait_until(lambda: server.poll() is not None or "?token=" in log.read_text())
        assert server.poll() is None, log.read_text()
        token = re.search(r"\?token=(\w+)", log.read_text())[1]
        container = _client.call("ps", "--quiet", f"--filter=ancestor={lab}").strip()
        saved = f"http://{_client.call('port', container, '8888').strip()}/api/contents/a.ipynb"
        body = {"type": "notebook", "content": notebook}
        assert requests.put(saved, json=body).status_code == 403
        assert requests.put(saved, json=body, params={"token": token}).status_code == 201
        _client.call("exec", container, "jupyter", "execute", "--inplace", "a.ipynb")
    finally:
        for container in _client.call("ps", "--quiet", f"--filter=ancestor={lab}").split():
            _engine.remove_container(container)
        server.wait()
        _engine.untag(lab)
    (ran,) = json.loads((tmp_path / "a.ipynb").read_text())["cells"]
    assert ran["outputs"][0]["text"] == ["3.0\n"]


def test_the_three_faults_of_the_page_on_debugging(stock, cli, tmp_path):
    page = (Path(__file__).parents[2] / "docs/debugging.md").read_text()
    program = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]

    def call(verb, *flags):
        (tmp_path / "heat.py").write_text(program)
        words = [verb, stock["image"], "--emulate", *flags, "--", "python", "heat.py"]
        return cli(*words, cwd=tmp_path)

    def step():
        (result,) = call("bench", "--json").json["results"]
        return next(kernel for kernel in result["kernels"] if kernel["name"] == "step")

    said = call("run", "--bounds").err
    assert 'File "/workspace/heat.py", line 12' in said
    assert re.search(r"400000 bytes.*\(160, 0, 0\) of block \(390, 0, 0\), at \S+:4:29", said)
    program = program.replace("i <= n", "i < n")
    assert re.search(r"rule lds-race.* at \S+:[45]:\d+", call("run", "--bounds", "--races").err)
    program = program.replace("    if (i < n)", "    __syncthreads();\n    if (i < n)")
    assert call("run", "--bounds", "--races").out == "[0.5 1.5 2.5]\n"
    slow = step()
    program = program.replace("32 * ", "").replace(" * 32", "")
    assert slow["limited_by"] == "LDS"
    assert step()["least_seconds"] < slow["least_seconds"] / 5
