"""The launchers of PyTorch's compile, with the real clang and ccache."""

import shutil
from pathlib import Path

import pytest

from tests.recipes.upstream import in_container
from tests.stack import write_files

pytestmark = [pytest.mark.docker, pytest.mark.network]

FOLDER = Path(__file__).parents[2] / "recipes/frameworks/pytorch"
FILES = {
    "all.prefix.h": """
#pragma once
#ifdef __HIP_DEVICE_COMPILE__
#include "device.h"
#else
constexpr int lanes = 1;
#endif
""",
    "device.h": "constexpr int lanes = __AMDGCN_WAVEFRONT_SIZE;\n",
    "kernel.hip": """
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int on_host() { return lanes; }
__attribute__((global)) void kernel(int *out) { *out = lanes; }
""",
    "plain.cpp": "int on_host() { return lanes; }\n",
}
# `same` compiles a file through the launchers and without them, and prints how many passes missed
# the cache, and how many precompiled headers exist.
SAME = r"""
cd /tmp
cp /case/* . && chmod +x *.py
export CCACHE_PREFIX=/tmp/precompile.py CCACHE_DEPEND=1 CCACHE_DIR=/tmp/cache
export CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime
contents() { llvm-objdump-17 -sr -j .text -j .hip_fatbin -j .hipFatBinSegment "$1" | tail -n +3; }
same() {
    command=(/usr/bin/clang++-17 -O2 -include /tmp/all.prefix.h "${@:3}" -MD -MT out -MF out.d)
    "${command[@]}" -o plain.o -c "$2"
    ccache --zero-stats >/dev/null
    "$1" "${command[@]}" -o out.o -c "$2"
    cmp <(contents out.o) <(contents plain.o)
    echo "$(ccache --print-stats | awk '$1 == "cache_miss" { print $2 }'),$(ls *.pch | wc -l)"
}
hip() { same ./compile_passes.py "$1" -x hip -nogpuinc -nogpulib -fPIC "${@:2}"; }
"""


@pytest.fixture
def counts(compiler_image, tmp_path):
    for name in ("precompile.py", "compile_passes.py"):
        shutil.copy(FOLDER / name, tmp_path)
    write_files(tmp_path, FILES)
    return lambda *lines: in_container(compiler_image, tmp_path, "\n".join([SAME, *lines])).split()


def test_host_code_is_the_same_with_precompiled_headers(counts):
    assert counts("same ccache plain.cpp", "same ccache plain.cpp -Wall") == ["1,1", "1,1"]


def test_a_further_target_compiles_only_its_own_pass(counts):
    assert counts(
        "hip kernel.hip --offload-arch=gfx803",
        "hip kernel.hip --offload-arch=gfx1010",
        "hip kernel.hip --offload-arch=gfx803 --offload-arch=gfx1010",
        "hip kernel.hip --offload-arch=gfx906:xnack- --offload-arch=gfx803",
    ) == ["2,2", "1,3", "0,3", "1,4"]


def test_a_file_without_kernels_has_no_gpu_pass(counts):
    assert counts("hip plain.cpp --offload-arch=gfx803") == ["1,1"]


def test_a_header_that_only_the_gpus_precompiled_header_reads_still_counts(counts):
    assert counts(
        "hip kernel.hip --offload-arch=gfx803",
        "grep -c device.h out.d",
        "rm *.pch; echo 'constexpr int lanes = 7;' >device.h",
        "hip kernel.hip --offload-arch=gfx803",
    ) == ["2,2", "1", "1,1"]
