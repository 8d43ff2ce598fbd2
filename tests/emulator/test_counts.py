"""The counters agree with counts made by hand, and the bound with times worked out by hand."""

import msgspec
import pytest

from rocmbuild import emulator
from rocmbuild.errors import InputError, MachineError
from tests.emulator import runtime
from tests.emulator.stops import assert_stopped

needs_gpu = [pytest.mark.docker, pytest.mark.network]
RX_580 = emulator.reference_card("gfx803")


def run_named(gpu, text, groups=1, size=64, sample=0, wave32=False):
    """Runs the lines as the kernel `probe`, with v1 = 4 * the thread and a buffer in s[12:15]."""
    data, arguments = gpu.allocate(1 << 20), gpu.allocate(64)
    arguments.put("QII", 0, data.address, 1 << 20, 0x38020000)
    start = ["s_load_dwordx4 s[12:15], s[4:5], 0", "s_mov_b32 m0, -1", "v_lshlrev_b32 v1, 2, v0"]
    code = runtime.assembled([*start, *text.split("; "), "s_endpgm"])
    address = gpu.load(runtime.code_object("probe", runtime.kernel(code, wave32))).address
    gpu.library.rocmbuild_gpu_label(b'a "label"\\')
    gpu.library.rocmbuild_gpu_sample(sample)
    kernel = address + runtime.CODE_OBJECT_HEAD
    runtime.Queue(gpu).run(kernel, arguments.address, groups * size, size)
    print(*(n for n in range(groups) if data.get("I", 4 * n) == 1))


@pytest.fixture
def count(on_gpu, tmp_path):
    def run(*arguments, **settings):
        path = str(tmp_path / "counts.jsonl")
        done = on_gpu(run_named, *arguments, ROCMBUILD_EMULATE_COUNTS=path, **settings)
        assert done.returncode == 0, done.stderr
        (launch,) = emulator.read_counts(tmp_path)
        return launch, done.stdout.split()

    return run


