import json
import os

import pytest
from click.testing import CliRunner

from rocmbuild import _engine
from rocmbuild.cli._doctor import command
from rocmbuild.errors import MachineError
from rocmbuild.host import require_device_access, run_doctor
from tests.host.machines import GIB, Card, machine, raphael, rx580, rx5700, rx6700, write


def problems(root):
    return [problem.id for problem in run_doctor(root).problems]


def doctor(*arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), standalone_mode=False)
    assert result.exception is None
    return result.return_value, result.stdout


def test_a_healthy_machine_ends_with_the_build(tmp_path):
    code, out = doctor("--sysroot", machine(tmp_path, raphael(in_kfd=False), rx580()))
    assert code == 0
    assert "RX 580 or similar" in out
    assert "268.4 MB of 8.6 GB" in out
    assert "What this card can do:" in out
    assert out.splitlines()[-1].startswith("Next: rocmbuild build ")


def test_json_and_exit_code(tmp_path):
    code, out = doctor("--json", "--sysroot", machine(tmp_path, rx580(in_kfd=False)))
    report = json.loads(out)
    assert (code, report["schema"], report["gpus"][0]["gfx"]) == (1, 1, "gfx803")
    assert report["problems"][0]["id"] == "pcie-atomics"
    assert "No rebuild can help" in report["problems"][0]["remedy"]


@pytest.mark.parametrize(
    ("cards", "settings", "expected"),
    [
        ([], {"kfd": False}, ["no-gpu", "kfd-missing"]),
        ([rx580(driver=None)], {"kfd": False}, ["kfd-missing"]),
        ([rx580(in_kfd=False, root_port_atomics=False)], {}, ["pcie-atomics"]),
        ([rx580(in_kfd=False, root_port_atomics=True)], {}, ["gpu-skipped"]),
        ([rx5700(in_kfd=False)], {}, ["pcie-atomics"]),
        ([rx5700(root_port_atomics=False)], {}, []),
        ([Card(0x687F, None, in_kfd=False)], {}, ["gpu-skipped"]),
        ([rx580(in_kfd=False)], {"kernel": "4.15.0-20"}, ["old-kernel"]),
        ([rx580(in_kfd=False, driver="vfio-pci")], {}, ["other-driver"]),
        ([Card(0x1234, None)], {}, ["unknown-gpu"]),
        ([Card(0x1234, 130909)], {}, ["unsupported-gpu"]),
        ([rx580(used=8 * GIB)], {}, ["gpu-memory-taken"]),
        ([rx580()], {"flags": "sse2 avx_vnni"}, ["cpu-lacks-avx"]),
        ([rx580()], {"gib": 2}, ["low-memory"]),
        ([rx580()], {"gib": 8}, []),
        ([rx580()], {"kernel": "6.11.11"}, []),
        ([rx580()], {"kernel": "6.12-rc1"}, ["bad-kernel"]),
        ([rx580()], {"kernel": "6.12.9-arch1-1"}, ["bad-kernel"]),
        ([rx580()], {"kernel": "6.12.38+deb13-amd64"}, []),
        ([rx580()], {"kernel": "6.13.4"}, ["bad-kernel"]),
        ([rx580()], {"kernel": "6.15.7"}, ["bad-kernel"]),
        ([rx580()], {"kernel": "6.15.8"}, []),
        ([rx580()], {"kernel": "6.1.0"}, []),
        ([rx5700()], {"kernel": "6.13.4"}, []),
    ],
)
def test_problems(tmp_path, cards, settings, expected):
    assert problems(machine(tmp_path, *cards, **settings)) == expected


@pytest.mark.parametrize(
    ("cards", "value", "harmful"),
    [
        ([rx580()], "10.3.0", True),
        ([rx580()], "8.0.3", False),
        ([rx580()], "", False),
        ([rx5700()], "10.3.0", True),
        ([rx6700(), raphael()], "10.3.0", False),
        ([rx6700(), rx580()], "10.3.0", True),
        ([rx6700()], "gfx1030", True),
    ],
)
def test_overrides(tmp_path, monkeypatch, cards, value, harmful):
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", value)
    found = run_doctor(machine(tmp_path, *cards))
    assert [problem.id for problem in found.problems] == ["wrong-gfx-override"] * harmful
    assert found.next.startswith("unset") == harmful


