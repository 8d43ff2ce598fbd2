"""The libraries against NumPy, on the software GPU with races checked."""

import functools
import os
import re
import tarfile
from pathlib import Path

import pytest

from rocmbuild import _engine, emulator
from tests.conftest import image_with

pytestmark = [pytest.mark.docker, pytest.mark.network]

HERE = Path(__file__).parent
FOLDER = "/built/usr/lib/x86_64-linux-gnu"
FILES = {
    "miopen": "libMIOpen.so",
    "rocblas": "librocblas.so.0",
    "layers": "librocmbuild-layers.so",
}
# One target of each wave size.
USUAL = ("gfx803", "gfx1010")
# Attention's backward kernels park these scalars in a vector register's lanes, outside their walk.
SCALAR_SPILLS = {("layers", "gfx900"): 20, ("layers", "gfx906"): 20}
# The real rocBLAS unpacks to gigabytes. CuPy's tests have it behind the library.
MAKE = f"""
set -e; g++ -shared -fPIC /tests/standin/rocblas.cpp -o {FOLDER}/librocblas.so.0.1
make -C /kernels install-rocblas BUILD=/tmp/build "TARGETS=$0" "SERVED=$0" LIBDIR={FOLDER}
"""
METADATA = """
set -e; PATH=/usr/lib/llvm-17/bin:$PATH; cd /tmp
llvm-objcopy --dump-section=.hip_fatbin=bundle "$0" unused
clang-offload-bundler --type=o --unbundle --input=bundle --output=code \\
    "--targets=hipv4-amdgcn-amd-amdhsa--$1"
llvm-readelf --notes code
"""


@pytest.fixture(scope="module")
def image(compiler_image, downloads):
    packages, lock = "make python3-numpy python3-pytest", downloads / "kernels-image.lock"
    return image_with("rocmbuild-tests/kernels:13", compiler_image, packages, lock)


@pytest.fixture(scope="module")
def build(cli, base_image, image, tmp_path_factory):
    """Return a function that builds a library, and returns one that makes containers with it."""

    @functools.cache
    def by_recipe(targets):
        out = tmp_path_factory.mktemp("kernels")
        # The products are made with the fixed compiler too.
        for name in ("kernels", "layers", "llvm"):
            select = ("--rocm", "5.7-debian", "--library", name, "--gfx", ",".join(targets))
            result = cli("build", "--json", *select, "--base-image", base_image, "--out", out)
            assert result.code == 0, result.err
            assert result.json["audit"]["verdict"] == "ok"
            with tarfile.open(result.json["libraries"][-1]["path"]) as archive:
                archive.extractall(out / "built")
        mounts = [
            _engine.Mount(out / "built", "/built"),
            _engine.Mount(HERE, "/tests", read_only=True),
            _engine.Mount(HERE.parents[1] / "kernels", "/kernels", read_only=True),
        ]
        return lambda *command, env=(): _engine.Container(
            image=image,
            command=command,
            mounts=mounts,
            network="none",
            user=str(os.getuid()),
            env=[f"LD_LIBRARY_PATH={FOLDER}", *env],
        )

    @functools.cache
    def library_for(library, targets):
        container = by_recipe(targets)
        if library == "rocblas":
            done = _engine.run_container(container("bash", "-c", MAKE, ",".join(targets)))
            assert done.returncode == 0, done.stderr
        return container

    return library_for


def check(container, library, target, gpu_library, markers, sweep):
    path = f"{FOLDER}/{FILES[library]}"
    notes = _engine.run_container(container("bash", "-c", METADATA, path, target)).stdout
    kernels = re.findall(r"\.symbol: +(\w+)\.kd", notes)
    assert kernels
    for field in ("private_segment_fixed_size", "vgpr_spill_count"):
        assert re.findall(rf"\.{field}: +(\d+)", notes) == ["0"] * len(kernels), field
    scalars = re.findall(r"\.sgpr_spill_count: +(\d+)", notes)
    assert len(scalars) == len(kernels)
    assert max(map(int, scalars)) <= SCALAR_SPILLS.get((library, target), 0)
    # Two work-groups must fit on a compute unit.
    assert max(map(int, re.findall(r"\.group_segment_fixed_size: +(\d+)", notes))) <= 32 << 10

    env = [f"KERNELS_LIBRARY={path}", f"KERNELS_SWEEP={sweep}", "ROCMBUILD_EMULATE_RACES=1"]
    # HIP then names each kernel that it launches.
    env += ["AMD_LOG_LEVEL=3", "AMD_LOG_MASK=128", "OPENBLAS_NUM_THREADS=1"]
    options = ("--capture=sys", "-m", f"{markers} and not stock")
    inner = container("python3", "-m", "pytest", f"/tests/inside/{library}", *options, env=env)
    done = _engine.run_container(emulator.attach(inner, target, gpu_library), timeout=3600)
    assert done.returncode == 0, done.stdout + done.stderr[-1000:]
    assert set(kernels) - set(re.findall(r"ShaderName : (\w+)", done.stderr)) == set()


@pytest.mark.parametrize("target", USUAL)
@pytest.mark.parametrize("library", FILES)
def test_every_kernel_is_right_and_none_spills(build, library, target, gpu_library):
    check(build(library, USUAL), library, target, gpu_library, "not long and not card", sweep=24)


@pytest.mark.long
@pytest.mark.parametrize("target", emulator.TARGETS)
@pytest.mark.parametrize("library", FILES)
def test_real_sizes_on_each_target(build, library, target, gpu_library):
    container = build(library, tuple(emulator.TARGETS))
    check(container, library, target, gpu_library, "not card", sweep=100)
