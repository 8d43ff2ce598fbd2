"""Tables, examples and completion."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from rocmbuild.cli._main import COMMANDS, group
from rocmbuild.cli._output import print_table


@pytest.mark.parametrize("words", ["list", "fixes", "matrix list", "fixes rocm-pre-vega"])
def test_tables_fit_80_columns(cli, words):
    printed = cli(*words.split(), env={"COLUMNS": 80}).out.splitlines()
    assert len(printed) > 5
    assert [line for line in printed if len(line) > 80 and "://" not in line] == []


@pytest.mark.parametrize("columns", [24, 40, 200])
def test_a_table_breaks_no_word(columns, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    row = ["a-long-hyphenated-name", "some words that need more than one line"]
    print_table(("NAME", "WHAT"), [row])
    assert set(" ".join(row).split()) <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example_that_parses(name):
    examples = group.get_command(None, name).epilog.splitlines()[2:]
    assert examples
    for line in examples:
        command, words = group, shlex.split(line.partition(" >")[0])[1:]
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        command.make_context("rocmbuild", words)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ext", "extend"), ("build --offl", "--offline"), ("plan --gfx gfx80", "gfx802 gfx803")],
)
def test_bash_completes(typed, offered):
    script = f"""eval "$(rocmbuild completion bash)"
        COMP_WORDS=(rocmbuild {typed}) COMP_CWORD={len(typed.split())}
        _rocmbuild_completion rocmbuild; echo "${{COMPREPLY[*]}}" """
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = subprocess.check_output(["bash", "-c", script], env=os.environ | path, text=True)
    assert printed.strip() == offered
