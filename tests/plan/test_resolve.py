import shlex

import pytest
from packaging.version import Version

from rocmbuild.catalog import load_catalog
from rocmbuild.errors import InputError
from rocmbuild.plan import Request, resolve
from tests.stack import DIFF, write_files, write_stack

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


def cupy(catalog=None, **more):
    request = {"rocm": "5.7-debian", "gfx": "gfx803", "framework": "cupy"} | more
    return resolve(Request(**request), catalog).plan


def tiny(folder, gfx="gfx803", **more):
    return resolve(Request(rocm="5.7-tiny", gfx=gfx, **more), load_catalog([folder])).plan


def test_the_debian_stack():
    plan = cupy()
    assert plan.image == "rocmbuild/cupy:13.6.0-rocm5.7-debian-py3.13-gfx803"
    assert plan.wheel_version == "13.6.0+rocm5.7.debian.gfx803"
    assert (plan.python, plan.rebuild) == (
        "3.13",
        ("llvm", "rocblas-overlay", "rocrand", "rocsolver-overlay"),
    )
    assert {"cupy-device-code-first", "rocm-pre-vega"} <= set(plan.fixes)
    assert not any("rocBLAS" in warning for warning in plan.warnings)
    assert {reason.about for reason in plan.reasons} == {
        "rocm",
        "gfx",
        "framework",
        "python",
        "fix",
        "rebuild",
    }
    assert not cupy(gfx="gfx900").warnings


@pytest.mark.parametrize(
    "spelling",
    [
        {"rocm": " 5.7-Debian"},
        {"rocm": "5.7.1-debian"},
        {"gfx": "RX 580;803"},
        {"framework": "CuPy==13"},
        {"framework": None, "python": "3.13"},
        {"python": "3.13.5"},
        {"native": True},
        {"allow_unsupported": True},
        {"cpu_level": "portable"},
    ],
    ids=str,
)
def test_other_spellings_and_idle_options_give_the_same_build(spelling):
    plan = cupy(**spelling)
    assert (plan.digest, plan.image) == (cupy().digest, cupy().image)


@pytest.mark.parametrize(
    "option", [{"rebuild": ("rocSPARSE",)}, {"slim": False}, {"cpu_level": "avx"}], ids=str
)
def test_other_options_never_take_the_stock_name(option):
    plan = cupy(**option)
    assert plan.image == f"{cupy().image}-{plan.digest[:8]}"
    assert Version(plan.wheel_version) != Version(cupy().wheel_version)
    assert str(Version(plan.wheel_version)) == plan.wheel_version


@pytest.mark.parametrize(
    ("card", "target", "override"),
    [
        ("gfx1031", "gfx1030", "10.3.0"),
        ("RX 5500 XT", "gfx1010", "10.1.0"),
        ("gfx90c", "gfx900", "9.0.0"),
        ("gfx1010", "gfx1010", None),
        ("gfx906", "gfx906", None),
        ("gfx1102", "gfx1102", None),
    ],
)
def test_only_safe_siblings_are_chosen(card, target, override):
    plan = cupy(gfx=card)
    assert (plan.gfx, plan.env.get(OVERRIDE)) == ((target,), override)
    assert plan.digest == cupy(gfx=target).digest


def test_an_override_that_would_harm_another_target_is_not_in_the_environment():
    plan = cupy(gfx="gfx1031,gfx803")
    assert plan.image.endswith("-gfx803.gfx1030")
    assert OVERRIDE not in plan.env
    assert plan.overrides == {"gfx1031": "10.3.0"}


def test_feature_settings():
    assert cupy(gfx="gfx906:xnack-").wheel_version.endswith(".gfx906.xnackoff")
    assert cupy(gfx="gfx906:xnack-,gfx906").gfx == ("gfx906",)
    with pytest.raises(InputError, match="cannot be in one binary"):
        cupy(gfx="gfx906:xnack-,gfx906:sramecc+")


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"python": "3.1"}, "No recipe takes Python 3.1:"),
        ({"python": "3.6"}, "not 3.6."),
        ({"gfx": "gfx1201"}, "cannot compile for or run on gfx1201"),
        ({"gfx": "gfx1012", "native": True}, "rocblas needs a rebuild"),
        ({"rocm": "9.9"}, "no recipe for ROCm 9.9"),
        ({"framework": "cupy==1"}, "no recipe for cupy 1;"),
        ({"framework": "tensorflow==2.13"}, "goes with ROCm 5.7.1, not 5.7-debian"),
    ],
    ids=str,
)
def test_a_refusal_gives_the_reason_and_lines_that_work(asked, reason):
    with pytest.raises(InputError) as raised:
        cupy(**asked)
    assert reason in raised.value.message
    lines = [line for line in raised.value.remedy.splitlines() if "rocmbuild build" in line]
    assert lines
    for line in lines:
        words = [word for word in shlex.split(line)[2:] if word != "--native"]
        flags = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
        assert resolve(Request(**flags, native="--native" in line)).plan.unsupported == ()


