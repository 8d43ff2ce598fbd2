import json
import os
import subprocess

import pytest

from rocmbuild.host._doctor import run_doctor
from rocmbuild.host._rules import host_rules
from tests.host.machines import machine, rx580, write
from tests.host.test_doctor import doctor


def without_driver(root, os_release="ID=debian", driver=None):
    machine(root, rx580(driver=driver), kfd=False)
    write(root / "etc/os-release", os_release)
    return root


def missing(root):
    return next(problem for problem in run_doctor(root).problems if problem.id == "kfd-missing")


def edit(commands, root):
    """Run the commands that edit a file, on the made-up machine's files."""
    for command in commands:
        if command.startswith("sudo sed"):
            command = command.removeprefix("sudo ").replace("/etc/", "etc/")
            subprocess.run(["sh", "-c", command], cwd=root, check=True)


@pytest.mark.parametrize(
    ("os_release", "install"),
    [
        ("ID=debian", "sudo apt install firmware-amd-graphics"),
        ("ID=ubuntu\nID_LIKE=debian", "sudo apt install linux-firmware"),
        ('ID=linuxmint\nID_LIKE="ubuntu debian"', "sudo apt install linux-firmware"),
        ("ID=fedora", "sudo dnf install amd-gpu-firmware kernel-modules"),
        (
            'ID="rocky"\nID_LIKE="rhel centos fedora"',
            "sudo dnf install linux-firmware kernel-modules",
        ),
        ("ID=manjaro\nID_LIKE=arch", "sudo pacman -Syu --needed linux-firmware-amdgpu"),
        (
            'ID="opensuse-leap"\nID_LIKE="suse opensuse"',
            "sudo zypper install kernel-firmware-amdgpu",
        ),
    ],
)
def test_the_commands_are_the_distributions(tmp_path, os_release, install):
    code, out = doctor("--sysroot", without_driver(tmp_path, os_release))
    assert code == 1
    assert f"\n    {install}\n" in out
    assert "nomodeset" not in "".join(missing(tmp_path).commands)
    (problem,) = json.loads(doctor("--json", "--sysroot", tmp_path)[1])["problems"]
    assert (problem["command"], problem["commands"][-1]) == ("sudo modprobe amdgpu", "sudo reboot")


@pytest.mark.parametrize("os_release", ["ID=nixos", "", b"ID=\xff\n", 'ID="unclosed'])
def test_an_unknown_distribution_gets_no_commands(tmp_path, os_release):
    assert missing(without_driver(tmp_path, os_release)).commands == ()


def test_no_package_is_offered_for_a_card_that_a_driver_holds(tmp_path):
    assert missing(without_driver(tmp_path, driver="vfio-pci")).commands == ()


def test_a_blacklist_is_named_and_only_its_line_goes(tmp_path):
    file = without_driver(tmp_path) / "etc/modprobe.d/amd's $(gpu).conf"
    write(file, "blacklist radeon\n blacklist  amdgpu\nblacklist amdgpu_other")
    write(tmp_path / "etc/modprobe.d/off.conf", "# blacklist amdgpu")
    problem = missing(tmp_path)
    assert problem.message.endswith("part. /etc/modprobe.d/amd's $(gpu).conf blacklists it.")
    edit(problem.commands, tmp_path)
    assert file.read_text() == "blacklist radeon\nblacklist amdgpu_other\n"


def test_nomodeset_is_taken_out_of_grub(tmp_path):
    write(without_driver(tmp_path) / "proc/cmdline", "root=/dev/sda1 quiet nomodeset")
    grub = tmp_path / "etc/default/grub"
    write(grub, '# Try nomodeset\nGRUB_CMDLINE_LINUX_DEFAULT="quiet nomodeset splash"')
    problem = missing(tmp_path)
    assert problem.command is None
    edit(problem.commands, tmp_path)
    assert grub.read_text() == '# Try nomodeset\nGRUB_CMDLINE_LINUX_DEFAULT="quiet splash"\n'


def test_a_device_without_a_group_is_given_one(tmp_path, monkeypatch):
    kfd = machine(tmp_path, rx580()) / "dev/kfd"
    kfd.chmod(0o600)
    monkeypatch.setattr(os, "access", lambda path, _: path != kfd)
    (problem,) = run_doctor(tmp_path).problems
    assert 'GROUP="render"' in problem.commands[1]
    assert problem.commands[-1] == "sudo usermod -aG render $USER"


@pytest.mark.parametrize("name", host_rules().distributions)
def test_the_commands_are_valid_shell(tmp_path, name):
    write(without_driver(tmp_path, f"ID={name}") / "proc/cmdline", "nomodeset")
    commands = missing(tmp_path).commands
    assert len(commands) >= 3
    subprocess.run(["sh", "-n"], input="\n".join(commands), text=True, check=True)