class TestCounters:
    pytestmark = needs_gpu

    def test_instructions_are_counted_with_their_active_lanes(self, count):
        text = "s_mov_b64 exec, 15; v_mac_f32 v2, v1, v1; v_mac_f32 v3, v1, v1"
        launch, _ = count(text, 200, 128, ROCMBUILD_EMULATE_THREADS="3")
        assert (launch.kernel, launch.label) == ("probe", 'a "label"\\')
        assert (launch.opcodes["v_mac_f32"], launch.active_lanes["v_mac_f32"]) == (800, 3200)
        assert (launch.total.vector_instructions, launch.least.vector_instructions) == (1200, 6)
        assert (launch.vgprs, launch.scratch_size) == (32, runtime.SCRATCH_BYTES)
        assert emulator.bound([launch], RX_580).flops == 6400

    @pytest.mark.parametrize(
        ("stride", "access", "cycles", "conflicts"),
        [
            (4, "ds_read_b32 v4, v2", 2, 0),
            (0, "ds_read_b32 v4, v2", 2, 0),
            (8, "ds_read_b32 v4, v2", 4, 2),
            (128, "ds_write_b32 v2, v1", 64, 62),
            (132, "ds_read2_b32 v[2:3], v2 offset1:1", 4, 0),
            (32, "ds_read_b128 v[4:7], v2", 16, 8),
        ],
    )
    def test_the_lds_takes_as_long_as_its_busiest_bank(
        self, count, stride, access, cycles, conflicts
    ):
        launch, _ = count(f"v_mul_u32_u24 v2, {stride}, v0; {access}")
        assert (launch.total.lds_cycles, launch.lds_conflict_cycles) == (cycles, conflicts)

    def test_memory_counts_once_and_the_cache_each_time(self, count):
        text = (
            "v_mul_u32_u24 v2, 256, v0; buffer_load_dword v4, v2, s[12:15], 0 offen; "
            "buffer_store_dword v4, v1, s[12:15], s14 offen; "  # out of range
            "s_mov_b32 s16, 0x10000; buffer_store_dword v4, v1, s[12:15], s16 offen; "
            "buffer_load_dword v4, v1, s[12:15], s16 offen; buffer_store_dword v4, off, s[0:3], s9"
        )
        launch, _ = count(text, 100, ROCMBUILD_EMULATE_THREADS="2")
        assert (launch.fetched_bytes, launch.written_bytes) == (64 * 32, 256)
        assert (launch.least.cache_cycles, launch.scratch_bytes) == (64 + 4 + 4 + 4, 100 * 256)

    def test_a_sample_is_spread_and_scales_only_what_is_not_shared(self, count):
        text = (
            "s_mov_b32 s16, 0x10000; buffer_load_dword v4, v1, s[12:15], s16 offen; "
            "v_mov_b32 v5, 1; s_lshl_b32 s16, s8, 2; buffer_store_dword v5, off, s[12:15], s16"
        )
        launch, ran = count(text, 7 * 40, 64, 8)
        assert ([int(number) // 35 for number in ran], ran[0], ran[-1]) == ([*range(8)], "0", "279")
        # In a grid of 40 by 7, an even stride would pick the last column seven times.
        assert len({int(number) % 40 for number in ran}) >= 6
        assert (launch.fetched_bytes, launch.written_bytes) == (256, 4 * 280)
        assert emulator.bound([launch], RX_580).sampled

    def test_counts_that_cannot_be_written_stop_the_run(self, on_gpu, tmp_path):
        done = on_gpu(run_named, "s_nop 0", ROCMBUILD_EMULATE_COUNTS=str(tmp_path / "no" / "file"))
        assert_stopped(done, "inconclusive", "cannot write its counts", "No such file")


def launch_of(groups=36 * 10, each=None, lds_cycles=0, **fields):
    """Returns a launch of like work-groups with four waves, which run ``each`` between them."""
    each = each or {"v_mac_f32": 4000}
    vector = sum(runs for name, runs in each.items() if name.startswith("v_"))
    least = {"vector_instructions": vector, "lds_cycles": lds_cycles, "cache_cycles": 0}
    shape = {"workgroup_size": 256, "wave_size": 64, "units_per_workgroup": 1}
    shape |= {"vgprs": 24, "sgprs": 16, "lds_size": 0, "scratch_size": 0}
    shape |= {"lds_conflict_cycles": 0, "scratch_bytes": 0, "fetched_bytes": 0, "written_bytes": 0}
    shape |= {"kernel": "probe", "label": "", "workgroups": groups, "workgroups_run": groups}
    shape |= fields
    counts = {
        "least": least,
        "total": {name: value * groups for name, value in least.items()},
        "opcodes": {name: runs * groups for name, runs in each.items()},
        "active_lanes": {name: runs * groups * shape["wave_size"] for name, runs in each.items()},
    }
    return msgspec.convert(counts | shape, emulator.Launch)


@pytest.mark.parametrize(
    ("card", "launch", "share", "limit"),
    [
        ("RX 580", launch_of(), 1, "vector ALU"),
        ("RX 580", launch_of(each={"v_fma_f32": 4000}), 1 / 4, "vector ALU"),
        ("RX Vega 64", launch_of(128, {"v_fma_f32": 4000}), 1, "vector ALU"),
        ("RX 580", launch_of(37), 37 / 72, "vector ALU"),
        ("RX 580", launch_of(lds_cycles=8000), 1 / 2, "LDS"),
        ("RX 580", launch_of(each={"v_mac_f32": 100, "s_add_u32": 500}), 1 / 5, "scalar ALU"),
        ("RX 580", launch_of(each={"v_mac_f32": 100, "s_waitcnt": 500}), 1, "vector ALU"),
        ("RX 580", launch_of(workgroup_size=64, lds_size=65536), 1 / 4, "too few waves"),
        ("gfx1010", launch_of(20, wave_size=32, units_per_workgroup=2), 1, "vector ALU"),
        ("gfx1010", launch_of(20, wave_size=32), 1 / 2, "vector ALU"),
    ],
)
def test_the_slowest_part_sets_the_bound(card, launch, share, limit):
    bound = emulator.bound([launch], emulator.reference_card(card))
    assert (bound.share, bound.limited_by) == (pytest.approx(share), limit)


def test_what_the_cache_can_hold_costs_no_memory_time():
    cached = 2 << 20
    launch = launch_of(fetched_bytes=256_000_000 + cached, written_bytes=cached)
    bound = emulator.bound([launch], RX_580)
    assert (bound.least_seconds, bound.limited_by) == (pytest.approx(1e-3), "memory")


@pytest.mark.parametrize(
    ("fields", "waves"),
    [
        ({}, 10),
        ({"vgprs": 128}, 2),
        ({"sgprs": 112}, 7),
        ({"lds_size": 20000}, 3),
        ({"groups": 9}, 0.25),
    ],
)
def test_registers_the_lds_and_the_grid_limit_the_waves(fields, waves):
    assert emulator.bound([launch_of(**fields)], RX_580).waves_per_simd == waves


def test_launches_add_up_by_kernel_with_the_longest_first():
    launches = [launch_of(kernel="short"), launch_of(kernel="long"), launch_of(kernel="long")]
    bounds, total = emulator.bounds_by_kernel(launches, RX_580)
    assert total == emulator.bound(launches, RX_580)
    assert [(name, bound.launches) for name, bound in bounds.items()] == [("long", 2), ("short", 1)]
    assert bounds["long"].least_seconds == pytest.approx(2 * 40000 / 1340e6)


def test_every_emulated_target_has_a_card_and_others_are_refused():
    for target in emulator.TARGETS:
        assert emulator.bound([launch_of()], emulator.reference_card(target)).share <= 1
    with pytest.raises(InputError, match="no figures for gfx1100"):
        emulator.reference_card("gfx1100")


def test_a_line_that_was_cut_short_is_an_error(tmp_path):
    (tmp_path / "counts.jsonl").write_bytes(msgspec.json.encode(launch_of()) + b'\n{"kernel":')
    with pytest.raises(MachineError, match="Line 2"):
        list(emulator.read_counts(tmp_path))
