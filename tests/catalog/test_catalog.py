import json
import shutil

import jsonschema
import pytest
import yaml

from ci import recipe_reference
from ci.field_docs import field_docs
from ci.schemas import MODELS, schema_text
from rocmbuild.catalog import load_catalog
from rocmbuild.catalog._scope import selects
from rocmbuild.errors import InputError
from tests.conftest import ROOT
from tests.stack import write_files

FIX = """\
format: 1
title: Mine
component: cupy
symptom: None.
links: [https://example.org/]
changes:
  - run_env: {A: b}
"""


@pytest.mark.parametrize("name", MODELS)
def test_the_shipped_schema_is_current(name):
    shipped = (ROOT / "schemas" / f"{name}.json").read_text()
    assert json.loads(shipped) == json.loads(schema_text(name)), "Run ci/schemas.py."


def test_every_field_is_described_and_the_reference_is_current():
    for model in recipe_reference.MODELS:
        assert set(field_docs(model)) == set(model.__struct_fields__), model
    assert recipe_reference.PAGE.read_text() == recipe_reference.page(), "Run ci/schemas.py."


@pytest.mark.parametrize(
    ("schema", "files"),
    [
        ("rocm", "recipes/rocm/*.yaml"),
        ("framework", "recipes/frameworks/*.yaml"),
        ("library", "recipes/libraries/*.yaml"),
        ("gpus", "recipes/gpus.yaml"),
        ("fix", "patches/*/fix.yaml"),
    ],
)
def test_an_independent_validator_accepts_the_shipped_files(schema, files):
    validator = jsonschema.Draft202012Validator(json.loads(schema_text(schema)))
    paths = list(ROOT.glob(files))
    assert paths
    for path in paths:
        content = yaml.load(path.read_text(), yaml.CSafeLoader)
        assert [error.message for error in validator.iter_errors(content)] == [], path


@pytest.mark.parametrize(
    ("selector", "version", "selected"),
    [
        ("3.5", "3.5.1", True),
        ("3.1", "3.10.0", False),
        (">=3.7, <5.2", "3.10.0", True),
        ("<=5.1", "5.1.3", True),
        (">5.1", "5.1.3", False),
        ("<5.2", "5.2.0", False),
        ("5.7", "5.7-debian", False),
        ("5.7-debian", "5.7-debian", True),
    ],
)
def test_version_selectors(selector, version, selected):
    assert selects(selector, version) is selected


def test_a_folder_adds_replaces_and_amends(tmp_path):
    write_files(
        tmp_path,
        {
            "patches/mine/fix.yaml": FIX,
            "patches/cupy-device-code-first/fix.yaml": FIX,
            "rocm/x.yaml": "{format: 1, name: 5.7-mine, extends: 5.7-debian, prefix: /opt/x}",
            "frameworks/x.yaml": "{format: 1, name: cupy, extends: cupy, aliases: [cp]}",
        },
    )
    catalog, shipped = load_catalog([tmp_path]), load_catalog()
    assert catalog.fixes["mine"].title == catalog.fixes["cupy-device-code-first"].title == "Mine"
    assert catalog.rocm["5.7-mine"].prefix == "/opt/x"
    assert catalog.rocm["5.7-mine"].libraries == shipped.rocm["5.7-debian"].libraries
    assert catalog.frameworks["cupy"].aliases == ("cp",)
    assert catalog.frameworks["cupy"].releases == shipped.frameworks["cupy"].releases
    assert "mine" not in shipped.fixes


def test_a_copy_of_the_shipped_recipes_changes_nothing(tmp_path):
    shutil.copytree(ROOT / "recipes", tmp_path / "recipes")
    assert load_catalog([tmp_path]).frameworks["cupy"].build == (
        load_catalog().frameworks["cupy"].build
    )


@pytest.mark.parametrize(
    ("name", "content", "line", "words"),
    [
        ("a/fix.yaml", FIX.replace("cupy", "cuppy"), 3, "Did you mean 'cupy'"),
        ("a/fix.yaml", FIX + "when: {gfx: [gfx830]}\n", 8, "no target 'gfx830'"),
        ("a/fix.yaml", FIX + "when: {rocm: [5.7-debain]}\n", 8, "Did you mean '5.7-debian'"),
        ("a/fix.yaml", FIX + "  - diff: ../../etc/passwd\n", 8, "no file"),
        ("a/fix.yaml", FIX + "  - delete: [../x]\n", 8, "inside the component"),
        ("a/fix.yaml", FIX + "  - edit: {files: a, find: b, after: c}\n", 1, "needs checks"),
        ("a/fix.yaml", FIX + "  - edit: {files: a, pattern: (, after: c}\n", 8, "regular"),
        ("a/fix.yaml", FIX.replace("A: b", "HSA_OVERRIDE_GFX_VERSION: x"), 7, "belongs to a card"),
        ("a/fix.yaml", FIX.replace("A: b", "A: '{{gfxx}}'"), 7, "Did you mean 'gfx'"),
        ("rocm/a.yaml", "format: 1\nname: a\n", 2, "lacks `version`"),
        ("rocm/a.yaml", "format: 1\nname: a\nextends: b\n", 3, "no recipe 'b'"),
        ("stray.yaml", "format: 1\n", 1, "not where a recipe"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_faults_in_a_users_folder(tmp_path, name, content, line, words):
    write_files(tmp_path, {name: content})
    with pytest.raises(InputError) as raised:
        load_catalog([tmp_path])
    assert raised.value.message.startswith(f"{tmp_path / name}:{line}: ")
    assert words in raised.value.message


def test_recipes_that_extend_each_other(tmp_path):
    recipe = "{format: 1, name: %s, extends: %s}"
    write_files(tmp_path, {"rocm/a.yaml": recipe % ("a", "b"), "rocm/b.yaml": recipe % ("b", "a")})
    with pytest.raises(InputError, match="circle"):
        load_catalog([tmp_path])


def test_every_shipped_fix_says_where_its_fault_was_reported():
    assert [name for name, fix in load_catalog().fixes.items() if not fix.links] == []
