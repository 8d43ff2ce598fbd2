import pytest

from rocmbuild import _yaml
from rocmbuild._config import Config
from rocmbuild.catalog._recipes import Framework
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
        (RECIPE.replace("format: 1", "format: 2"), 1, "not one of: 1"),
        (RECIPE + "priority: high\n", 7, "not a number"),
        (RECIPE + "title: [a]\n", 7, "single value"),
        (RECIPE + 'title: "a\\nRUN b"\n', 7, "not one line"),
        (RECIPE + "title: |\n  a\n", 7, "not one line"),
        (RECIPE + "\ttitle: x\n", 7, "not valid YAML"),
        (RECIPE + "---\nname: b\n", 7, "not valid YAML"),
        (RECIPE + "title: a\0\n", 7, "control character"),
        (RECIPE.encode() + b"title: \xff\n", 7, "not UTF-8"),
        (RECIPE + "    sources: {a: {pypi: a}}\n", 7, "needs its file and its sha256"),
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
