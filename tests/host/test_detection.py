import shutil

import pytest

from rocmbuild.host import cpu_flags, default_targets, detect_gpus
from tests.host.machines import GIB, Card, machine, raphael, rx580, rx5700, write

NODES = "sys/class/kfd/kfd/topology/nodes"


def test_a_card_is_described_once_and_its_audio_function_never(tmp_path):
    (gpu,) = detect_gpus(machine(tmp_path, rx580()))
    assert (gpu.gfx, gpu.name, gpu.pci_id) == ("gfx803", "RX 580 or similar", "1002:67df")
    assert (gpu.pci_address, gpu.render_node) == ("0000:03:00.0", "/dev/dri/renderD128")
    assert (gpu.memory_used, gpu.memory_total, gpu.usable) == (GIB // 4, 8 * GIB, True)


@pytest.mark.parametrize(
    ("version", "gfx"),
    [(90010, "gfx90a"), (90012, "gfx90c"), (110501, "gfx1151"), (0, "gfx803"), (None, "gfx803")],
)
def test_the_kernels_target_wins_and_the_pci_id_stands_in(tmp_path, version, gfx):
    assert detect_gpus(machine(tmp_path, rx580(version=version)))[0].gfx == gfx


def test_skipped_cards_come_after_the_usable_ones(tmp_path):
    gpus = detect_gpus(machine(tmp_path, rx580(in_kfd=False), rx580(), Card(0x1234, None)))
    assert [(gpu.index, gpu.gfx, gpu.pci_address[5:7], gpu.usable) for gpu in gpus] == [
        (0, "gfx803", "04", True),
        (1, None, "05", True),
        (2, "gfx803", "03", False),
    ]


def test_more_than_ten_nodes_keep_their_order(tmp_path):
    gpus = detect_gpus(machine(tmp_path, *[rx580()] * 11))
    assert [gpu.render_node[-3:] for gpu in gpus] == [str(128 + n) for n in range(11)]


def test_a_copy_without_links_shows_the_same_cards(tmp_path):
    original = machine(tmp_path / "original", rx580(), rx580(in_kfd=False))
    copy = shutil.copytree(original, tmp_path / "copy", ignore=shutil.ignore_patterns("driver"))
    assert [gpu.usable for gpu in detect_gpus(copy)] == [True, False]


def test_libdrm_tells_cards_of_one_id_apart(tmp_path):
    ids = "67DF,\tE7,\tAMD Radeon RX 580 Series\n67DF,\tEF,\tAMD Radeon RX 570 Series"
    write(tmp_path / "usr/share/libdrm/amdgpu.ids", ids)
    assert detect_gpus(machine(tmp_path, rx580()))[0].name == "AMD Radeon RX 570 Series"


def test_damaged_files_count_as_missing(tmp_path):
    machine(tmp_path, rx580())
    write(tmp_path / NODES / "1/properties", b"\xff\xfe\0simd_count many")
    write(tmp_path / "sys/class/drm/card0/device/mem_info_vram_used", "lots")
    (gpu,) = detect_gpus(tmp_path)
    assert (gpu.gfx, gpu.usable, gpu.memory_used) == ("gfx803", False, None)


@pytest.mark.parametrize(
    ("cards", "targets"),
    [
        ((), ()),
        ((raphael(),), ("gfx1036",)),
        ((raphael(), rx580(), rx580(), rx5700()), ("gfx803", "gfx1010")),
        ((raphael(), rx580(in_kfd=False)), ("gfx803",)),
        ((rx580(in_kfd=False), rx5700()), ("gfx1010",)),
    ],
)
def test_default_targets(tmp_path, monkeypatch, cards, targets):
    monkeypatch.setenv("ROCMBUILD_SYSROOT", str(machine(tmp_path, *cards)))
    assert default_targets() == targets


def test_cpu_flags(tmp_path):
    assert cpu_flags(tmp_path) == frozenset()
    assert cpu_flags(machine(tmp_path, flags="sse2")) == {"fpu", "sse2"}
