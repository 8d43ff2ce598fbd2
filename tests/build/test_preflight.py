"""What comes before a long compile, on the real engine and software GPU. A script stands in for
the HIP program where its verdict is to be chosen, and /dev/null for a card's devices."""

import os

import pytest
import yaml

from rocmbuild import _engine
from tests.build.conftest import script
from tests.host.machines import rx580
from tests.stack import write_files

pytestmark = [pytest.mark.docker, pytest.mark.network]

TITLE = "Try ROCm, and fetch all that the build needs"
# The library's compile is the first long one. It fails, which ends each build early.
COMPILE = "echo the long compile has begun; exit 1"


@pytest.fixture
def attempt(tiny, gpu_library):
    def run(program, *flags, gfx="gfx900", hours=0, **stack):
        make = 'printf "#!/bin/sh\\n%s\\n" "$1" >"$2" && chmod +x "$2"'
        step = {"name": "Make", "run": ["sh", "-c", make, "sh", program, "{{out}}/preflight"]}
        keys = {"preflight": {"program": step, "from_cpu_hours": hours}}
        words = tiny.arguments(gfx=gfx, library_step=script(COMPILE), rocm_keys=keys, **stack)
        words.remove("--no-smoke")
        return tiny.cli(*words, *flags, env={"ROCMBUILD_EMULATE_LIBRARY": gpu_library})

    return run


def has_compiled(result):
    return "the long compile has begun" in result.json["error"]["message"]


def test_a_failure_stops_the_build_unless_it_is_told_to_go_on(attempt):
    program = "echo as $ROCMBUILD_EMULATE, hsa_queue_create failed!; exit 139"
    result = attempt(program)
    error = result.json["error"]
    assert (result.code, error["id"]) == (1, "preflight-failed")
    assert "on the software GPU, as gfx900: it exited with 139\n  | as gfx900" in error["message"]
    assert "Likely cause, queue-refused" in error["remedy"]
    assert has_compiled(attempt(program, "--no-smoke"))


@pytest.mark.parametrize(
    ("program", "gfx", "why"),
    [
        ("echo rocmbuild-gpu: inconclusive: v_new; exit 3", "gfx900", "as gfx900: v_new"),
        ("exit 1", "gfx906:xnack+", "cannot emulate gfx906:xnack+"),
    ],
)
def test_what_cannot_be_emulated_stops_nothing(attempt, program, gfx, why):
    result = attempt(program, gfx=gfx)
    assert has_compiled(result)
    assert why in " ".join(result.err.split())


def test_a_card_is_taken_before_the_software_gpu(attempt, cards):
    cards(rx580())
    program = 'test -e /dev/kfd -a -z "$ROCMBUILD_EMULATE" && exit 3'
    message = attempt(program, gfx="gfx803").json["error"]["message"]
    assert "RX 580" in message
    assert "it found no GPU" in message


def test_a_short_build_goes_without(attempt):
    result = attempt("exit 1", hours=100)
    assert has_compiled(result)
    assert TITLE not in result.err


def test_the_frameworks_downloads_come_before_any_long_compile(attempt):
    download = {"name": "Download", "run": ["sh", "-c", f"echo gone {os.urandom(4).hex()}; exit 1"]}
    blocks = [{"libraries": ["tinylib"], "fetch_steps": [download]}]
    result = attempt("exit 0", build=blocks)
    assert "tiny: Download" in result.json["error"]["message"]
    assert not has_compiled(result)


@pytest.mark.long
def test_the_real_program_runs_in_debians_rocm(cli, base_image, gpu_library, tmp_path):
    """With the fixed compiler, in the stage that the framework is then compiled in."""
    release = {"version": "1", "rocm": ["5.7-debian"], "python": ["3.13"]}
    framework = {
        "format": 2,
        "name": "lengthy",
        "components": ["lengthy"],
        "smoke": "cupy",
        "cpu_hours": 10,
        "releases": [release | {"sources": {"lengthy": {"path": "../source"}}}],
        "build": [{"steps": [{"name": "Compile", "run": ["sh", "-c", COMPILE]}]}],
        "runtime": [{"packages": ["no-such-package"]}],
    }
    files = {"frameworks/lengthy.yaml": yaml.safe_dump(framework), "source/note": ""}
    select = (
        "--recipes",
        write_files(tmp_path, files),
        "--framework",
        "lengthy",
        "--gfx",
        "gfx803",
    )
    where = ("--base-image", base_image, "--out", tmp_path / "dist")
    before = set(_engine.image_sizes("rocmbuild/scratch:*-preflight"))
    result = cli("build", "--json", *select, *where, env={"ROCMBUILD_EMULATE_LIBRARY": gpu_library})
    assert "The small HIP program passed on the software GPU, as gfx803" in result.err
    assert "no-such-package" in result.json["error"]["message"]
    assert not has_compiled(result)
    assert set(_engine.image_sizes("rocmbuild/scratch:*-preflight")) <= before
