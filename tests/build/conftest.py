import hashlib
import http.server
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild._files import sha256_of
from tests.stack import install_library, write_files, write_stack

KERNEL = """\
#include <hip/hip_runtime.h>
__global__ void fill(float *x) { x[threadIdx.x] = 1; }
extern "C" void launch(float *x) { fill<<<1, 1>>>(x); }
"""


@dataclass
class Server:
    """Serves ``files`` on loopback. The first ``drops`` answers end half way."""

    url: str = ""
    files: dict = field(default_factory=dict)
    redirects: dict = field(default_factory=dict)
    drops: int = 0
    requests: list = field(default_factory=list)


@pytest.fixture(scope="module")
def server():
    state = Server()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            for start, elsewhere in state.redirects.items():
                if self.path.startswith(start):
                    self.send_response(302)
                    self.send_header("Location", elsewhere + self.path.removeprefix(start))
                    self.end_headers()
                    return
            content = state.files.get(self.path.rpartition("/")[2])
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            if content and state.drops and self.headers["User-Agent"] == "rocmbuild":
                state.drops -= 1
                content = content[: len(content) // 2]
            self.wfile.write(content or b"")

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        state.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield state
        httpd.shutdown()


@pytest.fixture(scope="session")
def tiny_archive(tmp_path_factory, compiler_image):
    """A source that holds a real HIP library for gfx803, and one for gfx900."""
    folder = tmp_path_factory.mktemp("tiny")
    tree = write_files(folder / "tiny-1.0", {"kernel.hip": KERNEL, "note.txt": "old\n"})
    compile_each = (
        "for gfx in gfx803 gfx900; do hipcc -shared -fPIC --offload-arch=$gfx "
        "-Wl,-soname,libtiny.so.1 kernel.hip -o lib$gfx.so || exit; done"
    )
    mount = ["--volume", f"{tree}:/work", "--workdir", "/work"]
    subprocess.run(
        ["docker", "run", "--rm", *mount, compiler_image, "sh", "-c", compile_each], check=True
    )
    with tarfile.open(folder / "tiny.tar.gz", "w:gz") as archive:
        archive.add(tree, tree.name)
    return folder / "tiny.tar.gz"


class TinyBuilds:
    """The arguments and the runs of `rocmbuild build` on the tiny stack."""

    def __init__(self, cli, folder, server, archive, base_image):
        self.cli, self.folder, self.base_image = cli, folder, base_image
        self.out = folder / "out, \"a\" $(touch b)\n'c'"
        server.files[archive.name] = archive.read_bytes()
        self.source = {
            "url": f"{server.url}/{archive.name}",
            "sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
        }

    def arguments(self, *flags, gfx="gfx803", **stack):
        recipes = write_stack(self.folder / "recipes", **{"source": self.source} | stack)
        return [
            *("build", "--json", "--rocm", "5.7-tiny", "--gfx", gfx, "--recipes", recipes),
            *("--out", self.out, "--network", "host", "--base-image", self.base_image),
            *("--no-smoke", *flags),
        ]

    def __call__(self, *flags, env=None, **stack):
        return self.cli(*self.arguments(*flags, **stack), env=env)


@pytest.fixture
def tiny(cli, tmp_path, server, tiny_archive, base_image):
    yield TinyBuilds(cli, tmp_path, server, tiny_archive, base_image)
    for name in _client.call("images", "rocmbuild/tiny", "--format={{.Tag}}").split():
        _engine.untag(f"rocmbuild/tiny:{name}")


@pytest.fixture(scope="session")
def build(cli, base_image, tmp_path_factory):
    """Run a real build on Debian's ROCm, and return its record."""
    out = tmp_path_factory.mktemp("dist")

    def run(*flags):
        common = ["--rocm", "5.7-debian", "--base-image", base_image, "--out", out, "--json"]
        result = cli("build", *common, *flags)
        assert result.code == 0, result.err
        record = result.json
        assert (record["audit"]["verdict"], record["evidence"]) == ("ok", "built")
        for artifact in record["wheels"] + record["libraries"]:
            assert sha256_of(Path(artifact["path"])) == artifact["sha256"]
        if (keep := os.environ.get("KEEP_EVIDENCE")) and not record["plan"]["custom"]:
            summary = Path(record["folder"], "evidence.json")
            shutil.copy(summary, Path(keep, record["plan"]["name"] + ".json"))
        return record

    return run


@pytest.fixture(scope="session")
def stock(build):
    """The record of CuPy for gfx803."""
    return build("--gfx", "gfx803", "--framework", "cupy")


def archive(record, word):
    """The one of a record's libraries that has ``word`` in its name."""
    (found,) = [one for one in record["libraries"] if word in one["name"]]
    return found


def script(text):
    """A step that runs ``text`` and then installs the library. No two are cached as one."""
    return [
        "sh",
        "-c",
        f': {os.urandom(4).hex()}; {text}; exec "$@"',
        "sh",
        *install_library("{{gfx}}"),
    ]


def start(arguments):
    command = [sys.executable, "-m", "rocmbuild", *map(str, arguments)]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # Tests that a shell has started in the background inherit a deaf ear for Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def running(marker):
    found = subprocess.run(["pgrep", "-f", marker], capture_output=True)
    return found.returncode == 0


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def in_image(image, script, *flags):
    return subprocess.run(
        ["docker", "run", "--rm", *flags, image, "bash", "-c", script],
        capture_output=True,
        text=True,
    )
