"""A stop leads to its cause, and loses nothing of the program's."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from rocmbuild import _engine, emulator
from rocmbuild._paths import PAYLOAD
from tests.emulator import runtime
from tests.emulator.runtime import Queue
from tests.emulator.stops import assert_broke, assert_stopped

needs_gpu = [pytest.mark.docker, pytest.mark.network]
BOUNDS = ["ROCMBUILD_EMULATE_BOUNDS=1"]
SOURCE = Path(__file__).with_name("inside") / "debugging.hip"


def line_of(mark):
    lines = SOURCE.read_text().splitlines()
    number = next(n for n, line in enumerate(lines, 1) if line.endswith(f"mark: {mark}"))
    return f"/source/debugging.hip:{number}:"


@pytest.fixture(scope="module")
def run(hip_program):
    start = hip_program("debugging", ["gfx803"], "-gline-tables-only")
    return lambda *arguments, env=(): start("gfx803", "/out/debugging", *arguments, env=env)


class TestHipPrograms:
    pytestmark = needs_gpu

    def test_a_stop_names_the_line_the_thread_and_the_allocation(self, run):
        done = run("read", str(1 << 28))
        thread = "thread (5, 7, 0) of block (0, 2, 0)"
        assert_stopped(done, "failed", "not mapped", "bytes past the end of an allocation of")
        assert_stopped(done, "failed", f"{thread}, at {line_of('load')}")
        assert_stopped(done, "failed", f"called from {line_of('call')}")
        assert done.stdout == "before\n"

    def test_only_the_check_of_bounds_stops_a_read_just_outside(self, run):
        assert_broke(run("read", "1000"), None)
        assert_broke(run("read", "999", env=BOUNDS), None)
        words = "just past the end of an allocation of 4000 bytes"
        assert_broke(run("read", "1000", env=BOUNDS), "bounds", words)
        before = run("read", "-1", env=BOUNDS)
        assert_stopped(before, "failed", "4 bytes before an allocation of 4000 bytes")

    @pytest.mark.parametrize(
        ("name", "code"),
        [("frees", 0), ("launches", 1), ("allocates", 1), ("crashes", -signal.SIGSEGV)],
    )
    def test_a_forked_child_is_stopped_only_if_it_uses_the_gpu(self, run, name, code):
        done = run(f"child-{name}")
        assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f"child {code}"), done.stderr
        assert ("failed: a forked process used the GPU" in done.stderr) == (code == 1)


def trap_after_printing(gpu):
    print("before")
    runtime.run_code(gpu, ["s_trap 2"])


def trap_in_an_extension(gpu):
    import ctypes

    # Its functions keep the interpreter's lock, and so the wait does.
    gpu.library = ctypes.PyDLL(gpu.library._name, use_errno=True)
    runtime.run_code(gpu, ["s_trap 2"])


def interrupt_a_wait(gpu, presses):
    import signal

    signal.signal(signal.SIGINT, lambda *_: print("saving"))
    waited_for = gpu.signal()

    def press():
        for _ in range(presses):
            time.sleep(0.5)
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.5)
        if presses == 1:
            waited_for.put("q", 8, 0)

    Queue(gpu)
    threading.Thread(target=press, daemon=True).start()
    assert gpu.wait(waited_for)


class TestPython:
    pytestmark = needs_gpu

    def test_a_stop_keeps_the_output_and_the_traceback(self, on_gpu):
        done = on_gpu(trap_after_printing, PYTHONUNBUFFERED="")
        assert_stopped(done, "failed", "trapped", "the wave of thread (0, 0, 0) of block (0, 0, 0)")
        assert done.stdout == "before\n"
        assert "in trap_after_printing\n" in done.stderr

    def test_there_is_a_traceback_while_an_extension_holds_the_lock(self, on_gpu):
        done = on_gpu(trap_in_an_extension)
        assert_stopped(done, "failed", "trapped")
        assert "(most recent call first):\n  File " in done.stderr
        assert "in trap_in_an_extension\n" in done.stderr
        assert "Fatal" not in done.stderr

    def test_the_first_ctrl_c_is_left_to_the_program(self, on_gpu):
        done = on_gpu(interrupt_a_wait, 1)
        assert (done.returncode, done.stdout) == (0, "saving\n"), done.stderr

    def test_another_ends_the_wait(self, on_gpu):
        done = on_gpu(interrupt_a_wait, 10)
        assert done.returncode == 130
        assert "in interrupt_a_wait\n" in done.stderr
        assert emulator.find_stop(done.stderr) is None


def test_a_pool_is_switched_off_after_its_import_and_the_images_own_hook_still_runs(tmp_path):
    (tmp_path / "framework").mkdir()
    (tmp_path / "framework" / "__init__.py").write_text("from . import part\npool = 'on'\n")
    (tmp_path / "framework" / "part.py").write_text("")
    (tmp_path / "sitecustomize.py").write_text("print('own')\n")
    settings = {
        "PYTHONPATH": f"{PAYLOAD / 'pools'}:{tmp_path}",
        "PYTHONDONTWRITEBYTECODE": "1",
        "ROCMBUILD_AFTER_IMPORT": json.dumps({"framework": "pool = 'off'", "absent": "1 / 0"}),
    }
    script = (
        "import framework.part, importlib.util as u; print(framework.pool, u.find_spec('absent'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | settings)
    assert printed == b"own\noff None\n"


def test_the_check_of_bounds_keeps_the_users_python_path(monkeypatch):
    monkeypatch.setattr(_engine, "inspect_image", lambda name: None)
    container = emulator.checking_bounds(_engine.Container(image="any", env=["PYTHONPATH=/mine"]))
    settings = dict(setting.split("=", 1) for setting in container.env)
    assert settings["PYTHONPATH"] == f"{container.mounts[-1].target}:/mine"
    assert "cupy" in json.loads(settings["ROCMBUILD_AFTER_IMPORT"])


class TestBenchOfAProgram:
    pytestmark = needs_gpu

    @pytest.fixture
    def bench(self, run, hip_program, cli, compiler_image, gpu_library, monkeypatch):
        monkeypatch.setenv("ROCMBUILD_EMULATE_LIBRARY", str(gpu_library))
        start = (
            "bench",
            compiler_image,
            "--emulate",
            "--gfx=gfx803",
            f"-v{hip_program.folder}:/out",
        )
        return lambda line: cli(*start, *line.split())

    def test_each_kernel_has_a_bound_and_the_programs_output_stays_out_of_the_json(self, bench):
        done = bench("--json -- /out/debugging read 0")
        (result,) = done.json["results"]
        assert (done.code, result["status"], result["meaningful"]) == (0, "emulated", False)
        assert (result["reference_card"], result["sampled"]) == ("RX 580", False)
        (kernel,) = result["kernels"]
        assert (kernel["name"], kernel["launches"]) == ("copy(float const*, float*, long)", 1)
        assert (kernel["limited_by"], kernel["bound"]) == ("too few waves", 0)
        assert kernel["least_seconds"] == result["least_seconds"] > 0
        assert "before\n" in done.err

    def test_a_sample_is_marked_as_wrong(self, bench):
        done = bench("--sample 2 -- /out/debugging read 0")
        assert done.code == 0
        assert "results are wrong" in " ".join(done.out.split())

    @pytest.mark.parametrize(
        ("line", "code", "words"),
        [
            ("-- /out/debugging read 268435456", 1, "failed: The software GPU stopped the program"),
            ("-- false", 1, "failed: The program ended with exit code 1"),
            ("-- true", 3, "inconclusive: The program ran no kernel"),
        ],
    )
    def test_a_program_that_goes_wrong_is_no_success(self, bench, line, code, words):
        done = bench(line)
        assert (done.code, words in done.out) == (code, True), done.out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("any -- python x.py", "give --emulate"),
        ("any --emulate python x.py", "Put -- before the command"),
        ("any --emulate --sample 4", "need a command"),
    ],
)
def test_bench_refuses_a_command_that_it_cannot_count(cli, line, words):
    done = cli("bench", *line.split())
    assert (done.code, words in done.err) == (2, True), done.err
