"""The workflows cannot run here, but they can be linted and held against the command line."""

import asyncio
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
import yaml

from rocmbuild.build._setup import _install_from_conda
from rocmbuild.cli._main import group
from tests.conftest import ROOT

GITHUB = ROOT / ".github"
SCRIPTS = [GITHUB / "free-disk", GITHUB / "write-site"]


@pytest.mark.network
def test_actionlint_and_shellcheck_find_nothing(downloads):
    tool = downloads / "actionlint/prefix/bin/actionlint"
    if not tool.exists():
        asyncio.run(_install_from_conda("actionlint", downloads / "actionlint"))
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
        "build": ["packages"],
        "smoke": ["packages"],
        "site": ["contents"],
        "deploy": ["pages", "id-token"],
    }


def test_the_commands_and_flags_exist():
    text = "".join(path.read_text() for path in (*GITHUB.glob("workflows/*.yml"), *SCRIPTS))
    lines = re.findall(r"rocmbuild ((?:matrix|index|setup)[^|)>\n]*)", text.replace("\\\n", ""))
    assert len(lines) == 7
    for line in lines:
        command, words = group, shlex.split(line)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        command.make_context("rocmbuild", words)
