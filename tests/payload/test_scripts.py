import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rocmbuild._paths import PAYLOAD
from tests.conftest import ROOT

BIN = PAYLOAD / "bin"


def test_the_payload_is_python_3_6():
    paths = list(PAYLOAD.rglob("*.py"))
    assert paths
    for path in paths:
        text = path.read_text()
        ast.parse(text, str(path), feature_version=(3, 6))
        for newer in ("import annotations", "dataclasses", "capture_output", "text=True"):
            assert newer not in text, path


def test_the_shell_scripts_pass_shellcheck():
    names = ("ci/test", "ci/quickstart", "ci/start-engine", ".ci/run")
    scripts = [*BIN.iterdir(), PAYLOAD / "compiler-cache.sh", *(ROOT / name for name in names)]
    shellcheck = Path(sys.executable).with_name("shellcheck")
    checked = subprocess.run([shellcheck, "-x", *scripts], cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize(
    ("alias", "line", "mirrored"),
    [
        ("", "deb http://a.test/debian x main", "deb http://m.test/$(x)&/d x main"),
        ("", "URIs: http://a.test/debian-security", "URIs: http://n.test/debian-security"),
        ("", "http://a.test.other/debian", "http://a.test.other/debian"),
        ("pypi", "https://index.test/simple", "http://p.test/simple"),
    ],
)
def test_mirrors_replace_whole_names_only(alias, line, mirrored):
    mirrors = "http://a.test/debian http://m.test/$(x)&/d\nhttp://a.test http://n.test\n"
    env = os.environ | {"ROCMBUILD_MIRRORS": mirrors + "pypi http://p.test/simple"}
    command = ["bash", BIN / "mirrored", alias]
    assert subprocess.check_output(command, input=line, env=env, text=True) == mirrored + "\n"


def in_a_step(tmp_path, mirrors, *command):
    """Run it where, as in the first stages of a build, the system's Python has no pip."""
    (tmp_path / "python3").symlink_to("/bin/false")
    path = os.pathsep.join([str(tmp_path), str(BIN), os.defpath])
    env = {"PATH": path, "ROCMBUILD_MIRRORS": mirrors}
    return subprocess.check_output(["step", "Title", "--", *command], env=env, text=True).strip()


def test_the_mirror_of_pypi_reaches_a_step_that_finds_no_pip(tmp_path):
    index = "http://127.0.0.1:1/simple"
    assert in_a_step(tmp_path, f"pypi {index}", "printenv", "PIP_INDEX_URL") == index


def test_mirrors_reach_the_git_of_any_step(tmp_path):
    mirrors = "http://127.0.0.1:1/a http://127.0.0.1:1/it's\nhttp://127.0.0.1:2 http://127.0.0.1:3"
    asked = ["git", "ls-remote", "--get-url", "http://127.0.0.1:1/a/b.git"]
    assert in_a_step(tmp_path, mirrors, *asked) == "http://127.0.0.1:1/it's/b.git"
