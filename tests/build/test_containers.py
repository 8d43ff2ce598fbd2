"""What holds for every container that rocmbuild starts."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from rocmbuild import _engine
from rocmbuild._engine import _client
from tests.build.conftest import wait_until

SLEEPER = """
import sys
from rocmbuild import _engine
container = _engine.Container(image=sys.argv[1], name=sys.argv[2], command=["sleep", "600"])
_engine.start_container(container).wait()
"""


@pytest.mark.docker
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGHUP], ids=lambda how: how.name)
def test_a_container_does_not_outlive_its_process(base_image, how):
    name = f"rocmbuild-test-{os.urandom(4).hex()}"
    command = [sys.executable, "-c", SLEEPER, base_image, name]
    with subprocess.Popen(command, start_new_session=True) as process:
        wait_until(lambda: _client.call("ps", "--quiet", f"--filter=name={name}"))
        os.killpg(process.pid, how)
    wait_until(lambda: not _client.call("ps", "--all", "--quiet", f"--filter=name={name}"))


def test_selinux_labels_are_off_only_where_the_host_is_used():
    def is_unconfined(**fields):
        line = _engine.command_line(_engine.Container(image="a", **fields))
        return "--security-opt=label=disable" in line

    assert is_unconfined(mounts=[_engine.Mount(Path("/a"), "/a")])
    assert is_unconfined(volumes=["/a:/a"])
    assert is_unconfined(devices=["/dev/kfd"])
    assert not is_unconfined()


@pytest.mark.docker
def test_with_the_containerd_store_the_disk_is_measured_from_a_container(base_image):
    engine = _engine.info()
    # A data-root that holds no layers, on a file system that has no free space.
    moved = replace(engine, root_dir="/proc", uses_containerd_store=True)
    expected = _engine.free_disk(engine, base_image)
    assert _engine.free_disk(moved, base_image) == pytest.approx(expected, abs=2e9)
    assert moved.layers_dir == "/var/lib/containerd"
