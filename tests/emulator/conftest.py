import inspect
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from rocmbuild import _engine, emulator

_PREAMBLE = """\
import errno, os, struct, sys, threading, time
from tests.emulator import runtime
from tests.emulator.runtime import Gpu, Queue
"""


@pytest.fixture
def on_gpu(gpu_library):
    """Runs a function in a process of its own, since the GPU may end it. It is given the GPU, and
    may use the modules above."""

    def run(function, *arguments, target="gfx803", **settings):
        source = textwrap.dedent(inspect.getsource(function))
        call = f"{function.__name__}(Gpu(sys.argv[1]), *{arguments!r})"
        return subprocess.run(
            [sys.executable, "-c", f"{_PREAMBLE}{source}\n{call}", gpu_library],
            env=os.environ | {"ROCMBUILD_EMULATE": target} | settings,
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


@pytest.fixture(scope="module")
def hip_program(gpu_library, compiler_image, tmp_path_factory):
    """Compiles inside/NAME.hip to /out/NAME. Returns a function that runs a command beside it."""
    mounts = [
        _engine.Mount(Path(__file__).parent / "inside", "/source", read_only=True),
        _engine.Mount(tmp_path_factory.mktemp("hip"), "/out"),
    ]

    def container(*command, env=()):
        return _engine.Container(
            image=compiler_image, command=command, mounts=mounts, network="none", env=env
        )

    def run(target, *command, env=()):
        attached = emulator.attach(container(*command, env=env), target, gpu_library)
        return _engine.run_container(attached, timeout=300)

    def build(name, targets, *options):
        flags = [*options, *(f"--offload-arch={target}" for target in targets)]
        hipcc = container("hipcc", "-O2", *flags, f"/source/{name}.hip", "-o", f"/out/{name}")
        done = _engine.run_container(hipcc)
        assert done.returncode == 0, done.stderr
        return run

    build.folder = mounts[1].source
    return build
