"""llama.cpp's plan, what it compiles for which target, and the fix of HIP's header that it needs.

The results of its kernels are tested by its full check, in recipes/frameworks/llama_cpp/full.
"""

import shutil
import subprocess

import pytest

from rocmbuild.plan import Request, resolve
from tests.recipes.upstream import apply_fix, copy_header, in_container, pinned_source, spec_of

STACK = {"rocm": "5.7-debian", "gfx": "gfx803", "framework": "llama.cpp"}
HEADER = "include/hip/amd_detail/amd_hip_fp16.h"
STORES_A_SCALE = """
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
__global__ void store(__half2* scales) { scales->x = 1.5f; }
"""
CHOOSES_SOURCES = """
file(GLOB_RECURSE GGML_SOURCES_ROCM ../ggml-cuda/*.cu)
function(add_compile_definitions)
endfunction()
include(float-kernels.cmake)
include(no-matrix-cores.cmake)
message("${GGML_SOURCES_ROCM}")
"""


@pytest.mark.parametrize("gfx", ["gfx803", "gfx906", "gfx1010"])
@pytest.mark.parametrize(("asked", "version"), [("", "0.3.38"), ("==0.3.16", "0.3.16")])
def test_the_newest_release_is_the_default(gfx, asked, version):
    plan = resolve(Request(gfx=gfx, framework=f"llama.cpp{asked}")).plan
    assert plan.framework.version == version


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.skipif(not shutil.which("cmake"), reason="it needs CMake")
def test_kernels_are_left_out_only_if_no_target_launches_them(downloads, base_image, tmp_path):
    spec = spec_of(**STACK)
    (source,) = (source for source in spec.sources if source.name == "llama.cpp")
    tree = pinned_source(downloads, base_image, source.origin, tmp_path)
    for fix in source.fixes:
        apply_fix(spec, fix.id, tree)
    folder = tree / "ggml/src/ggml-hip"
    (folder / "choose.cmake").write_text(CHOOSES_SOURCES)

    def families(targets):
        cmake = ["cmake", f"-DCMAKE_HIP_ARCHITECTURES={targets}", "-P", "choose.cmake"]
        files = subprocess.run(cmake, cwd=folder, capture_output=True, text=True, check=True).stderr
        return {name for name in ("mmq-instance", "mmf-instance", "fattn-mma") if name in files}

    assert families("gfx803") == families("gfx803;gfx1010:xnack-") == set()
    assert families("gfx906") == families("gfx803;gfx1030") == {"mmq-instance"}
    everything = {"mmq-instance", "mmf-instance", "fattn-mma"}
    assert families("gfx90a") == families("gfx803;gfx1100") == everything


def test_it_shares_its_rocm_layers_with_cupy():
    llama, cupy = spec_of(**STACK), spec_of(**STACK | {"framework": "cupy"})
    assert (llama.runtime, llama.sdk) == (cupy.runtime, cupy.sdk)


@pytest.mark.docker
@pytest.mark.network
def test_a_member_of_half2_keeps_its_fraction(compiler_image, tmp_path):
    copy_header(compiler_image, HEADER, tmp_path)
    apply_fix(spec_of(**STACK), "rocm57-half2-members", tmp_path)
    (tmp_path / "store.hip").write_text(STORES_A_SCALE)
    command = "hipcc --offload-arch=gfx803 --offload-device-only -S -emit-llvm -o - /case/store.hip"
    script = f"{command}; echo @@@; cp /case/{HEADER} /usr/{HEADER}; {command}"
    before, after = in_container(compiler_image, tmp_path, script).split("@@@")
    assert ("store i16 1," in before, "store half 0xH3E00," in after) == (True, True)
