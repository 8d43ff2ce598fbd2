"""The workflows cannot run here, but they can be linted and held against the command line."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ci.compiler_tests.run import parse_options
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._main import group
from rocmbuild.matrix import read_matrix
from tests.conda import conda_package
from tests.conftest import ROOT
from tests.publish.servers import serving
from tests.stack import write_files, write_stack

GITHUB = ROOT / ".github"
SCRIPTS = [GITHUB / "free-disk", GITHUB / "run-cell", GITHUB / "write-site"]
ACTION = GITHUB / "actions/rocmbuild"


@pytest.mark.network
def test_actionlint_and_shellcheck_find_nothing(downloads):
    tool = conda_package(downloads, "actionlint") / "bin/actionlint"
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for words in (
        [tool, *GITHUB.glob("workflows/*.yml")],
        ["shellcheck", *SCRIPTS, ACTION / "install", ACTION / "log-in"],
    ):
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
        "shard": ["packages", "id-token"],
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
        command, words = group, shlex.split(line.removesuffix(' "${share[@]}" '))
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        command.make_context("rocmbuild", words)


def test_every_action_is_pinned_to_a_commit():
    text = "".join(path.read_text() for path in GITHUB.rglob("*.yml"))
    used = re.findall(r"uses: (?!\./)(.*)", text)
    assert used
    assert [line for line in used if not re.fullmatch(r"\S+@[0-9a-f]{40} # v[\d.]+", line)] == []


def test_the_action_pins_every_dependency():
    lock = (ACTION / "requirements.txt").read_text()
    pins = re.findall(r"^([\w-]+)==(\S+).*\n +--hash=sha256:", lock, re.MULTILINE)
    project = (ROOT / "pyproject.toml").read_text()
    lists = re.findall(
        r"^(?:requires|dependencies) = \[(.*?)\]$", project, re.MULTILINE | re.DOTALL
    )
    for wanted in map(Requirement, re.findall(r'"(.+?)"', "".join(lists))):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert versions, f"{wanted} is not pinned; see {ACTION / 'build.in'}"
        assert all(version in wanted.specifier for version in versions), wanted


def test_the_login_keeps_the_runners_own_and_leaves_no_token_behind(tmp_path):
    """A script stands in for `docker login`."""
    auths = {"https://index.docker.io/v1/": {"auth": "YTpi"}}
    config = json.dumps({"auths": auths, "credsStore": "pass"})
    write_files(tmp_path, {"bin/docker": "#!/bin/sh\ncat >token", "own/config.json": config})
    (tmp_path / "bin/docker").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "DOCKER_CONFIG": "own", "TOKEN": "t"}
    env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_ENV": "env", "GITHUB_ACTOR": "owner"}
    subprocess.run(ACTION / "log-in", env=env, check=True)
    assert json.loads(Path("docker/config.json").read_text()) == {"auths": auths}
    assert Path("env").read_text() == f"DOCKER_CONFIG={tmp_path}/docker\n"


@pytest.fixture
def pages():
    """Serves the published site, of which only the catalogue can exist."""
    site = SimpleNamespace(status=404)

    def answer(request):
        is_absent = site.status == 200 and "catalogue" not in request.path
        return 404 if is_absent else site.status, {}, b"{}"

    with serving(answer) as site.host:
        yield site


@pytest.mark.docker
def test_the_site_script_uploads_only_new_files(command, built, address, pages, tmp_path):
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
        "CELLS": "*",
        "SITE_URL": f"http://{pages.host}/site",
    }

    def write_site(registry):
        settings = env | {"ROCMBUILD_REGISTRY": registry}
        return subprocess.run(GITHUB / "write-site", env=settings, capture_output=True).returncode

    assert (write_site(address), write_site("127.0.0.1:1")) == (0, 1)
    assert "1 missing" in Path("summary").read_text()
    # Neither an outage of the site nor an empty registry takes the catalogue away.
    for pages.status in (403, 200):
        assert write_site(address) == 1
    pages.status = 404
    record = built()
    command("push", record.folder, "--registry", address)
    Path("assets").write_text(record.wheels[0].name.replace("-py3", "-20260102030405-py3"))
    assert write_site(address) == 0
    (uploaded,) = re.findall(
        r"release upload wheels-\d{4}-q[1-4] wheels/(\S+)", Path("calls").read_text()
    )
    assert uploaded.endswith(record.libraries[0].name)
    page = Path("site/index.html").read_text()
    assert re.search(rf"owner/repo/releases/download/wheels-\d{{4}}-q[1-4]/{uploaded}", page)


@pytest.mark.parametrize(
    ("trial", "limit", "code", "output"),
    [
        ("false", "1h", 3, ""),
        ("true", "1h", 0, ""),
        ("false", "0s", 0, "unfinished=true\n"),
        ("true", "0s", 0, "unfinished=true\n"),
    ],
)
@pytest.mark.docker
def test_a_job_fails_unless_it_is_a_trial_or_out_of_time(tmp_path, trial, limit, code, output):
    """The cell's source is at a closed port. A script passes over `setup` and the signer."""
    source = {"url": "http://127.0.0.1:1/tiny.tar.gz", "sha256": "0" * 64}
    recipes = write_stack(tmp_path / "recipes", source)
    script = f'#!/bin/sh\n[ "$1" = setup ] || exec {sys.executable} -m rocmbuild "$@"'
    cell = f"format: 1\ninclude: {{gfx: gfx803, framework: tiny, trial: {trial}}}"
    write_files(tmp_path, {"bin/rocmbuild": script, "ci/matrix.yaml": cell, "output": ""})
    (tmp_path / "bin/rocmbuild").chmod(0o755)
    name = read_matrix("ci/matrix.yaml", load_catalog([recipes])).cells[0].plan.name
    env = os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "GITHUB_OUTPUT": "output"}
    env |= {"RUNNER_TEMP": str(tmp_path), "ROCMBUILD_RECIPES": str(recipes), "SHARD": ""}
    env |= {"ROCMBUILD_REGISTRY": "", "CELL": name, "MAX_AGE": "7d", "TIME_LIMIT": limit}
    done = subprocess.run(GITHUB / "run-cell", env=env, capture_output=True, text=True)
    assert (done.returncode, Path("output").read_text()) == (code, output), done.stderr
    assert json.loads(Path(f"results/{name}.result.json").read_text())["status"] == "failed"


def test_each_night_tests_the_compiler_with_a_new_seed():
    nightly = yaml.safe_load((GITHUB / "workflows/nightly.yml").read_text())
    step = nightly["jobs"]["compiler"]["steps"][-1]
    assert step["env"]["SEED"] == "${{ inputs.seed || github.run_id }}"
    assert step["env"]["SEED"] in step["name"]
    line = re.search(r"python -m ci\.compiler_tests\.run (.*)", step["run"])[1]
    options = parse_options(shlex.split(line.replace("$SEED", "12345678901")))
    assert (options.seed, options.count * len(options.gfx)) == (12345678901, 100_000)
