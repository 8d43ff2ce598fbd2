"""`extend` with the real engine and pip, on the tiny stack."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from rocmbuild import _engine, _labels
from rocmbuild.audit import Report
from rocmbuild.build._extend import ExtendOptions, _apt_packages, _base
from rocmbuild.build._packages import Package, check_package, install_error
from rocmbuild.build._requirements import Requirements
from rocmbuild.catalog import load_catalog
from rocmbuild.errors import InputError
from tests.audit import forge
from tests.stack import write_files

TAG = "rocmbuild-tests/extended-tiny"
TOKEN = "Made-up-token-1"


def wheel(name, version="1.0", source="", requires=(), files=None):
    info = f"{name}-{version}.dist-info/"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {other}\n" for other in requires)
    content = {
        f"{name}/__init__.py": source.encode(),
        f"{info}METADATA": metadata.encode(),
        f"{info}WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}RECORD": b"",
    }
    return f"{name}-{version}-py3-none-any.whl", forge.wheel(content | (files or {}))


@pytest.fixture
def extend(tiny, cli, tmp_path):
    built = tiny(rivals=["six", "tiny-audio"])
    assert built.code == 0, built.err
    (tmp_path / "app/wheels").mkdir(parents=True)

    def run(*flags, wheels=(), image=built.json["image"], **env):
        for name, content in wheels:
            (tmp_path / "app/wheels" / name).write_bytes(content)
        common = ["--json", "--network=host", "--recipes", tmp_path / "recipes", f"--tag={TAG}"]
        return cli("extend", image, *common, *flags, cwd=tmp_path, env=env)

    yield run
    if _engine.inspect_image(TAG):
        _engine.untag(TAG)


def inside(script):
    container = _engine.Container(image=TAG, command=["sh", "-c", script], network="none")
    return _engine.run_container(container)


@pytest.mark.docker
@pytest.mark.network
def test_a_project_with_local_wheels_and_a_token(extend, server, tmp_path):
    name, content = wheel("private")
    server.files[f"{name}?private_token={TOKEN}"] = content
    stranger, content = wheel("ownlib", "9.0")
    server.files |= {stranger: content, "page.html": f'<a href="{stranger}">9</a>'.encode()}
    lines = [
        f"--no-index -f {server.url}/page.html",
        "-f wheels",
        "ownlib",
        f"private @ {server.url}/{name}?private_token=${{TOKEN}}",
        f"tiny @ https://bob:{TOKEN}2@example.invalid/tiny-2-py3-none-any.whl",
    ]
    write_files(tmp_path, {"app/requirements.txt": "\n".join(lines), "app/.env": TOKEN})
    made = extend("--project=app", wheels=[wheel("ownlib")], TOKEN=TOKEN)
    assert made.code == 0, made.err
    assert TOKEN not in made.out + made.err
    assert f"/{name}?private_token={TOKEN}" in server.requests
    assert {"ownlib==1.0", "private==1.0"} <= set(inside("pip freeze").stdout.split())
    assert inside(f"grep -rl {TOKEN} /opt /root /workspace /tmp").stdout == ""

    failed = extend("--project=app", TOKEN=TOKEN + "3")
    assert (failed.code, "404" in failed.err, TOKEN in failed.out + failed.err) == (1, True, False)


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.long
def test_packages_that_cannot_work(extend):
    wheels = [
        wheel("old", source="import imp"),
        wheel("viewer", source="import ctypes; ctypes.CDLL('libabsent.so.1')"),
        wheel("ctranslate2"),
        wheel("kernels", files={"kernels/libk.so": forge.library("gfx1100")}),
        wheel("app", requires=["old", "viewer", "ctranslate2", "kernels"]),
        wheel("listener", requires=["tiny-audio"]),
        wheel("tiny_audio"),
    ]
    local = ["--pip=--no-index -f app/wheels"]
    refused = extend(*local, "--pip=app", wheels=wheels).json["error"]
    assert refused["id"] == "unusable-package"
    for cause in ("'imp'", "libabsent.so.1", "only NVIDIA's", "no code for gfx803"):
        assert cause in refused["message"]
    assert _engine.inspect_image(TAG) is None
    assert extend(*local, "--pip=listener").json["error"]["id"] == "conflicts-with-gpu-build"
    kept = extend(*local, "--pip=app", "--keep=old,viewer,ctranslate2,kernels")
    assert (kept.code, len(kept.json["warnings"])) == (0, 4)
    assert extend(*local, "--pip=app", image=TAG).code == 0


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.long
def test_uv_sync_keeps_the_gpu_build(extend):
    assert extend("--pip=uv").code == 0
    script = """set -e; cd /tmp
        uv init -q --bare app; cd app; uv add -q --offline tiny; uv sync -q --offline
        .venv/bin/python -c 'import tiny; print(tiny.NOTE)'
        touch .venv/lib/python3.13/site-packages/tiny.py
        .venv/bin/python -c 'import tiny; print(tiny.NOTE)'"""
    ran = inside(script)
    assert (ran.stdout, "ignoring the one in /tmp/app" in ran.stderr) == ("old\nold\n", True), ran


@pytest.mark.parametrize("tag", ["app:v1:2", "App", "a//b", "app-", "rocmbuild/x"])
def test_a_bad_tag_is_refused_at_once(tag):
    with pytest.raises(InputError, match="--tag cannot be"):
        _base("image", tag)


@pytest.mark.parametrize(
    ("error", "is_fatal"),
    [("ImportError: libGL.so.1: cannot open shared object file", True), ("", False)],
)
def test_missing_libraries_are_named_with_their_packages(error, is_fatal):
    missing = ("libGL.so.1", "libbundled.so", "libglib-2.0.so.0")
    package = Package("", "opencv_python", "4", import_error=error, missing_libraries=missing)
    (finding,) = check_package(package, Report(verdict="ok"), "3.13")
    assert (finding.is_fatal, "`--apt libgl1,libglib2.0-0`" in finding.text) == (is_fatal, True)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("ERROR: Cannot find command 'git' - do you have 'git' installed", "has no git"),
        ("Collecting git+http://a/b\ngit clone http://a/b did not run successfully", "be cloned"),
        ("Collecting six\nERROR: Failed to build 'Pillow' when getting", "Pillow has no wheel"),
        (
            "Collecting six\nCollecting Pillow==9.5.0\n  egg_info did not run successfully",
            "Pillow==9.5.0 has no wheel for Python 3.13",
        ),
    ],
)
def test_pips_failures_are_explained(output, expected):
    assert expected in install_error(output, "", "3.13").message


def test_dev_adds_what_the_recipe_names():
    labels = {_labels.FRAMEWORK: "pytorch", _labels.FRAMEWORK_VERSION: "2.6.0"}
    base = SimpleNamespace(labels=labels | {_labels.ROCM: "5.7-debian"})
    names = _apt_packages(base, ExtendOptions(dev=True), Requirements([], "3.13"), load_catalog())
    assert {"build-essential", "hipcc", "ninja-build"} <= set(names)


def test_the_settings_go_when_the_process_is_killed(tmp_path):
    (tmp_path / "settings").write_text(TOKEN)
    program = f"""if True:
        import os
        from rocmbuild.build._steps import _removed_at_exit
        with _removed_at_exit({str(tmp_path / "settings")!r}):
            os.kill(os.getpid(), 9)"""
    # The output ends only when the process that removes the file does.
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == -9
    assert not (tmp_path / "settings").exists()
