"""The examples of docs/python.md run, with a small stack in CuPy's place."""

import importlib
import re
from pathlib import Path

import pytest

from rocmbuild.catalog import load_catalog
from tests.audit import forge
from tests.conftest import ROOT
from tests.stack import write_stack

PAGE = (ROOT / "docs/python.md").read_text()
EXAMPLES = dict(re.findall(r"^## (\w+)\n.*?^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
# What the manual of 0.2.0 showed, and this page names.
PUBLIC = {
    "audit": "audit",
    "build": "Options Reporter build fetch",
    "catalog": "load_catalog",
    "errors": "FailedError InputError MachineError RocmbuildError",
    "plan": "Request resolve",
    "publish": "Registry attach find old_releases pull pull_files push remove_releases write_site",
}


def run(title, names=None, **replacements):
    code, names = EXAMPLES[title], names or {}
    for old, new in replacements.items():
        assert old in code
        code = code.replace(old, str(new))
    exec(code, names)
    return names


def test_every_example_has_a_test():
    assert list(EXAMPLES) == ["Plan", "Errors", "Build", "Audit", "Publish"]
    assert PAGE.count("```python") == len(EXAMPLES)


@pytest.mark.parametrize("package", PUBLIC)
def test_the_public_names_exist(package):
    module = importlib.import_module(f"rocmbuild.{package}")
    for name in PUBLIC[package].split():
        assert callable(getattr(module, name))
        assert re.search(rf"\b{name}\b", PAGE)


def test_plan():
    assert run("Plan")["plan"].framework.name == "cupy"


def test_errors(capsys):
    run("Errors")
    assert capsys.readouterr().out.startswith("unknown-gfx ")


def test_audit(tmp_path):
    (tmp_path / "libkernel.so").write_bytes(forge.library("gfx900"))
    report = run("Audit", **{"/opt/rocm": tmp_path})["report"]
    assert (report.verdict, Path(report.problems[0].path).name) == ("fail", "libkernel.so")


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.long
def test_build_and_publish(own_machine, tiny, address, capsys):
    catalog = load_catalog([write_stack(Path("recipes"), tiny.source)])
    small = {
        "5.7-debian": "5.7-tiny",
        '"cupy")': '"tiny"), catalog',
        '"dist"': f'"dist", network="host", smoke=False, base_image="{tiny.base_image}"',
    }
    names = run("Build", {"catalog": catalog}, **small)
    assert "Audit\n" in capsys.readouterr().out
    small = {"localhost:5000": address, '"RX 580")': '"RX 580"), catalog'}
    run("Publish", names, **small)
    assert Path("pulled", names["record"].plan.name, names["record"].wheels[0].name).is_file()
