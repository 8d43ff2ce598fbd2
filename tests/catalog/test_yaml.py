import pytest

from rocmbuild import _yaml
from rocmbuild._config import Config
from rocmbuild.catalog import load_catalog
from rocmbuild.catalog._fixes import Edit
from rocmbuild.catalog._recipes import Block, Framework
from rocmbuild.errors import InputError

RECIPE = """\
format: 1
name: demo
releases:
  - version: 2.10
    rocm: [3.10]
    python: [3.10]
"""


def load(tmp_path, content, model=Framework):
    path = tmp_path / "file.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return _yaml.load(path, model).value


def test_versions_keep_their_trailing_zero(tmp_path):
    (release,) = load(tmp_path, RECIPE).releases
    assert (release.version, release.rocm, release.python) == ("2.10", ("3.10",), ("3.10",))
    config = load(tmp_path, "rocm: 3.10\npython: 3.10\n", Config)
    assert (config.rocm, config.python) == ("3.10", "3.10")


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + RECIPE.encode(),
        RECIPE.replace("\n", "\r\n"),
        RECIPE.encode("utf-16"),
        RECIPE.upper(),
        RECIPE.replace("[3.10]", "3.10"),
        "---\n" + RECIPE + "warnings:\n",
    ],
    ids=["bom", "crlf", "utf-16", "upper case", "one value for a list", "blank list"],
)
def test_the_way_a_file_is_saved_changes_nothing(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, RECIPE)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (RECIPE + "name: again\n", 7, "given twice"),
        (RECIPE + "NAME: again\n", 7, "given twice"),
        (RECIPE + "relases: []\n", 7, "Did you mean 'releases'"),
        (RECIPE.replace("python: [3.10]", "python: [three]"), 6, "not a Python version"),
        (RECIPE.replace("    python: [3.10]\n", ""), 4, "missing required field `python`"),
        (RECIPE.replace("format: 1", "format: 3"), 1, "not one of: 1"),
        (RECIPE + "priority: high\n", 7, "not a number"),
        (RECIPE + "title: [a]\n", 7, "single value"),
        (RECIPE + 'title: "a\\nRUN b"\n', 7, "not one line"),
        (RECIPE + "title: |\n  a\n  b\n", 7, "not one line"),
        (RECIPE + "\ttitle: x\n", 7, "not valid YAML"),
        (RECIPE + "---\nname: b\n", 7, "not valid YAML"),
        (RECIPE + "title: a\0\n", 7, "control character"),
        (RECIPE.encode() + b"title: \xff\n", 7, "not UTF-8"),
        (RECIPE + "    sources: {a: {pypi: a}}\n", 7, "needs its file and its sha256"),
        (RECIPE.replace("demo", "null"), 2, "name needs a value"),
        (RECIPE + "<<: [a]\n", 7, "<< takes a mapping"),
        (RECIPE + "values: &a {<<: *a}\n", 7, "too many values"),
        ("- a\n", 1, "'key: value' pairs"),
        ("", 1, "empty"),
        ("[" * 200_000, 1, "nest"),
        ("#" * (1 << 20) + "\n", 1, "over 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 35 else "",
)
def test_a_fault_is_reported_with_its_file_and_line(tmp_path, content, line, words):
    with pytest.raises(InputError) as raised:
        load(tmp_path, content)
    assert raised.value.message.startswith(f"{tmp_path / 'file.yaml'}:{line}: ")
    assert words in raised.value.message


def test_a_config_file_of_comments_sets_nothing(tmp_path):
    assert load(tmp_path, "# gfx: RX 580\n", Config) == Config()


def test_an_alias_bomb_in_valid_keys_is_refused(tmp_path):
    words, steps, blocks = "a," * 500, "*step," * 500, "*block," * 500
    bomb = f"build: [&block {{steps: [&step {{name: x, run: [{words}]}}, {steps}]}}, {blocks}]\n"
    with pytest.raises(InputError, match="too many values"):
        load(tmp_path, RECIPE + bomb)


@pytest.mark.parametrize("null", ["", "~", "null", "Null", "NULL", "!!null ''"])
def test_a_null_key_is_not_set(tmp_path, null):
    content = "".join(f"{key}: {null}\n" for key in Config.__struct_fields__)
    assert load(tmp_path, content, Config) == Config()
    assert load(tmp_path, f"gfx:\n- gfx803\n- {null}\n", Config).gfx == ("gfx803",)


@pytest.mark.parametrize("text", ["'null'", '"null"', "!!str null"])
def test_a_quoted_null_is_text(tmp_path, text):
    assert load(tmp_path, f"out: {text}", Config).out == "null"


def test_commands_variables_and_edits_keep_their_text(tmp_path):
    content = "{args: [null], env: {A: , B: null, C: NULL}, steps: {name: x, run: [ls, ~]}}"
    block = load(tmp_path, content, Block)
    assert (block.args, block.steps[0].run) == (("null",), ("ls", "~"))
    assert block.env == {"A": "", "C": "NULL"}
    for typed, meant in [("", ""), ("NULL", "NULL"), ("null", None)]:
        edit = load(tmp_path, f"files: a\nfind: NULL\nreplace: {typed}\nafter: b\nunless:", Edit)
        assert (edit.find, edit.replace, edit.unless) == ("NULL", meant, None)


def test_merge_keys(tmp_path):
    content = """\
x-old: &old {rocm: 3.5, python: 3.6, out: old, base-image: old}
.new: &new {<<: *old, rocm: 3.10, jobs: 2}
Base_Image: mine
<<: [*new, {jobs: 3, network: host}]
out: null
"""
    assert load(tmp_path, content, Config) == Config(
        rocm="3.10", python="3.6", jobs=2, network="host", base_image="mine"
    )


def test_a_merge_bomb_is_refused(tmp_path):
    levels = "".join(f"x-{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 9}]}}\n" for n in range(9))
    with pytest.raises(InputError, match="too many values"):
        load(tmp_path, f"x-0: &a0 {{}}\n{levels}<<: *a9\n", Config)


@pytest.mark.parametrize("typed", ["gfx803,gfx900", "'gfx803; GFX900'", "['gfx803, gfx900']"])
def test_targets_are_split_as_on_the_command_line(tmp_path, typed):
    assert load(tmp_path, f"when:\n  gfx: {typed}", Block).when.gfx == ("gfx803", "gfx900")


def test_a_block_of_one_line_is_that_line(tmp_path):
    assert load(tmp_path, "mirror: |\n  pypi=x\nout: >\n  a\n  b\n", Config) == Config(
        mirror=("pypi=x",), out="a b"
    )


@pytest.mark.parametrize("form", ["mirror: |\n  {0}\n  {0}", "jobs: {0}", "format: {0}", "{0}: x"])
def test_an_error_never_repeats_a_password(tmp_path, form):
    with pytest.raises(InputError) as raised:
        load(tmp_path, form.format("pypi=https://bob:SECRET@127.0.0.1:1/simple"), Config)
    assert "secret" not in f"{raised.value.message} {raised.value.remedy}".lower()


def test_a_folder_of_recipes_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "frameworks").mkdir()
    (tmp_path / "frameworks" / "a.yaml").write_text("{format: 1, name: mine, extends: cupy}")
    assert "mine" in load_catalog(["~/frameworks"]).frameworks
