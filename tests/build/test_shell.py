"""`build --shell-on-failure` on the real engine."""

import pytest

from tests.stack import write_files

pytestmark = [pytest.mark.docker, pytest.mark.network]

STEP = """\
echo "half made with $JOBS jobs" >partial.o
test -e repaired && echo "now it works"
"""
TYPED = b"""\
pwd; cat partial.o; echo "$FLAVOUR $JOBS"
retry || echo "it fails again"
touch repaired; retry
"""


def test_the_shell_has_the_steps_files_and_environment(tiny, cli, tmp_path):
    write_files(tmp_path, {"recipes/frameworks/make.sh": STEP})
    steps = [
        {"name": "Make", "run": ["true", "it's the same title"]},
        {"name": "Make", "file": "make.sh", "run": ["sh", "{{file}}"]},
        {"name": "Make", "run": ["rm", "partial.o"]},
    ]
    block = {"env": {"FLAVOUR": "plain", "JOBS": "{{jobs}}"}, "steps": steps}
    arguments = tiny.arguments("--shell-on-failure", "--jobs=3", build=[block])
    result = cli(*arguments, stdin=TYPED)
    assert (result.code, result.json["error"]["id"]) == (1, "build-failed"), result.err
    session = result.err.partition("discards all changes.\n")[2].splitlines()
    assert session[:5] == [
        "/src/tiny",
        "half made with 3 jobs",
        "plain 3",
        "it fails again",
        "now it works",
    ], result.err
