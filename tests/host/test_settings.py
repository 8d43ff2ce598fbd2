"""Cards that are too old, and settings under which a card hangs."""

import pytest

from rocmbuild.catalog import shipped_gpus, unserved_card
from rocmbuild.errors import InputError
from rocmbuild.host import run_doctor
from rocmbuild.plan import Request, resolve
from tests.host.machines import GIB, Card, machine, raphael, root_port_config, rx580, rx6800, write
from tests.host.test_doctor import doctor, problems

CARD = "sys/bus/pci/devices/0000:03:00.0"


@pytest.mark.parametrize(
    ("card", "kfd", "generation"),
    [
        (Card(0x6811, None, in_kfd=False), True, "(R7 370 or similar) is a GCN 1"),
        (Card(0x6798, None, in_kfd=False, driver="radeon"), False, "GCN 1"),
        (Card(0x665C, None, in_kfd=False), True, "GCN 2"),
        (Card(0x9874, 80001), True, "GCN 3"),
        (Card(0x68B8, None, in_kfd=False, driver="radeon"), False, "TeraScale"),
    ],
)
def test_an_old_card_is_told_so_and_nothing_else(tmp_path, card, kfd, generation):
    report = run_doctor(machine(tmp_path, card, kfd=kfd))
    (problem,) = report.problems
    assert (problem.id, problem.severity, report.goals) == ("card-too-old", "fatal", ())
    assert generation in problem.message
    out = doctor("--sysroot", tmp_path)[1]
    assert "target unknown" not in out
    assert "rocmbuild doctor" not in out


def test_an_old_card_does_not_block_a_newer_one(tmp_path):
    report = run_doctor(machine(tmp_path, Card(0x6811, None, in_kfd=False), rx580()))
    assert [problem.severity for problem in report.problems] == ["warning"]
    assert "--gfx gfx803" in report.next


def test_old_ids_cover_no_served_card_and_are_known_to_gfx():
    table = shipped_gpus()
    served = (number for number in range(1 << 16) if unserved_card(number))
    assert [hex(number) for number in served if table.by_pci_id(number)] == []
    with pytest.raises(InputError, match="GCN 1"):
        table.parse("[AMD/ATI] Device [1002:6811]")


@pytest.mark.parametrize(
    ("card", "files", "expected"),
    [
        (rx580(), {"proc/cmdline": "ro amdgpu.cwsr-enable=0"}, ["bad-parameter"]),
        (rx580(), {"sys/module/amdgpu/parameters/noretry": "1"}, ["bad-parameter"]),
        (rx580(), {"sys/module/amdgpu/parameters/noretry": "-1"}, []),
        (rx580(), {"proc/cmdline": "amdgpu.noretry=0 amdgpu.cwsr_enable=1"}, []),
        (rx6800(), {"proc/cmdline": "amdgpu.cwsr_enable=0 amdgpu.noretry=1"}, []),
        (rx580(), {f"{CARD}/pp_dpm_mclk": "0: 300Mhz *\n1: 2000Mhz"}, ["memory-overclocked"]),
        (rx580(), {f"{CARD}/pp_dpm_mclk": "0: 300Mhz\n1: 1750Mhz *"}, []),
        (rx580(), {f"{CARD}/pp_dpm_mclk": "1: 2000Mhz", f"{CARD}/revision": "0xe7"}, []),
        (
            rx580(),
            {f"{CARD}/pp_dpm_mclk": "1: 2150Mhz", f"{CARD}/revision": "0xe7"},
            ["memory-overclocked"],
        ),
        (rx580(), {f"{CARD}/link/l1_aspm": "1"}, ["pcie-aspm"]),
        (rx580(), {f"{CARD}/link/l1_aspm": "0"}, []),
        (rx6800(), {f"{CARD}/link/l1_aspm": "1"}, []),
        (rx580(), {f"{CARD}/config": root_port_config(True, link_control=0x42)}, ["pcie-aspm"]),
        (rx580(), {f"{CARD}/config": root_port_config(True, link_control=0x40)}, []),
    ],
)
def test_settings(tmp_path, card, files, expected):
    machine(tmp_path, card)
    for name, text in files.items():
        write(tmp_path / name, text)
    report = run_doctor(tmp_path)
    assert [problem.id for problem in (*report.problems, *report.notes)] == expected


@pytest.mark.parametrize(("kernel", "expected"), [("6.8.0", ["apu-memory-small"]), ("6.10.0", [])])
def test_an_apu_with_only_the_firmwares_memory(tmp_path, kernel, expected):
    write(machine(tmp_path, raphael(), kernel=kernel) / CARD / "mem_info_vram_total", GIB // 2)
    assert problems(tmp_path) == expected


@pytest.mark.parametrize(("rocm", "warned"), [("2.4", True), ("3.5", False)])
def test_a_plan_warns_where_the_runtime_lacks_the_2048sp(rocm, warned):
    plan = resolve(Request(gfx="RX 580 2048SP", rocm=rocm)).plan
    assert any("2048SP" in warning for warning in plan.warnings) == warned
