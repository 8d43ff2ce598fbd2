"""The real git and diff write each diff; applied to the old tree, it must give the new one."""

import os
import shutil
import subprocess

import pytest

from rocmbuild.catalog._diffs import read_diff
from rocmbuild.errors import InputError
from rocmbuild.payload.build.fix import apply

LINES = b"".join(b"line %d\n" % number for number in range(30))
OLD = {
    "note.txt": b"old\n",
    "sub/note.txt": b"old\n",
    "demo/note.txt": b"old\n",
    "long.txt": LINES,
    "dos.txt": b"one\r\ntwo\r\nthree\r\n",
    "latin.c": b"/* J\xf6rg \\x41 */\nint a;\n",
    "my dir/a b.txt": b"old\n",
    "größe.txt": b"old\n",
    "blob.bin": bytes(range(256)) * 8,
    "empty": b"",
}
TEXT_EDITS = {
    "a file with a namesake": "echo new >sub/note.txt",
    "a new file": "echo x >sub/extra.h",
    "a new folder": "mkdir -p fresh/er; echo x >fresh/er/x.h",
    "a deletion": "rm sub/note.txt; rmdir sub",
    "an emptied file": ": >note.txt",
    "dos": r"sed -i s/two/TWO/ dos.txt; printf 'a\r\nb\rc\r\n' >new.bat",
    "latin-1": "sed -i 's/int a/int b/' latin.c",
    "odd names": "echo new >'my dir/a b.txt'; echo new >größe.txt",
    "no last newline": "printf new >note.txt",
    "insertions": "sed -i -e '5a five' -e 20d long.txt; echo x >extra",
    "a diff in a file": r"printf -- '--- a/x\n+++ b/x\n@@ -1 +1 @@\nBinary files differ\n' >x.diff",
}
GIT_EDITS = {
    "a rename": "mv sub/note.txt sub/n2.txt",
    "odd renames": "mv 'my dir/a b.txt' 'my dir/c d.txt'; mv dos.txt ü.txt",
    "a changed rename": "mv long.txt sub/long.txt; echo end >>sub/long.txt",
    "a copy": "cp long.txt z.txt; echo end >>long.txt",
    "a mode": "chmod +x sub/note.txt 'my dir/a b.txt'",
    "binaries": r"printf '\0x' >>blob.bin; printf '\0\1' >sub/z.bin",
    "empty files": "rm empty; touch sub/__init__.py",
    "links": "ln -s note.txt sub/link; rm dos.txt; ln -s long.txt dos.txt",
}
COMMIT = "git add -A; git commit -qm change"
SERIES = [
    "echo mid >note.txt; echo one >made; echo x >passing; echo more >>long.txt",
    "echo new >note.txt; mv long.txt moved.txt; mv made remade; rm passing",
    "echo last >>moved.txt; chmod +x remade",
]


def snapshot(tree):
    return {
        path.relative_to(tree): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), os.access(path, os.X_OK))
        for path in tree.rglob("*")
        if ".git" not in path.relative_to(tree).parts and (path.is_symlink() or path.is_file())
    }


