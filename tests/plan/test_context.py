"""Which files a build takes: of the payload, and of a local source."""

import subprocess
import sys

import pytest

from rocmbuild.build import render
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve, tree_entries
from rocmbuild.plan._source_trees import content_hash
from tests.stack import write_files, write_stack

RESULT = "tiny-1.0-rocm5.7-tiny-py3.13-gfx803-0123abcd"


def rendered(folder, change, **request):
    recipes = write_stack(
        folder / "recipes", fixes={"a": {"component": "tiny", "changes": [change]}}
    )
    resolution = resolve(Request(rocm="5.7-tiny", gfx="gfx803", **request), load_catalog([recipes]))
    return render(resolution, folder / "context").parent


def names(folder):
    return [str(path.relative_to(folder)) for path in tree_entries(folder)]


def git(folder, *words):
    subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)


def test_the_code_for_diffs_and_git_is_left_out_without_them(tmp_path):
    files = {path.name for path in rendered(tmp_path, {"delete": ["x"]}).rglob("*.py")}
    assert files & {"fix.py", "fetch.py", "diffs.py", "checkout.py"} == {"fix.py", "fetch.py"}


def test_a_diff_is_a_file_that_the_rendered_program_applies(tmp_path):
    diff = b"--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-old\n+J\xf6rg \\x41\n"
    (tmp_path / "a.patch").write_bytes(diff)
    context = rendered(tmp_path, {"delete": ["x"]}, patches=(str(tmp_path / "a.patch"),))
    (fix,) = context.glob("fixes/tiny.user-*")
    assert (fix / "1.patch").read_bytes() == diff
    tree = write_files(tmp_path / "tree", {"a.c": "old\n"})
    command = [sys.executable, "-B", "-m", "build.fix", tree, fix]
    subprocess.run(command, cwd=context / "payload/build.fix+build.diffs", check=True)
    assert (tree / "a.c").read_bytes() == b"J\xf6rg \\x41\n"


@pytest.mark.parametrize("out", ["dist", "results", "deep/er", "."])
def test_what_a_build_leaves_is_not_source(tmp_path, out):
    before = content_hash(write_files(tmp_path, {"main.c": "a"}))
    write_files(tmp_path / out, {f"{RESULT}/record.json": "{}", f"{RESULT}.failed.log": "a"})
    write_files(tmp_path, {"dist/tiny-1.0.tar.gz": "a"})
    assert content_hash(tmp_path) == before
    assert not [name for name in names(tmp_path) if RESULT in name]
    assert content_hash(write_files(tmp_path, {"results/main.c": "b"})) != before


def test_what_git_ignores_is_not_source_unless_it_is_tracked(tmp_path):
    files = ["app/new.c", "app/a.o", "app/build/b", "app/kept.o", "app/dist/c", "app/sub/d.tmp"]
    write_files(tmp_path, dict.fromkeys(files, "a") | {".gitignore": "*.o\nbuild/\n"})
    write_files(tmp_path, {"app/sub/.gitignore": "*.tmp\n"})
    git(tmp_path, "init")
    git(tmp_path / "app/sub", "init")
    git(tmp_path, "add", "--force", "app/kept.o", "app/dist")
    expected = ["dist", "dist/c", "kept.o", "new.c", "sub", "sub/.gitignore"]
    assert names(tmp_path / "app") == expected


def test_a_release_that_is_unpacked_inside_a_repository_is_taken_whole(tmp_path):
    write_files(tmp_path, {".gitignore": "tmp/\n", "tmp/a/configure": "a"})
    write_files(tmp_path, {"b/.gitignore": "configure\n", "b/configure": "a"})
    git(tmp_path, "init")
    assert names(tmp_path / "tmp/a") == ["configure"]
    assert names(tmp_path / "b") == [".gitignore", "configure"]
