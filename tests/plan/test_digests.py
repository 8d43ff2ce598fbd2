"""Which edits move which digest, tried on a copy of the project."""

import os
import shutil
import subprocess
import sys

import pytest

from rocmbuild.build._render import progress_script
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve
from tests.conftest import ROOT
from tests.stack import write_files, write_stack

PRINT_DIGESTS = """
from rocmbuild.plan import Request, resolve
plan = resolve(Request(rocm="5.7-debian", gfx="gfx803", framework="cupy")).plan
print(plan.compile_digest, plan.digest)
"""
NEITHER, IMAGE, BOTH = (False, False), (False, True), (True, True)
LINE = ("", "\nline=1\n")
COMMENT = ("", "\n# It's a comment.\n")
# Each edit is (old, new); an empty old appends.
EDITS = {
    "a README": (NEITHER, {"rocmbuild/payload/smoke/mnist/README.md": ("", "\n")}),
    "our own kernels": (BOTH, {"kernels/ops/gemm.cpp": ("", "\n")}),
    "other frameworks": (
        NEITHER,
        {
            "rocmbuild/payload/smoke/_backend_tensorflow.py": LINE,
            "recipes/frameworks/tensorflow/compile.py": LINE,
            "recipes/frameworks/pytorch.yaml": ('USE_ROCM: "1"', 'USE_ROCM: "2"'),
        },
    ),
    "payload and templates that this stack does not use": (
        NEITHER,
        {
            "rocmbuild/payload/bin/cache-clang": LINE,
            "rocmbuild/payload/build/conda.py": LINE,
            "rocmbuild/payload/build/checkout.py": LINE,
            "rocmbuild/payload/image/names.py": LINE,
            "dockerfiles/logs.j2": ("ARG VISIT", "ARG OTHER"),
        },
    ),
    "new optional fields": (
        NEITHER,
        {
            "rocmbuild/plan/_spec.py": ("    rocm: str\n", "    rocm: str\n    new: int = 0\n"),
            "rocmbuild/catalog/_recipes.py": ("    git: Url", "    new: int = 0\n    git: Url"),
            "rocmbuild/catalog/_fixes.py": ("    delete: ", "    new: int = 0\n    delete: "),
        },
    ),
    "progress": (
        NEITHER,
        {
            "rocmbuild/payload/progress.sh": LINE,
            "recipes/frameworks/cupy.yaml": ("total: ", "total: 1"),
        },
    ),
    "comments, layout and estimates": (
        NEITHER,
        {
            "dockerfiles/base.j2": ("", "\n\n# A comment.\n{# Another. #}\n"),
            "recipes/frameworks/cupy/check.py": COMMENT,
            "recipes/libraries/rocsolver-overlay/build.sh": ("set -e", "# cache-clang\nset -e"),
            "rocmbuild/payload/bin/step": COMMENT,
            "rocmbuild/payload/build/diffs.py": ("import re\n", "import re  # A comment.\n\n"),
            "rocmbuild/payload/build/fix.py": ('"""', '"""More words.\n\n'),
            "rocmbuild/payload/smoke/_main.py": COMMENT,
            "rocmbuild/plan/_quoting.py": ("_WIDTH = ", "_WIDTH = -40 + "),
            "recipes/frameworks/cupy.yaml": ("disk_gb: ", "disk_gb: 1"),
        },
    ),
    "its own smoke test": (IMAGE, {"rocmbuild/payload/smoke/_backend_cupy.py": LINE}),
    "slimming": (IMAGE, {"rocmbuild/payload/slim/_elf.py": LINE}),
    "what the wheels carry": (IMAGE, {"rocmbuild/payload/host/_loader.py": LINE}),
    "a fix to the compiler": (
        BOTH,
        {"patches/llvm-lost-clamp/lost-clamp.patch": ("has no", "lacks a")},
    ),
    "its check": (IMAGE, {"recipes/frameworks/cupy/check.py": LINE}),
    "the image's template": (IMAGE, {"dockerfiles/image.j2": ("/workspace", "/work")}),
    "a label": (IMAGE, {"rocmbuild/_labels.py": ('"cpu-level"', '"level"')}),
    "the smoke test's launcher": (IMAGE, {"rocmbuild/plan/_context.py": ("exec ", "exec nice ")}),
    "a compiler flag": (BOTH, {"recipes/frameworks/cupy.yaml": ("-g0", "-g1")}),
    "ROCm's packages": (BOTH, {"recipes/rocm/5.7-debian.yaml": ("[hipcc,", "[hipcc, gdb,")}),
    "the compile's template": (BOTH, {"dockerfiles/compile.j2": ("WORKDIR", "USER 0\nWORKDIR")}),
    "the renderer": (BOTH, {"rocmbuild/plan/_dockerfile.py": ("/usr/local/sbin:", "")}),
    "a module that a step imports": (BOTH, {"rocmbuild/payload/build/download.py": LINE}),
    "the script that runs each step": (BOTH, {"rocmbuild/payload/bin/step": LINE}),
}


