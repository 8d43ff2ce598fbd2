"""PyTorch on Debian's ROCm: its plan, and its fixes on the real source."""

import re
import subprocess

import pytest

from rocmbuild.plan import Request, resolve
from tests.recipes.upstream import apply_fix, pinned_source, spec_of

STACK = {"rocm": "5.7-debian", "gfx": "gfx803", "framework": "pytorch"}


def test_the_plan_says_whose_cpu_half_it_is():
    resolution = resolve(Request(**STACK))
    pytorch = resolution.spec.components[0]
    revision = re.fullmatch(
        r"pytorch_(.+)\.debian\.tar\.xz", pytorch.sources[0].origin.packaging.file
    )
    assert f"libtorch2.6={revision[1]}" in pytorch.stage.packages
    (warning,) = (text for text in resolution.plan.warnings if "CPU half" in text)
    assert f"Debian's binary from libtorch2.6 {revision[1]}" in warning


def test_it_shares_its_rocm_layers_with_cupy():
    pytorch, cupy = spec_of(**STACK), spec_of(**STACK | {"framework": "cupy"})
    assert (pytorch.runtime, pytorch.sdk) == (cupy.runtime, cupy.sdk)


@pytest.mark.parametrize("gfx", ["gfx803", "gfx900", "gfx906", "gfx1010", "gfx1030"])
def test_it_is_the_default_pytorch_since_it_has_been_built_and_run(gfx):
    assert resolve(Request(gfx=gfx, framework="pytorch")).plan.rocm == "5.7-debian"


def test_cupy_comes_before_it_on_this_rocm():
    request = Request(rocm="5.7-debian", gfx="gfx803", python="3.13")
    assert resolve(request).plan.framework.name == "cupy"


SLOT = """
#include <ATen/detail/CUDAHooksInterface.h>
auto slot = &at::CUDAHooksInterface::deviceSynchronize;
"""


def slot_of_synchronize(tree, *defines):
    """Its place in the virtual table, which is what a pointer to a virtual function holds."""
    command = ["g++", "-std=c++17", "-DC10_USING_CUSTOM_GENERATED_MACROS", "-I.", "-Iaten/src"]
    assembly = subprocess.check_output(
        [*command, *defines, "-S", "-o-", "-xc++", "-"], input=SLOT, text=True, cwd=tree
    )
    return int(re.search(r"^slot:\s+\.quad\s+(\d+)", assembly, re.M)[1])


@pytest.mark.docker
@pytest.mark.network
def test_the_fixes_apply_and_align_the_virtual_table(downloads, base_image, tmp_path):
    spec = spec_of(**STACK)
    source = spec.components[0].sources[0]
    tree = pinned_source(downloads, base_image, source.origin, tmp_path)

    debians = slot_of_synchronize(tree)
    assert slot_of_synchronize(tree, "-DUSE_ROCM") != debians
    for fix in source.fixes:
        apply_fix(spec, fix.id, tree)
    assert slot_of_synchronize(tree, "-DUSE_ROCM") == debians
