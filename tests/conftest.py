import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from rocmbuild import _engine, emulator
from rocmbuild._paths import cache_dir
from rocmbuild.build import Reporter
from rocmbuild.build._setup import ensure_base_image, ensure_buildkit
from rocmbuild.catalog import load_catalog

pytest_plugins = ["tests.fixtures.cards", "tests.fixtures.registry", "tests.fixtures.tiny"]

ROOT = Path(__file__).parent.parent
_GPU_SETTINGS = {
    name: os.environ.get(name, "") for name in ("ROCMBUILD_CACHE_DIR", "ROCMBUILD_EMULATE_LIBRARY")
}

# Under nohup or `&` these are ignored, and so they would be in the commands that tests interrupt.
for _number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(_number) == signal.SIG_IGN:
        signal.signal(_number, lambda *_: None)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_rocmbuild(*arguments, env=None, stdin=b"", cwd=None):
    """Run the real command in a process of its own."""
    if "--clear" in arguments:
        # This machine's own engine may hold the compiler cache of a build of hours.
        assert _engine.info().root_dir.startswith(tempfile.gettempdir()), "not a test's engine"
        assert "DOCKER_HOST" not in (env or {})
        assert not (cache_dir() / "emulator").is_symlink(), "not a test's cache"
    done = subprocess.run(
        [sys.executable, "-m", "rocmbuild", *map(str, arguments)],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        input=stdin,
        cwd=cwd,
        capture_output=True,
    )
    result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert "internal-error" not in result.out, result.err
    assert "Internal error" not in result.err, result.err
    return result


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two lanes for `--dist loadgroup`, of about one length. The real compiles have one to
    themselves. Other builds come last, when they no longer wait for those at apt's locks."""
    items.sort(key=lambda item: item.path.parent.name in ("build", "gates", "matrix"))
    for item in items:
        real = ("test_apps.", "test_cupy", "test_example.", "test_gallery.", "test_kernels.")
        compiles = item.path.name.startswith(real)
        item.add_marker(pytest.mark.xdist_group("compiles" if compiles else "others"))


@pytest.fixture(scope="session", autouse=True)
def _private_settings(tmp_path_factory):
    """Keep the user's settings out of the tests, and the tests out of the user's records."""
    home = tmp_path_factory.mktemp("home")
    # Builds share the software GPU with `gpu_library`, so that it is compiled once.
    for folder in (cache_dir() / "emulator", home / "cache"):
        folder.mkdir(parents=True, exist_ok=True)
    (home / "cache" / "emulator").symlink_to(cache_dir().resolve() / "emulator")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ROCMBUILD_")]:
            patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        patch.setenv("ROCMBUILD_CACHE_DIR", str(home / "cache"))
        patch.setenv("ROCMBUILD_STATE_DIR", str(home / "state"))
        yield


@pytest.fixture(autouse=True)
def _own_machine_where_it_publishes(request):
    if request.path.parent.name in ("gates", "matrix", "publish"):
        request.getfixturevalue("own_machine")


@pytest.fixture(scope="session")
def cli():
    return run_rocmbuild


@pytest.fixture(scope="session")
def downloads():
    """A folder for real packages that outlives the run, so that each is fetched once."""
    folder = Path.home() / ".cache" / "rocmbuild-tests"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def base_image(downloads):
    """Plain Debian 13, made without a registry."""
    with FileLock(downloads / "base-image.lock"):
        ensure_buildkit(Reporter())
        return ensure_base_image(load_catalog().rocm["5.7-debian"].base, True, Reporter())


def image_with(name, base, packages, lock):
    """Make ``name`` from ``base`` and those Debian packages, unless it exists."""
    with FileLock(lock):
        if _engine.inspect_image(name) is None:
            install = f"apt-get install -y --no-install-recommends {packages}"
            install += " -o Dpkg::Options::=--force-unsafe-io"
            dockerfile = f"FROM {base}\nRUN apt-get update && {install} && apt-get clean\n"
            subprocess.run(
                ["docker", "build", "--quiet", "--network=host", "--tag", name, "-"],
                input=dockerfile.encode(),
                env={**os.environ, "DOCKER_BUILDKIT": "1"},
                check=True,
            )
    return name


@pytest.fixture(scope="session")
def compiler_image(base_image, downloads):
    """Debian 13 with hipcc, LLVM 17's tools, g++, ccache and python3."""
    lock = downloads / "compiler-image.lock"
    return image_with("rocmbuild-tests/compiler:13", base_image, "hipcc g++ python3 ccache", lock)


@pytest.fixture(scope="session")
def gpu_library():
    """The software GPU. Its compile takes minutes, so it is the user's own, from the real cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in _GPU_SETTINGS.items():
            patch.setenv(name, value)
        return emulator.library()
