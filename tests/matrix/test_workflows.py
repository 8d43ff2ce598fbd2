"""The workflows cannot run here, but they can be linted and held against the command line."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
import yaml

from ci.compiler_tests.run import parse_options
from rocmbuild.cli._main import group
from tests.conda import conda_package
from tests.conftest import ROOT
from tests.stack import write_files

GITHUB = ROOT / ".github"
SCRIPTS = [GITHUB / "free-disk", GITHUB / "run-cell", GITHUB / "write-site"]


@pytest.mark.network
def test_actionlint_and_shellcheck_find_nothing(downloads):
    tool = conda_package(downloads, "actionlint") / "bin/actionlint"
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for words in ([tool, *GITHUB.glob("workflows/*.yml")], ["shellcheck", *SCRIPTS]):
        done = subprocess.run(words, cwd=ROOT, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_only_what_publishes_may_write():
    writers = {}
    for path in GITHUB.glob("workflows/*.yml"):
        workflow = yaml.safe_load(path.read_text())
        for name, job in workflow["jobs"].items():
            permissions = job.get("permissions", workflow["permissions"])
            writers[name] = [scope for scope, level in permissions.items() if level == "write"]
    assert {name: scopes for name, scopes in writers.items() if scopes} == {
        **{name: ["packages", "id-token"] for name in ("build", "first", "second", "third")},
        "shard": ["packages"],
        "smoke": ["packages"],
        "site": ["contents"],
        "deploy": ["pages", "id-token"],
    }


def test_the_commands_and_flags_exist():
    text = "".join(path.read_text() for path in (*GITHUB.glob("workflows/*.yml"), *SCRIPTS))
    lines = re.findall(
        r"rocmbuild ((?:matrix|index|setup|build)[^|)>\n]*)", text.replace("\\\n", "")
    )
    assert len(lines) == 9
    for line in lines:
        command, words = group, shlex.split(line.removesuffix(' "${share[@]}"; then'))
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        command.make_context("rocmbuild", words)


@pytest.mark.docker
def test_the_site_script_uploads_only_new_files(command, built, address, tmp_path):
    """A script stands in for GitHub's `gh`."""
    fake = 'echo "$*" >>calls; [ "$1" != api ] || cat assets'
    write_files(tmp_path, {"bin/gh": f"#!/bin/sh\n{fake}", "assets": "", "calls": ""})
    write_files(tmp_path, {"ci/matrix.yaml": "format: 1\naxes: {gfx: gfx803, framework: cupy}"})
    (tmp_path / "bin/gh").chmod(0o755)
    env = os.environ | {
        "PATH": f"{tmp_path}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "GITHUB_SERVER_URL": "http://127.0.0.1:1",
        "GITHUB_REPOSITORY": "owner/repo",
        "GITHUB_STEP_SUMMARY": "summary",
        "SITE_URL": "http://127.0.0.1:1/site",
    }

    def write_site(registry):
        settings = env | {"ROCMBUILD_REGISTRY": registry}
        return subprocess.run(GITHUB / "write-site", env=settings, capture_output=True).returncode

    assert (write_site(address), write_site("127.0.0.1:1")) == (0, 1)
    assert "1 missing" in Path("summary").read_text()
    record = built()
    command("push", record.folder, "--registry", address)
    Path("assets").write_text(record.wheels[0].name.replace("-py3", "-20260102030405-py3"))
    assert write_site(address) == 0
    (uploaded,) = re.findall(r"release upload wheels wheels/(\S+)", Path("calls").read_text())
    assert uploaded.endswith(record.libraries[0].name)
    assert f"owner/repo/releases/download/wheels/{uploaded}" in Path("site/index.html").read_text()


def test_each_night_tests_the_compiler_with_a_new_seed():
    nightly = yaml.safe_load((GITHUB / "workflows/nightly.yml").read_text())
    step = nightly["jobs"]["compiler"]["steps"][-1]
    assert step["env"]["SEED"] == "${{ inputs.seed || github.run_id }}"
    assert step["env"]["SEED"] in step["name"]
    line = re.search(r"python -m ci\.compiler_tests\.run (.*)", step["run"])[1]
    options = parse_options(shlex.split(line.replace("$SEED", "12345678901")))
    assert (options.seed, options.count * len(options.gfx)) == (12345678901, 100_000)