def test_allow_unsupported_says_so():
    plan = cupy(python="3.8", allow_unsupported=True)
    assert (plan.python, plan.custom) == ("3.8", True)
    assert "not 3.8" in plan.unsupported[0]
    assert plan.unsupported[0] in plan.warnings[0]


def test_a_library_alone():
    plan = cupy(framework=None, library="rocRAND", gfx="gfx1012", native=True)
    assert (plan.gfx, plan.rebuild, plan.image) == (("gfx1012",), ("llvm", "rocrand"), None)
    assert plan.name == "rocrand-5.7.1-rocm5.7-debian-gfx1012"
    with pytest.raises(InputError, match="Tensile"):
        cupy(rebuild=("rocblas",))


@pytest.mark.parametrize(
    ("gfx", "rebuild"),
    [("gfx803", ()), ("gfx900", ("tinylib",)), ("gfx906", ()), ("gfx906:xnack+", ("tinylib",))],
)
def test_a_library_that_lacks_the_target_is_rebuilt(tmp_path, gfx, rebuild):
    assert tiny(write_stack(tmp_path), gfx).rebuild == rebuild


def test_a_fix_applies_in_its_scope_and_forces_the_rebuild(tmp_path):
    fixes = {
        "cut": {"component": "tinylib", "when": {"gfx": ["gfx8*"]}, "changes": [{"delete": ["x"]}]},
        "set": {"component": "tinylib", "changes": [{"run_env": {"A": "b"}}], "doubt": "Hearsay."},
    }
    write_stack(tmp_path, fixes=fixes)
    assert (tiny(tmp_path).fixes, tiny(tmp_path).rebuild) == (("cut", "set"), ("tinylib",))
    plan = tiny(tmp_path, "gfx906")
    assert (plan.fixes, plan.rebuild, plan.env) == (("set",), (), {"A": "b"})
    assert "Hearsay." in plan.warnings[0]


def test_fixes_that_disagree_are_refused(tmp_path):
    fixes = {name: {"component": "tiny", "changes": [{"run_env": {"A": name}}]} for name in "ab"}
    with pytest.raises(InputError, match="set A differently"):
        tiny(write_stack(tmp_path, fixes=fixes))


def test_unrelated_recipes_change_neither_digest_nor_name(tmp_path):
    plan = cupy(load_catalog([write_stack(tmp_path)]))
    assert (plan.digest, plan.image) == (cupy().digest, cupy().image)


def test_a_changed_recipe_never_takes_the_stock_name(tmp_path):
    amendment = "{format: 1, name: cupy, extends: cupy, build: [{env: {A: b}}]}"
    plan = cupy(load_catalog([write_files(tmp_path, {"frameworks/a.yaml": amendment})]))
    assert plan.image == f"{cupy().image}-{plan.digest[:8]}"


def test_a_patch_counts_by_its_content(tmp_path):
    files = {
        "a.diff": DIFF,
        "b $(c).diff": "\ufeff" + DIFF.replace("\n", "\r\n"),
        "d": DIFF + "+x\n",
    }
    write_files(tmp_path, files | {"e": "words"})
    one, same, other = (cupy(patches=(str(tmp_path / name),)).digest for name in files)
    assert one == same
    assert len({one, other, cupy().digest}) == 3
    patched = cupy(patches=(f"rocsparse={tmp_path}/a.diff",))
    assert patched.rebuild == (
        "llvm",
        "rocblas-overlay",
        "rocrand",
        "rocsolver-overlay",
        "rocsparse",
    )
    with pytest.raises(InputError, match="not a unified diff"):
        cupy(patches=(str(tmp_path / "e"),))


def test_a_source_folder_counts_by_its_content_and_an_archive_must_be_the_pinned_one(tmp_path):
    write_files(
        tmp_path,
        {"a/x": "1", "b/x": "1", "b/.git/HEAD": "-", "b/__pycache__/x.pyc": "-", "c/x": "2"},
    )
    one, same, other = (cupy(sources=(f"cupy={tmp_path / name}",)).digest for name in "abc")
    assert one == same != other
    with pytest.raises(InputError, match="is pinned to 3cba30ae"):
        cupy(sources=(f"cupy={tmp_path}/a/x",))