def digests_in(folder, script=PRINT_DIGESTS):
    environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split()


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in ("rocmbuild", "dockerfiles", "recipes", "patches", "kernels"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


@pytest.mark.parametrize("name", EDITS)
def test_which_digest_an_edit_moves(name, copy):
    expected, edits = EDITS[name]
    try:
        for file, (old, new) in edits.items():
            text = (copy / file).read_text()
            assert old in text
            (copy / file).write_text(text.replace(old, new, 1) if old else text + new)
        after = digests_in(copy)
    finally:
        for file in edits:
            shutil.copy2(ROOT / file, copy / file)
    plan = resolve(Request(rocm="5.7-debian", gfx="gfx803", framework="cupy")).plan
    assert (after[0] != plan.compile_digest, after[1] != plan.digest) == expected


def test_the_kernels_count_where_they_are_used(copy):
    script = PRINT_DIGESTS.replace('framework="cupy"', 'library="kernels"')
    before = digests_in(copy, script)
    after = {}
    for name in ("kernels/miopen/new.h", "kernels/rocblas/new.h"):
        added = write_files(copy, {name: ""}) / name
        after[added.parent.name] = digests_in(copy, script)
        added.unlink()
    assert before == after["rocblas"] == digests_in(ROOT, script)
    assert not set(before) & set(after["miopen"])


def test_a_copied_recipe_builds_the_shipped_kernels_for_whoever_names_them(tmp_path):
    shutil.copytree(ROOT / "recipes/libraries", tmp_path / "recipes/libraries")
    user = {"format": 2, "name": "cupy", "extends": "cupy", "runtime": [{"libraries": ["kernels"]}]}
    catalog = load_catalog([write_files(tmp_path / "recipes", {"frameworks/cupy.yaml": user})])
    request = Request(rocm="5.7-debian", gfx="gfx803", framework="cupy")
    assert "kernels" in [one.name for one in resolve(request, catalog).spec.libraries]
    assert "kernels" not in [one.name for one in resolve(request).spec.libraries]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"run_env": {"A": "b"}}, IMAGE),
        ({"runtime_step": {"name": "Fix", "run": ["true"]}}, IMAGE),
        ({"check_step": {"name": "Check", "run": ["true"]}}, IMAGE),
        ({"build_env": {"A": "b"}}, BOTH),
        ({"delete": ["note.txt"]}, BOTH),
    ],
)
def test_which_digest_a_fix_moves(change, expected, tmp_path):
    def plan(folder, **stack):
        catalog = load_catalog([write_stack(tmp_path / folder, **stack)])
        return resolve(Request(rocm="5.7-tiny", gfx="gfx803"), catalog).plan

    before, after = plan("a"), plan("b", fixes={"mine": {"component": "tiny", "changes": [change]}})
    moved = (before.compile_digest != after.compile_digest, before.digest != after.digest)
    assert moved == expected


def test_the_text_of_a_fix_counts_and_its_description_does_not(tmp_path):
    def digest(folder, glob, symptom):
        fix = {"component": "tiny", "symptom": symptom, "changes": [{"delete": [glob]}]}
        catalog = load_catalog([write_stack(tmp_path / folder, fixes={"mine": fix})])
        return resolve(Request(rocm="5.7-tiny", gfx="gfx803"), catalog).plan.compile_digest

    assert digest("a", "x", "One.") == digest("b", "x", "Two.") != digest("c", "y", "One.")


def test_slimming_leaves_the_compile_digest():
    slim, whole = (
        resolve(Request(rocm="5.7-debian", gfx="gfx803", framework="cupy", slim=slim)).plan
        for slim in (True, False)
    )
    assert slim.compile_digest == whole.compile_digest
    assert slim.digest != whole.digest


def test_a_steps_count_reaches_it_by_the_progress_script(tmp_path):
    step = {"name": "It's $(odd)", "run": ["true"], "progress": {"pattern": "^a 'b'", "total": 7}}
    catalog = load_catalog([write_stack(tmp_path / "recipes", rocm_steps=[step])])
    spec = resolve(Request(rocm="5.7-tiny", gfx="gfx803"), catalog).spec
    counting = progress_script(spec).partition("esac\n")[0] + 'esac\necho "$pattern/$total"'
    script = write_files(tmp_path, {"counting.sh": counting}) / "counting.sh"

    def count(title):
        return subprocess.check_output(["bash", script], env={"title": title}, text=True).strip()

    assert (count(step["name"]), count("Another")) == ("^a 'b'/7", "/")