@pytest.mark.parametrize(("mode", "advice"), [(0o660, "Join "), (0o600, "udev")])
def test_a_device_that_may_not_be_opened(tmp_path, monkeypatch, mode, advice):
    kfd = machine(tmp_path, rx580()) / "dev/kfd"
    kfd.chmod(mode)
    os.chown(kfd, -1, os.getgid() or 44)
    # Root and the file's owner are never refused.
    monkeypatch.setattr(os, "access", lambda path, _: path != kfd)
    (problem,) = run_doctor(tmp_path).problems
    assert problem.id == "kfd-permission"
    assert advice in problem.remedy


def test_a_card_kept_out_of_a_container_is_not_blamed_on_its_slot(tmp_path):
    write(machine(tmp_path, rx580(), rx580()) / "sys/class/kfd/kfd/topology/nodes/2/properties", "")
    found = run_doctor(tmp_path)
    assert (found.problems, [note.id for note in found.notes]) == ((), ["gpu-hidden"])


def test_an_unusable_card_does_not_block_a_working_one(tmp_path):
    found = run_doctor(machine(tmp_path, rx580(in_kfd=False), rx5700()))
    assert [problem.severity for problem in found.problems] == ["warning"]
    assert "--gfx gfx1010 " in found.next


def test_wsl(tmp_path):
    write(machine(tmp_path, kfd=False) / "dev/dxg", "")
    assert problems(tmp_path) == ["wsl"]


def test_docker_is_checked(tmp_path, monkeypatch):
    machine(tmp_path, rx580())

    def no_buildx():
        raise MachineError("no-buildx", "", "")

    monkeypatch.setattr(_engine, "require_buildkit", no_buildx)
    assert (problems(tmp_path), run_doctor(tmp_path).next) == (["no-buildx"], "rocmbuild setup")

    def no_engine():
        raise MachineError("no-engine", "", "")

    monkeypatch.setattr(_engine, "info", no_engine)
    assert problems(tmp_path) == ["no-engine"]


@pytest.mark.parametrize(
    ("changes", "in_container", "refused"),
    [
        ({"is_desktop": True}, False, True),
        ({"is_desktop": True}, True, True),
        ({"name": "build-server"}, False, True),
        ({"name": "the-host"}, True, False),
    ],
)
def test_an_engine_elsewhere_has_no_card(tmp_path, engine, changes, in_container, refused):
    engine(**changes)
    if in_container:
        write(tmp_path / ".dockerenv", "")
    report = run_doctor(machine(tmp_path, rx580()))
    assert (report.next == "docker context use default") == refused
    assert [problem.id for problem in report.problems] == (["remote-engine"] if refused else [])


def test_containers_are_refused_by_the_same_check(tmp_path, engine):
    devices = [machine(tmp_path, rx580()) / "dev/kfd"]
    engine(rootless=True, is_podman=True, oci_runtime="crun")
    require_device_access(_engine.info(), devices, 54321, 54321)
    for changes, id in (({"is_desktop": True}, "remote-engine"), ({"rootless": True}, "no-gpu")):
        engine(**changes)
        with pytest.raises(MachineError) as refusal:
            require_device_access(_engine.info(), devices, 54321, 54321)
        assert refusal.value.id == id


@pytest.mark.parametrize("kind", [{}, {"is_podman": True, "oci_runtime": "runc"}])
def test_a_rootless_engine_needs_more_than_a_group(tmp_path, monkeypatch, engine, kind):
    machine(tmp_path, rx580())
    engine(rootless=True, **kind)
    assert problems(tmp_path) == []
    monkeypatch.setattr(os, "getuid", lambda: 54321)
    monkeypatch.setattr(os, "getgid", lambda: 54321)
    assert problems(tmp_path) == ["rootless-permission"]
    assert run_doctor(tmp_path).next.startswith("sudo setfacl")
    for name in ("kfd", "dri/renderD128"):
        (tmp_path / "dev" / name).chmod(0o666)
    assert problems(tmp_path) == []


def test_a_card_without_its_render_node_is_not_counted(tmp_path):
    (machine(tmp_path, rx580(), rx5700()) / "dev/dri/renderD128").unlink()
    found = run_doctor(tmp_path)
    assert [(gpu.index, gpu.gfx, gpu.usable) for gpu in found.gpus] == [
        (0, "gfx1010", True),
        (1, "gfx803", False),
    ]
    assert (found.problems, [note.id for note in found.notes]) == ((), ["gpu-hidden"])


def test_tonga_needs_atomics_too(tmp_path):
    assert problems(machine(tmp_path, Card(0x6939, 80002, in_kfd=False))) == ["pcie-atomics"]
