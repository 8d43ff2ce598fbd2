import subprocess
import sys

from rocmbuild._files import atomic_path, write_atomic

KILLED = """
import os, pathlib, sys
from rocmbuild._files import atomic_path
with atomic_path(pathlib.Path(sys.argv[1])) as partial:
    partial.write_text("half")
    os.kill(os.getpid(), 9)
"""


def test_the_next_write_removes_what_a_killed_one_left_and_nothing_else(tmp_path):
    (tmp_path / ".mine.partial").touch()
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a"])
    assert len(list(tmp_path.iterdir())) == 2
    with atomic_path(tmp_path / "b") as partial:
        partial.write_text("whole")
        write_atomic(tmp_path / "c", b"")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine.partial", "b", "c"]
    assert (tmp_path / "b").read_text() == "whole"
