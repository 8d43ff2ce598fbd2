"""llama.cpp's plan, and the fix of HIP's header that it needs."""

import pytest

from tests.recipes.upstream import apply_fix, in_container, spec_of

STACK = {"rocm": "5.7-debian", "gfx": "gfx803", "framework": "llama.cpp"}
HEADER = "include/hip/amd_detail/amd_hip_fp16.h"
STORES_A_SCALE = """
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
__global__ void store(__half2* scales) { scales->x = 1.5f; }
"""


def test_it_shares_its_rocm_layers_with_cupy():
    llama, cupy = spec_of(**STACK), spec_of(**STACK | {"framework": "cupy"})
    assert (llama.runtime, llama.sdk) == (cupy.runtime, cupy.sdk)


@pytest.mark.docker
@pytest.mark.network
def test_a_member_of_half2_keeps_its_fraction(compiler_image, tmp_path):
    header = tmp_path / HEADER
    header.parent.mkdir(parents=True)
    header.write_text(in_container(compiler_image, tmp_path, f"cat /usr/{HEADER}"))
    apply_fix(spec_of(**STACK), "rocm57-half2-members", tmp_path)
    (tmp_path / "store.hip").write_text(STORES_A_SCALE)
    command = "hipcc --offload-arch=gfx803 --offload-device-only -S -emit-llvm -o - /case/store.hip"
    script = f"{command}; echo @@@; cp /case/{HEADER} /usr/{HEADER}; {command}"
    before, after = in_container(compiler_image, tmp_path, script).split("@@@")
    assert ("store i16 1," in before, "store half 0xH3E00," in after) == (True, True)
