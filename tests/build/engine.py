"""A second Docker engine, which a test may fill, clear, stop or cut off."""

import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from rocmbuild._engine import _client
from tests.build.conftest import wait_until


def run(*command):
    subprocess.run(command, check=True)


class Engine:
    """With one image or none, on a disk of that size or else on the temporary folder's."""

    launcher = ()

    def __init__(self, image, size="2g"):
        self.image, self.size = image, size

    def __enter__(self):
        self.driver = _client.call("info", "--format={{.Driver}}").strip()
        with ExitStack() as stack:
            # A socket's path must be short.
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rb")))
            self.folder, self.host = folder, f"unix://{folder}/socket"
            (folder / "daemon.json").write_text("{}")
            (folder / "data").mkdir()
            self.prepare(stack)
            # With --bridge=none it would delete the first engine's bridge.
            ip = (*self.launcher, "ip")
            run(*ip, "link", "add", folder.name, "type", "bridge")
            stack.callback(run, *ip, "link", "delete", folder.name)
            run(*ip, "address", "add", "198.51.100.1/29", "dev", folder.name)
            stack.callback(self.stop)
            self.start()
            if self.image:
                _client.call("save", f"--output={folder}/base.tar", self.image)
                run("docker", f"--host={self.host}", "load", "-q", f"--input={folder}/base.tar")
            self.cleanup = stack.pop_all()
        return self

    def prepare(self, stack):
        if self.size:
            run("mount", "-t", "tmpfs", "-o", f"size={self.size}", "tmpfs", self.folder / "data")
            stack.callback(run, "umount", "--lazy", self.folder / "data")

    def __exit__(self, *error):
        self.cleanup.close()

    def start(self):
        folder = self.folder
        command = [
            *("dockerd", f"--config-file={folder}/daemon.json", f"--storage-driver={self.driver}"),
            *(f"--data-root={folder}/data", f"--exec-root={folder}/run", f"--pidfile={folder}/pid"),
            *(f"--host={self.host}", f"--containerd-namespace={folder.name}"),
            *(f"--bridge={folder.name}", "--iptables=false", "--ip-forward=false"),
            "--ip-masq=false",
        ]
        self.daemon = subprocess.Popen([*self.launcher, *command], stderr=subprocess.DEVNULL)
        ask = ["docker", f"--host={self.host}", "version"]
        wait_until(lambda: subprocess.run(ask, capture_output=True).returncode == 0)

    def stop(self):
        self.daemon.terminate()
        self.daemon.wait()
        # The daemon leaves the host's network namespace mounted here.
        subprocess.run(["umount", self.folder / "run/netns/default"], capture_output=True)


class IsolatedEngine(Engine):
    """Empty, in a network namespace that has no way out. ``launcher`` runs a command there."""

    def __init__(self):
        super().__init__(None)

    def prepare(self, stack):
        name = self.folder.name
        run("ip", "netns", "add", name)
        stack.callback(run, "ip", "netns", "delete", name)
        # `ip netns exec` would mount a /sys without the control groups.
        self.launcher = ("nsenter", f"--net=/run/netns/{name}")
        run(*self.launcher, "ip", "link", "set", "lo", "up")
