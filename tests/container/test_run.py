import csv
import os
import re
import shlex
import shutil
import socket

import click
import pytest
from click.testing import CliRunner

from rocmbuild import _engine
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._image import choose_image
from rocmbuild.cli._run import command
from rocmbuild.container import DeviceRequest, _options, select_devices
from rocmbuild.container._ports import published_port
from rocmbuild.container._selection import select_gpus
from rocmbuild.errors import InputError, MachineError
from tests.conftest import ROOT
from tests.host.machines import raphael, rx580, rx5700, rx6700, rx6800


@pytest.fixture
def printed(monkeypatch):
    monkeypatch.setattr(_options, "_engine_info", lambda: None)

    def run(*arguments):
        chosen = ["--print", "--framework", "cupy", "--gfx", "gfx1030"]
        result = CliRunner().invoke(
            command, [*chosen, *arguments], standalone_mode=False, catch_exceptions=False
        )
        return shlex.split(result.stdout)

    return run


@pytest.mark.parametrize(
    ("cards", "targets", "asked", "exposed", "override"),
    [
        ([raphael(), rx580()], ["gfx803"], [], [1], None),
        ([raphael(), rx6700()], ["gfx1030"], [], [1], "10.3.0"),
        ([raphael(), rx6800()], ["gfx1030"], [], [1], None),
        ([raphael(), rx6800()], ["gfx1030"], [0, 1], [0, 1], "10.3.0"),
        ([raphael(), rx580()], ["gfx1030"], [], [0], "10.3.0"),
        ([rx6700()], ["gfx1030", "gfx1031"], [], [0], None),
        ([rx580(), rx580(), rx580()], ["gfx803"], [0, 2, 0], [0, 2], None),
        ([rx580(), rx5700()], ["gfx803", "gfx1010:xnack-"], [], [0, 1], None),
        ([rx580(), rx6700()], ["gfx803", "gfx1030"], [], [0], None),
        ([raphael(), rx580(), rx6700()], [], [], [1, 2], None),
    ],
)
def test_which_cards_are_exposed(host, cards, targets, asked, exposed, override):
    host(*cards)
    selection = select_gpus(targets, asked)
    assert ([gpu.index for gpu in selection.gpus], selection.override) == (exposed, override)


@pytest.mark.parametrize(
    ("cards", "asked", "error", "message"),
    [
        ([], [], MachineError, "no AMD GPU"),
        ([rx5700()], [], MachineError, "serves none of: GPU 0"),
        ([rx580(in_kfd=False)], [], MachineError, "usable"),
        ([rx580()], [1], InputError, "no GPU 1"),
        ([rx580(), rx5700()], [1], InputError, "does not serve GPU 1"),
        ([rx580(), rx6700()], [0, 1], InputError, "cannot share"),
    ],
)
def test_refusals(host, cards, asked, error, message):
    host(*cards)
    with pytest.raises(error, match=message):
        select_gpus(["gfx803", "gfx1030"], asked)


def test_cards_are_tested_one_at_a_time(host):
    host(raphael(), rx580(), rx6800())
    devices = select_devices(DeviceRequest(all_gpus=True), ["gfx1030"], print)
    cards = [(device.card.gpus[0].index, device.card.override) for device in devices]
    assert cards == [(2, None), (0, "10.3.0")]
    assert select_devices(DeviceRequest(), ["gfx1030"], print) == devices[:1]


def test_the_printed_line(host, printed, tmp_path, monkeypatch):
    root = host(rx580(), rx6700())
    folder = tmp_path / 'a "b", c:$(d)'
    folder.mkdir()
    monkeypatch.chdir(folder)
    words = printed("-p", "80:80", "-e", "A=b c", "-v", "..:/up:ro", "--", "ls", "--json", "a b")
    assert [word for word in words if word.startswith("--device")] == [
        f"--device={root}/dev/kfd:/dev/kfd",
        f"--device={root}/dev/dri/renderD129:/dev/dri/renderD129",
    ]
    assert {
        f"--group-add={os.getgid()}",
        "--env=HSA_OVERRIDE_GFX_VERSION=10.3.0",
        "--publish=127.0.0.1:80:80",
        "--env=A=b c",
        f"--volume={tmp_path}:/up:ro",
    } < set(words)
    mounts = csv.reader(word[8:] for word in words if word.startswith("--mount="))
    assert next(mounts) == ["type=bind", f"source={folder}", "target=/workspace"]
    assert words[-4].startswith("rocmbuild/cupy:")
    assert words[-3:] == ["ls", "--json", "a b"]
    assert not any("privileged" in word or "cap-add" in word for word in words)


