"""Whole builds of the tiny stack, on the real engine."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import rattler

from rocmbuild import _engine
from rocmbuild._engine import _client
from tests.build.conftest import in_image
from tests.stack import DIFF, install_library, write_files

pytestmark = [pytest.mark.docker, pytest.mark.network]


@pytest.mark.long
def test_patch_mirror_rebuild_conda_python_and_reuse(tiny, server, tiny_archive, tmp_path):
    patch = write_files(tmp_path, {"my 'fix' $(id).diff": DIFF}) / "my 'fix' $(id).diff"
    source = tiny.source | {"url": "http://127.0.0.1:1/far/tiny.tar.gz"}
    mirror = server.url.replace("://", "://me:hunter2@")
    flags = ["--patch", patch, "--python", "3.11", "--mirror", f"http://127.0.0.1:1/far={mirror}"]
    awkward = "a \"b\" 'c' $HOME \\ $(id)"
    fixes = {"set": {"component": "tiny", "changes": [{"run_env": {"AWKWARD": awkward}}]}}
    proxy = {"ftp_proxy": "http://me:hunter2@127.0.0.1:1"}
    flags += ["--rebuild", "tinylib", "--mirror", f"conda-forge={mirror}/conda"]
    server.redirects["/conda/"] = rattler.Channel("conda-forge").base_url
    # As with AMD's packages, the loader would prefer this file's name to the rebuild's.
    stock = stock_library(server, tiny_archive, "gfx900", "libtiny.so.1.0.50701")
    stack = {"source": source, "fixes": fixes, "rocm_steps": stock}
    result = tiny(*flags, **stack, env=proxy)
    assert result.code == 0, result.err
    record = result.json
    folder = Path(record["folder"])
    assert json.loads((folder / "record.json").read_text()) == record
    assert "The loader finds the rebuilt libtiny.so.1" in Path(record["log"]).read_text()
    assert record["packages"]["python-conda"]["python"].startswith("3.11.")

    show = "import os, sys, tiny; print(sys.version[:4], tiny.NOTE, os.environ['AWKWARD'])"
    shown = in_image(record["image"], f'python -c "{show}"; env; ls /run/secrets /cache/*')
    assert shown.stdout.splitlines()[0] == f"3.11 new {awkward}"
    traces = shown.stdout + _client.call("history", "--no-trunc", record["image"]) + result.err
    traces += (folder / "record.json").read_text() + Path(record["log"]).read_text()
    assert "hunter2" not in traces
    assert "Search for passwords" in result.err
    assert in_image(record["image"], "grep -rls hunter2 /opt /etc").stdout == ""
    assert "ca-bundle" not in shown.stdout

    # What requires the stock distribution is content with ours.
    assert in_image(record["image"], "pip install --no-index tiny-alias").returncode == 0

    server.requests.clear()
    _client.call("tag", record["image"], "rocmbuild/tiny:kept")
    _engine.untag(record["image"])
    tiny.out = tmp_path / "elsewhere"
    again = tiny(*flags, **stack).json
    assert (again["created"], server.requests) == (record["created"], [])
    assert Path(again["wheels"][0]["path"]).is_relative_to(tiny.out)
    assert Path(again["wheels"][0]["path"]).is_file()
    assert _engine.inspect_image(record["image"]).id == record["image_id"]


def test_a_wheel_for_the_wrong_target_is_kept_aside_and_gets_no_tag(tiny):
    result = tiny(wheel_target="gfx900")
    error = result.json["error"]
    assert (result.code, error["id"]) == (1, "audit-failed")
    assert "tiny/libkernel.so" in error["message"]
    assert _client.call("images", "--quiet", "rocmbuild/tiny") == ""
    (wheel,) = tiny.out.rglob("*.whl")
    assert wheel.parent.parent.name == "rejected"
    assert json.loads((wheel.parent / "record.json").read_text())["evidence"] == "untested"


def test_a_rebuild_for_the_wrong_target_stops_the_build(tiny):
    result = tiny("--rebuild", "tinylib", library_step=install_library("gfx900"))
    assert (result.code, result.json["error"]["id"]) == (1, "audit-failed")
    assert "libtiny.so.1" in result.json["error"]["message"]
    assert "tiny: Make" not in result.err


def stock_library(server, tiny_archive, target, name):
    """A step of the ROCm recipe that stands for a package with that library in it."""
    server.files[name] = (tiny_archive.parent / "tiny-1.0" / f"lib{target}.so").read_bytes()
    fetch = "import sys, urllib.request; urllib.request.urlretrieve(*sys.argv[1:])"
    places = [f"{server.url}/{name}", f"/usr/lib/x86_64-linux-gnu/{name}"]
    return [{"name": "Install", "run": ["python3", "-c", fetch, *places]}]


def test_a_stock_library_that_belies_the_catalog_stops_the_build(tiny, server, tiny_archive):
    result = tiny(rocm_steps=stock_library(server, tiny_archive, "gfx900", "libtinylib.so.1"))
    error = result.json["error"]
    assert (result.code, error["id"]) == (1, "audit-failed")
    assert "libtinylib.so.1" in error["message"]
    assert "--rebuild tinylib" in error["remedy"]
    assert "tiny: Make" not in result.err


def test_plain_docker_build_accepts_a_rendering(tiny, cli, tiny_archive, tmp_path):
    recipes = tiny.arguments()[7]
    select = ["--recipes", recipes, "--rocm", "5.7-tiny", "--gfx", "803", "--library", "tinylib"]
    context = tmp_path / "context"
    rendered = cli("render", *select, "--source", f"tinylib={tiny_archive}", "--out", context)
    assert rendered.code == 0, rendered.err
    base = f"--build-arg=BASE_IMAGE={tiny.base_image}"
    command = ["build", base, "--network=host", "--target=artifacts", "--output=out", "."]
    with _client.start(command, cwd=context, stderr=subprocess.PIPE) as build:
        complaints = build.communicate()[1].decode()
    assert build.returncode == 0, complaints
    assert len(list((context / "out").glob("tinylib-*.tar.gz"))) == 1


def test_a_fix_to_rocm_is_held_and_leaves_with_the_wheel(tiny):
    library = "/usr/lib/x86_64-linux-gnu/libhsakmt.so.1"
    change = {"name": "Mark", "run": ["sh", "-c", f"echo fixed >>{library}"]}
    changes = [{"runtime_step": change}, {"run_env": {"TINY_MODE": "safe"}}]
    result = tiny(fixes={"mark": {"component": "rocm", "changes": changes}})
    assert result.code == 0, result.err
    record = result.json
    assert in_image(record["image"], "apt-mark showhold").stdout == "libhsakmt1\n"
    show = f"""python -m zipfile -e /results/*.whl /site && cd /site && unset TINY_MODE
        python -c 'import os, tiny; os.system("echo $TINY_MODE; cat /proc/$PPID/maps")' |
            grep -o '^safe\\|/.*libhsakmt.*' | uniq; tail -c 6 _tiny_rocm{library}"""
    folder = tiny.folder / "results"
    shutil.copytree(record["folder"], folder)
    done = in_image(record["image"], show, f"--volume={folder}:/results:ro")
    assert done.stdout.split() == ["safe", f"/site/_tiny_rocm{library}", "fixed"], done.stderr
    assert "The wheels carry the image's fixes" in (folder / "INSTALL.txt").read_text()
