import pytest

from tests.stack import write_files

CUPY = ("--rocm", "5.7-debian", "--framework", "cupy")


def test_the_json_of_plan_and_list(cli):
    plan = cli("plan", *CUPY, "--gfx", "rx 6700 xt", "--json").json
    assert plan["framework"] == {"name": "cupy", "version": "13.6.0"}
    assert (plan["rocm"], plan["gfx"], plan["python"]) == ("5.7-debian", ["gfx1030"], "3.13")
    assert plan["env"]["HSA_OVERRIDE_GFX_VERSION"] == "10.3.0"
    assert {"fixes", "rebuild", "warnings", "image", "evidence", "digest"} <= plan.keys()
    (build,) = cli("list", *CUPY, "--gfx", "1031", "--python", "3.13", "--json").json["builds"]
    assert all(
        build[key] == plan[key] for key in ("rocm", "gfx", "framework", "python", "evidence")
    )


def test_fixes_shows_one_in_full(cli):
    shown = cli("fixes", "CuPy-Device-Code-First").out
    assert "symptom" in shown
    assert "super().build_extensions()" in shown


def test_flags_beat_variables_and_variables_beat_the_config_file(cli, tmp_path):
    write_files(tmp_path, {"c.yaml": "rocm: 5.7-debian\ngfx: RX 5700 XT\npython: 3.10\n"})
    config = {"ROCMBUILD_CONFIG": tmp_path / "c.yaml"}
    plan = cli("plan", "--json", env=config).json
    assert (plan["gfx"], plan["python"]) == (["gfx1010"], "3.10")
    variables = {"ROCMBUILD_PYTHON": "3.11", "ROCMBUILD_GFX": "RX 580"}
    plan = cli("plan", "--json", "--python", "3.12", env=config | variables).json
    assert (plan["gfx"], plan["python"]) == (["gfx803"], "3.12")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["plan", "--gfx", "gfx830"], "unknown-gfx"),
        (["plan", "--gfx", "803", "--rocm", "$(id)"], "bad-version"),
        (["plan", "--gfxx", "803"], "usage"),
        (["build", *CUPY, "--gfx", "803", "--base-image", "a\nRUN id"], "bad-image-name"),
        (["build", *CUPY, "--gfx", "803", "--mirror", "a b=c"], "bad-mirror"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_exit_2_without_a_traceback(cli, arguments, cause):
    result = cli(*arguments, "--json")
    assert (result.code, result.json["error"]["id"]) == (2, cause)
    assert result.json["error"]["remedy"] in result.err
    assert "Traceback" not in result.err


def test_debug_shows_the_traceback(cli):
    assert "Traceback" in cli("plan", "--gfx", "gfx830", "--debug").err


def test_the_compilers_fixes_take_one_row_of_a_plan(command):
    words = ("plan", "--gfx=gfx803", "--framework=cupy")
    text, fixes = command(*words).out, command(*words, "--json").json["fixes"]
    of_compiler = [fix for fix in fixes if fix.startswith("llvm-")]
    assert f"fix        {len(of_compiler)} of llvm: {of_compiler[0]}," in text
    assert [fix for fix in fixes if fix not in text] == []
    assert "fix        llvm-" not in text
