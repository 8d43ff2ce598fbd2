"""What the software GPU does not know is inconclusive, and what no card allows has failed."""

import struct

import pytest

from tests.emulator import runtime
from tests.emulator.runtime import Queue
from tests.emulator.stops import assert_stopped

pytestmark = [pytest.mark.docker, pytest.mark.network]


def run_lines(gpu, lines, workgroup=64):
    runtime.run_code(gpu, [*lines, "s_endpgm"], workgroup=workgroup)


@pytest.mark.parametrize(
    ("target", "line", "named"),
    [
        ("gfx803", "v_interp_p1_f32 v0, v1, attr0.x", "0xd4000001"),
        ("gfx803", "ds_add_u32 v0, v1 gds", "ds_add_u32"),
        ("gfx900", "v_cubeid_f32 v0, v1, v2, v3", "v_cubeid_f32"),
        ("gfx906", "image_sample v[0:3], v[4:7], s[8:15], s[0:3] dmask:0xf", "image_sample"),
        ("gfx1010", "tbuffer_load_format_x v0, off, s[0:3], 0 format:22", "tbuffer_load_format_x"),
        ("gfx1030", ".word 0xffffffff", "ffffffff"),
        ("gfx1030", "s_code_end", "s_code_end"),
    ],
)
def test_an_unknown_instruction_is_named(on_gpu, target, line, named):
    assert_stopped(on_gpu(run_lines, [line], target=target), "inconclusive", named)


def test_an_unknown_instruction_that_is_not_reached_does_no_harm(on_gpu):
    done = on_gpu(run_lines, ["s_branch 1", ".word 0xffffffff"])
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("number", "kind", "named"),
    [(0x24, "K", "EXPORT_DMABUF"), (0x7E, "K", "0x7e of /dev/kfd"), (0x45, "d", "render node")],
)
def test_an_unknown_ioctl_is_named(on_gpu, number, kind, named):
    def ask(gpu, number, kind):
        gpu.ioctl(number, "QQ", 0, 0, kind=kind)

    assert_stopped(on_gpu(ask, number, kind), "inconclusive", named)


@pytest.mark.parametrize(
    ("header", "named"),
    [
        (4, "AQL packet of type 4"),
        (9 << 16, "vendor packet of format 9"),
        (0xC0033700, "PM4 packet 0x37"),
    ],
)
def test_an_unknown_packet_is_named(on_gpu, header, named):
    def submit(gpu, header):
        queue = Queue(gpu)
        queue.submit(struct.pack("<I", header))
        gpu.wait(queue.done)

    assert_stopped(on_gpu(submit, header), "inconclusive", named)


@pytest.mark.parametrize(
    "lines",
    [
        ["v_mov_b32 v2, 0x1230", "v_mov_b32 v3, 0", "flat_load_dword v0, v[2:3]"],
        ["v_mov_b32 v2, 0x1230", "v_mov_b32 v3, 0", "flat_store_dword v[2:3], v0"],
        ["v_mov_b32 v2, 0x1230", "v_mov_b32 v3, 0", "flat_atomic_add v[2:3], v0"],
        ["s_mov_b64 s[0:1], 0x1230", "s_load_dword s0, s[0:1], 0"],
        ["s_mov_b64 s[0:1], 0x1230", "s_setpc_b64 s[0:1]"],
    ],
    ids=lambda lines: lines[-1].split()[0],
)
def test_a_wild_access_fails(on_gpu, lines):
    assert_stopped(on_gpu(run_lines, lines), "failed", "0x1230")


@pytest.mark.parametrize("fault", ["past the end", "read-only", "unmapped", "freed"])
def test_memory_that_the_kernel_may_not_write_fails(on_gpu, fault):
    def write(gpu, fault):
        buffer = gpu.allocate(4096, 0 if fault == "read-only" else runtime.WRITABLE)
        if fault in ("unmapped", "freed"):
            gpu.ioctl(runtime.UNMAP, "QQII", buffer.handle, 0, 1, 0)
        if fault == "freed":
            gpu.ioctl(runtime.FREE, "Q", buffer.handle)
        high, low = divmod(buffer.address + (4092 if fault == "past the end" else 0), 1 << 32)
        moves = [f"v_mov_b32 v2, {low}", f"v_mov_b32 v3, {high}"]
        runtime.run_code(gpu, [*moves, "flat_store_dwordx2 v[2:3], v[0:1]", "s_endpgm"])

    assert_stopped(on_gpu(write, fault), "failed", "0x120000")


def test_an_endless_loop_fails(on_gpu):
    done = on_gpu(run_lines, ["s_branch -1"], ROCMBUILD_EMULATE_STEPS="10000")
    assert_stopped(done, "failed", "ROCMBUILD_EMULATE_STEPS")


def test_a_trap_fails(on_gpu):
    assert_stopped(on_gpu(run_lines, ["s_trap 2"]), "failed", "trap")


def test_too_large_a_work_group_fails(on_gpu):
    assert_stopped(on_gpu(run_lines, [], 2048), "failed", "2048 work-items")


@pytest.mark.parametrize(
    "setting", ["", "_LANES", "_THREADS", "_STEPS", "_RACES", "_SEED", "_COMPUTE_UNITS"]
)
def test_a_bad_setting_is_named(on_gpu, setting):
    def loop(gpu):
        runtime.run_code(gpu, ["s_branch -1"], items=256)

    done = on_gpu(loop, **{f"ROCMBUILD_EMULATE{setting}": "many"})
    assert_stopped(done, "inconclusive", f"ROCMBUILD_EMULATE{setting} is 'many'")


def test_the_stop_reaches_the_report(on_gpu, tmp_path):
    report = tmp_path / "report"
    done = on_gpu(run_lines, ["s_trap 2"], ROCMBUILD_EMULATE_REPORT=str(report))
    assert report.read_text() == done.stderr.splitlines(keepends=True)[-1]
