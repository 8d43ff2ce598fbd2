import ast
import subprocess

import pytest

from rocmbuild._paths import PAYLOAD
from rocmbuild.plan._comments import strip_python, strip_shell
from tests.conftest import ROOT

PYTHON = '''\
#!/usr/bin/env python3
"The module."
# A comment.
import os  # Größe

TEXT = f"""
# Kept, {os.sep
}

"""
JOINED = (
    "a # b"  # One.

    # Two.
    "c"
)
class Empty:
    "Größe"  # Three.
    "Four."
def short(): "Kept."
def long():
    """Five.

    Six."""
    return 1
'''
STRIPPED = '''\
#!/usr/bin/env python3
import os
TEXT = f"""
# Kept, {os.sep
}

"""
JOINED = (
    "a # b"
    "c"
)
class Empty:
    pass
def short(): "Kept."
def long():
    return 1
'''


def code_of(text):
    tree = ast.parse(text, feature_version=(3, 10))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            idle = ast.Constant | ast.Pass
            node.body = [
                line
                for line in node.body
                if not isinstance(line.value if isinstance(line, ast.Expr) else line, idle)
            ]
    return ast.dump(tree)


def as_bash_reads(text):
    script = f"f() {{\n{text}\n}}\ndeclare -f f"
    return subprocess.check_output(["bash"], input=script, text=True)


def shipped(pattern):
    folders = (PAYLOAD, ROOT / "recipes", ROOT / "patches")
    return [path for folder in folders for path in folder.rglob(pattern)]


def test_python_keeps_its_code_and_strings_byte_for_byte():
    assert strip_python(PYTHON) == STRIPPED


@pytest.mark.parametrize(
    "text", ['"Usage."\nprint(__doc__)\n', 'def f():\n    "A"\nf.__doc__\n', "print 1  # A\n"]
)
def test_docstrings_that_are_read_and_files_that_do_not_parse_stay(text):
    assert strip_python(text) == text


def test_every_shipped_python_script_keeps_its_meaning():
    for path in shipped("*.py"):
        text = path.read_text()
        assert code_of(strip_python(text)) == code_of(text), path


@pytest.mark.parametrize(
    "text",
    [
        "cat <<END\n#include <a>\n\nEND\n",
        "cat <<-'END'\n\t# a\n  END\n# b\n\tEND\n",
        "cat <<A <<B\nA\n# b\nB\n",
        "echo 'a\n# b\n\n'\n",
        'echo "$(echo "\n# b\n")"\n',
        "echo a\\\n#b\n",
        "echo a \\\n\necho b\n",
    ],
)
def test_what_only_looks_like_a_shell_comment_stays(text):
    assert strip_shell(f"#!/bin/bash\n# It's gone.\n\n{text}") == f"#!/bin/bash\n{text}"


def test_every_shipped_shell_script_keeps_its_meaning():
    for path in [*shipped("*.sh"), *(PAYLOAD / "bin").iterdir()]:
        text = path.read_text()
        assert as_bash_reads(strip_shell(text)) == as_bash_reads(text), path


def test_the_payloads_shell_is_plain_enough_to_be_stripped_to_its_end():
    for path in (PAYLOAD / "bin").iterdir():
        text = path.read_text()
        assert strip_shell(text + "# A comment.\n") == strip_shell(text), path
        assert " # " not in strip_shell(text), path