class Trees:
    """`old` and `new` are the user's. `tree` is the build's, and starts as `old`."""

    def __init__(self, root):
        self.root, self.new, self.tree = root, root / "new", root / "src" / "demo"
        for name, content in OLD.items():
            (self.new / name).parent.mkdir(parents=True, exist_ok=True)
            (self.new / name).write_bytes(content)
        shutil.copytree(self.new, root / "old")
        shutil.copytree(self.new, self.tree)

    def diff(self, script):
        if "git " in script:
            script = f"git init -q; {COMMIT}; git tag start; {script}"
        env = {"PATH": os.environ["PATH"], "TZ": "EST5", "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
        made = subprocess.run(["sh", "-c", script], cwd=self.new, env=env, capture_output=True)
        assert made.stdout, made.stderr
        return made.stdout

    def apply(self, diff):
        (self.root / "change.diff").write_bytes(diff)
        change = {"diff": read_diff(self.root / "change.diff")}
        apply(self.tree, {"id": "demo", "changes": [change], "checks": []})

    def check(self, script):
        self.apply(self.diff(script))
        assert snapshot(self.tree) == snapshot(self.new)


@pytest.fixture
def trees(tmp_path):
    return Trees(tmp_path)


@pytest.mark.parametrize("options", ["", "--no-prefix", "-U0 --src-prefix=i/ --dst-prefix=w/"])
@pytest.mark.parametrize("edit", TEXT_EDITS | GIT_EDITS)
def test_what_git_writes(trees, edit, options):
    script = (TEXT_EDITS | GIT_EDITS)[edit]
    trees.check(f"{script}; git add -A; git diff --cached --binary -C {options}")


@pytest.mark.parametrize("command", ["cd ..; diff -ruN old new", 'diff -ruN "$PWD/../old" .'])
@pytest.mark.parametrize("edit", TEXT_EDITS)
def test_what_diff_writes_of_folders(trees, edit, command):
    trees.check(f"{TEXT_EDITS[edit]}; {command}")


@pytest.mark.parametrize(
    "command",
    [
        "cp ../old/sub/note.txt sub/note.txt.orig; diff -u sub/note.txt.orig sub/note.txt",
        "cp ../old/sub/note.txt sub/note.txt.orig; diff -u ./sub/note.txt.orig ./sub/note.txt",
        'cp ../old/sub/note.txt sub/note.txt.orig; diff -u "$PWD"/sub/note.txt.orig "$PWD"/sub/*t',
        "cp ../old/sub/note.txt sub/note.txt.orig; cd ..; diff -u new/sub/*.orig new/sub/note.txt",
        "cp ../old/sub/note.txt sub/note.txt.orig; git diff --no-index sub/*.orig sub/note.txt",
        "cp -r ../old/sub sub.orig; diff -ru sub.orig sub",
        "cp ../old/sub/note.txt ..; diff -u ../note.txt sub/note.txt",
        "cd ../old; diff -u sub/note.txt ../new/sub/note.txt",
        "cd ..; diff -ru old/sub new/sub",
        "cd ..; touch new/x.orig; diff -ru old new",
        'cd ..; diff -ru "$PWD/old" "$PWD/new"',
        "rm -r .git; echo x >sub/extra.h; cd ..; git diff --no-index old new",
        "git diff start",
    ],
)
def test_names_as_people_give_them(trees, command):
    trees.check(f"echo new >sub/note.txt; {command}; rm -rf $(find {trees.new} -name '*.orig')")


@pytest.mark.parametrize("command", ["format-patch --stdout", "log -p --reverse"])
def test_a_series(trees, command):
    message = r"printf 'Subject\n\nBinary files a and b differ\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n'"
    commits = "; ".join(f"{edit}; git add -A; {message} | git commit -qF -" for edit in SERIES)
    trees.check(f"{commits}; git {command} start..")


def test_diffs_joined_in_one_file(trees):
    trees.check("; ".join(f"{edit}; {COMMIT}; git diff HEAD^" for edit in SERIES))


def test_line_ends_that_gitattributes_set(trees):
    for tree in (trees.new, trees.tree):
        (tree / ".gitattributes").write_text("dos.txt eol=crlf\n")
    trees.check("sed -i s/two/TWO/ dos.txt; git diff")


def test_a_tree_inside_a_repository(trees):
    subprocess.run(["git", "init", "-q", trees.root], check=True)
    trees.check("chmod +x note.txt; git diff")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_diff_saved_on_windows(trees, encoding):
    diff = trees.diff("echo new >note.txt; git diff").decode()
    trees.apply(diff.replace("\n", "\r\n").encode(encoding))
    assert snapshot(trees.tree) == snapshot(trees.new)


@pytest.mark.parametrize(
    ("script", "remedy"),
    [
        ("echo x >>blob.bin; git diff", "--binary"),
        ("echo x >>blob.bin; cd ..; diff -ruN old new", "--binary"),
        ("echo x >extra.h; cd ..; diff -ru old new", "-ruN"),
        (f"mkdir m; (cd m; git init -q; touch x; {COMMIT}); {COMMIT}; git show", "--submodule"),
        ("git diff --color", "--no-color"),
    ],
)
def test_a_diff_without_its_change_is_refused_before_the_build(trees, script, remedy):
    with pytest.raises(InputError) as raised:
        trees.apply(trees.diff(f"echo new >note.txt; {script}"))
    assert remedy in raised.value.remedy


@pytest.mark.parametrize("upstream", ["echo other >sub/note.txt", "rm sub/note.txt"])
@pytest.mark.parametrize(
    "command",
    [
        "git diff --no-prefix",
        "cp ../old/sub/note.txt sub/note.txt.orig; diff -u sub/note.txt.orig sub/note.txt",
        "cp -r ../old/sub sub.orig; diff -ru sub.orig sub",
        "cd ..; diff -ru old new",
    ],
)
def test_a_diff_that_does_not_fit_never_lands_on_a_namesake(trees, command, upstream):
    subprocess.run(upstream, shell=True, cwd=trees.tree, check=True)
    before = snapshot(trees.tree)
    with pytest.raises(SystemExit, match="does not apply"):
        trees.apply(trees.diff(f"echo new >sub/note.txt; {command}"))
    assert snapshot(trees.tree) == before


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("fresh/x.h", "diff -u /dev/null fresh/x.h"),
        ("fresh/x.h", "diff -u /dev/null ./fresh/x.h"),
        ("demo/x.h", "diff -u /dev/null demo/x.h"),
        ("x.h", "diff -u /dev/null x.h"),
        ("sub/x.h", "cd ..; diff -u /dev/null new/sub/x.h"),
    ],
)
def test_one_new_file(trees, name, command):
    trees.check(f"mkdir fresh; echo x >{name}; {command}")


def test_an_ambiguous_strip_level_is_refused(trees):
    script = "echo new >demo/note.txt; cp note.txt demo/note.orig; diff -u demo/*.orig demo/*.txt"
    with pytest.raises(SystemExit, match="fits with -p0 and -p1"):
        trees.apply(trees.diff(script))
    assert snapshot(trees.tree) == snapshot(trees.root / "old")
