"""PyTorch's fixes and its hipify step on real upstream files."""

import os
import re
import subprocess
import sys

import pytest

from tests.recipes.upstream import apply_fix, command_of, headers, in_container, spec_of, unpack

OLD, NEW = "pytorch_1.13.1+dfsg.orig.tar.xz", "pytorch_2.6.0+dfsg.orig.tar.xz"


WARP = """
#include <torch/headeronly/macros/Macros.h>
extern "C" __global__ void lanes(int *x) { *x = C10_WARP_SIZE; }
"""


@pytest.mark.docker
@pytest.mark.network
def test_gfx803_gets_its_64_lanes(downloads, compiler_image, tmp_path):
    for tree in ("before", "after"):
        headers(downloads, "torch==2.9.1", r"(torch/headeronly|c10)/macros/\w+\.h", tmp_path / tree)
    spec = spec_of(rocm="6.4", gfx="gfx803", framework="pytorch")
    apply_fix(spec, "pytorch-warp-size", tmp_path / "after/include")
    (tmp_path / "warp.cpp").write_text(WARP)
    command = "hipcc -DUSE_ROCM -std=c++17 -O1 --cuda-device-only -S -emit-llvm -o - /case/warp.cpp"
    cases = [("before", "gfx803"), ("after", "gfx803"), ("after", "gfx1030")]
    script = [f"{command} -I/case/{tree}/include --offload-arch={gfx}" for tree, gfx in cases]
    stored = re.findall(
        r"store i32 (\d+)", in_container(compiler_image, tmp_path, "\n".join(script))
    )
    assert stored == ["32", "64", "32"]


@pytest.mark.docker
@pytest.mark.network
def test_rocm_3_5_needs_no_hsa_config(downloads, base_image, tmp_path):
    name = "cmake/public/LoadHIP.cmake"
    path = unpack(downloads, base_image, OLD, tmp_path, name) / name

    def required():
        return set(re.findall(r"\((\S+) REQUIRED\)", path.read_text()))

    before = required()
    for _ in range(2):
        apply_fix(
            spec_of(rocm="3.5", gfx="gfx803", framework="torch"), "pytorch-hsa-config", tmp_path
        )
    assert before - required() == {"hsa-runtime64"}


@pytest.mark.docker
@pytest.mark.network
def test_nothing_that_pytorch_2_6_compiles_needs_composable_kernel(downloads, base_image, tmp_path):
    folders = ["aten/src/ATen/native/hip/*", "aten/src/ATen/cuda/*"]
    tree = unpack(downloads, base_image, NEW, tmp_path, *folders)

    def users():
        sources = (path for path in tree.rglob("*") if path.suffix in (".hip", ".cpp", ".cu"))
        return [path for path in sources if re.search(r"_internal_ck|ck::", path.read_text())]

    assert len(users()) > 15
    apply_fix(spec_of(rocm="6.4", gfx="gfx1010", framework="pytorch"), "pytorch-no-ck", tree)
    assert users() == []


@pytest.mark.docker
@pytest.mark.network
def test_rocm_smi_is_linked_and_installed_without_rccl(downloads, base_image, tmp_path):
    name = "cmake/Dependencies.cmake"
    cmake = unpack(downloads, base_image, NEW, tmp_path, name) / name
    spec = spec_of(rocm="7.2", gfx="gfx1010", framework="pytorch")
    apply_fix(spec, "pytorch-rocm-smi", tmp_path)
    # A later `set` would undo it.
    uses = re.findall(
        r"(set|list)\(\w* ?Caffe2_PUBLIC_HIP_DEPENDENCY_LIBS\s+(\S+)", cmake.read_text()
    )
    assert (uses[0][0], uses[-1]) == ("set", ("list", "/opt/rocm-7.2.4/lib/librocm_smi64.so)"))


# CMake's packages that are part of the compiler's own.
BUILT_IN = {"hip", "hsa-runtime64", "amd_comgr", "hiprtc"}


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.long
@pytest.mark.parametrize(("tarball", "rocm"), [(OLD, "5.2"), (NEW, "6.4")])
def test_the_real_hipify_step(tarball, rocm, downloads, base_image, tmp_path):
    tree = unpack(downloads, base_image, tarball, tmp_path, "*")
    spec = spec_of(rocm=rocm, gfx="gfx803", framework="pytorch")
    pytorch = spec.components[0]
    macros = (tree / "c10/macros/Macros.h").read_text()
    for fix in pytorch.sources[0].fixes:
        apply_fix(spec, fix.id, tree)
    assert (tree / "c10/macros/Macros.h").read_text() == macros

    # A variable that the source does not know would have no effect.
    files = [tree / "setup.py", tree / "CMakeLists.txt", *tree.glob("cmake/**/*.cmake")]
    known = set(
        re.findall(r"\w+", "".join(p.read_text() for p in [*files, *tree.glob("tools/*.py")]))
    )
    assert pytorch.stage.env.keys() - known <= {"HCC_AMDGPU_TARGET", "LIBRARY_PATH", "CXXFLAGS"}

    required = re.findall(r"\((\S+) REQUIRED", (tree / "cmake/public/LoadHIP.cmake").read_text())
    installed = {name.removesuffix("-dev").removesuffix("-hip") for name in spec.sdk.packages}
    # Before ROCm 6, hipRAND is in rocRAND's packages.
    assert set(required) - BUILT_IN - installed == ({"hiprand"} if rocm == "5.2" else set())

    _, *hipify = command_of(pytorch.stage, "Rewrite CUDA as HIP")
    env = os.environ | pytorch.stage.env
    subprocess.run([sys.executable, *hipify], cwd=tree, env=env, check=True, capture_output=True)
    softmax = (tree / "aten/src/ATen/native/hip/SoftMax.hip").read_text()
    assert "hipLaunchKernelGGL" in softmax
    assert "<<<" not in softmax
    assert "hipSetDevice" in (tree / "c10/hip/HIPFunctions.cpp").read_text()
