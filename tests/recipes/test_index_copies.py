"""HIP 5.7 lets += on a copy of threadIdx.x do nothing. With the fixes, that does not compile."""

import pytest

from tests.recipes.upstream import apply_fix, copy_header, in_container, spec_of

HEADER = "include/hip/amd_detail/amd_hip_runtime.h"
KERNEL = """#include <hip/hip_runtime.h>
__global__ void add(int* out) { TYPE i = blockIdx.y; i += 5; *out = i; }
"""


@pytest.mark.docker
@pytest.mark.network
def test_a_projects_kernel_is_refused_only_with_auto(compiler_image, tmp_path):
    copy_header(compiler_image, HEADER, tmp_path)
    spec = spec_of(rocm="5.7-debian", gfx="gfx803", library="rocrand")
    apply_fix(spec, "rocm57-index-copies-header", tmp_path)
    (tmp_path / "add.hip").write_text(KERNEL)
    check = "hipcc --offload-arch=gfx803 -fsyntax-only /case/add.hip 2>&1 -DTYPE="
    script = f"{check}auto; echo @$?; cp /case/{HEADER} /usr/{HEADER}; "
    said = in_container(
        compiler_image, tmp_path, f"{script}{check}int; echo @$?; {check}auto || true"
    )
    assert said.count("@0") == 2
    assert "deleted operator '+='" in said.rpartition("@0")[2]