@pytest.mark.parametrize(
    ("typed", "published"),
    [
        ("8080:80", "127.0.0.1:8080:80"),
        ("80", "127.0.0.1::80"),
        (":80", "127.0.0.1::80"),
        ("::80", "127.0.0.1::80"),
        (":8080:80", "127.0.0.1:8080:80"),
        ("[]:8080:80", "127.0.0.1:8080:80"),
        ("53/udp", "127.0.0.1::53/udp"),
        ("8000-8010", "127.0.0.1::8000-8010"),
        ("9000-9010:8000-8010/sctp", "127.0.0.1:9000-9010:8000-8010/sctp"),
        ("published=8080,target=80,protocol=udp", "127.0.0.1:8080:80/udp"),
        ("target=80", "127.0.0.1::80/tcp"),
        ("0.0.0.0:8080:80", "0.0.0.0:8080:80"),
        ("192.0.2.1::80", "192.0.2.1::80"),
        ("[::]:8080:80", "[::]:8080:80"),
        ("[::1]::80/udp", "[::1]::80/udp"),
        ("::1:8080:80", "[::1]:8080:80"),
    ],
)
def test_a_port_without_an_address_is_published_on_loopback(typed, published):
    assert published_port(typed, None) == published


def test_no_shown_command_publishes_a_port_without_an_address():
    patterns = (
        "README.md",
        "docs/*.md",
        "recipes/**/*.yaml",
        "examples/**/*.*",
        "rocmbuild/cli/*.py",
    )
    unbound = re.compile(r"""(?:\s-p|--publish|ports:\s+-|ports: \[)[ =]?["']?[\d-]+:[\d-]+""")
    files = [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()]
    assert [path.name for path in files if unbound.search(path.read_text(errors="replace"))] == []


def test_the_command_that_makes_a_missing_image_keeps_the_recipes(tmp_path):
    folder = shutil.copytree(ROOT / "patches/rocm35-ldexp", tmp_path / "my recipes/rocm35-ldexp")
    options = {
        "gfx": ["gfx900"],
        "framework": "cupy",
        "native": False,
        "recipes": [str(folder.parent)],
    }
    with click.Context(command):
        words = shlex.split(choose_image(None, options).build_command)
    assert words[:2] + words[-2:] == ["rocmbuild", "build", "--recipes", *options["recipes"]]


def test_a_volume_may_take_the_workspaces_place(host, printed, tmp_path):
    host(rx6800())
    assert not any("target=/workspace" in word for word in printed("-v", f"{tmp_path}:/workspace/"))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["image"], click.UsageError),
        (["image", "python"], click.UsageError),
        (["--gpu", "0,"], click.UsageError),
        (["--gpu", "0", "--no-gpu"], click.UsageError),
        (["--emulate", "--no-gpu"], click.UsageError),
        (["-v", "./missing:/data"], InputError),
        (["--races"], click.UsageError),
        (["--bounds"], click.UsageError),
        (["-p", "127.0.0.1:80"], InputError),
        (["-p", "80:80:"], InputError),
        (["-p", "target=80,mode=host"], InputError),
        (["-p", "80:80", "--network=host"], InputError),
    ],
)
def test_wrong_requests(host, printed, arguments, error):
    host(rx6800())
    with pytest.raises(error):
        printed(*arguments)


def test_a_runtime_without_the_override_serves_no_sibling(host):
    host(rx6700())
    old = next(name for name, recipe in load_catalog().rocm.items() if recipe.has_override is False)
    assert select_gpus(["gfx1030"], rocm="5.7-debian").override == "10.3.0"
    with pytest.raises(MachineError, match="serves none of"):
        select_gpus(["gfx1030"], rocm=old)


@pytest.fixture
def container_on(host, monkeypatch):
    """Return a function that makes a card's container, for an engine and a mode of the devices."""
    root = host(rx580())
    monkeypatch.setattr(_options, "real_user", lambda: _options.User(54321, 54321, "ada"))

    def make(mode, **facts):
        usual = {"version": "", "cpus": 1, "memory": 1, "root_dir": "", "architecture": ""}
        engine = _engine.EngineInfo(**usual | {"name": socket.gethostname()} | facts)
        monkeypatch.setattr(_options, "_engine_info", lambda: engine)
        for device in (root / "dev/kfd", *root.glob("dev/dri/renderD*")):
            device.chmod(mode)
        return _options.base_container("image", select_gpus(["gfx803"]))

    return make


@pytest.mark.parametrize("engine", [{}, {"is_podman": True, "oci_runtime": "runc"}])
def test_a_rootless_engine_needs_devices_that_are_open_to_the_user(container_on, engine):
    with pytest.raises(MachineError, match="Only a group may open") as error:
        container_on(0o660, rootless=True, **engine)
    assert "setfacl" in error.value.remedy
    container = container_on(0o666, rootless=True, **engine)
    assert (container.user, container.groups) == ("0:0", [])


def test_rootless_podman_keeps_the_users_groups_with_crun(container_on):
    container = container_on(0o660, rootless=True, is_podman=True, oci_runtime="crun")
    assert container.groups == ["keep-groups"]
    assert "--security-opt=label=disable" in _engine.command_line(container)


@pytest.mark.parametrize("engine", [{"is_desktop": True}, {"name": "elsewhere"}])
def test_an_engine_on_another_machine_gets_no_card(container_on, engine):
    with pytest.raises(MachineError) as error:
        container_on(0o666, **engine)
    assert "docker context use default" in error.value.remedy
    assert not _options.base_container("image", None).devices
