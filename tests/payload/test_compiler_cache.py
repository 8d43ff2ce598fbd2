"""ccache behind hipcc, with real compilers: it must never hand back stale GPU code."""

import os
import subprocess

import pytest

from rocmbuild._paths import PAYLOAD
from tests.build.conftest import in_image
from tests.conda import conda_package
from tests.stack import write_files

pytestmark = pytest.mark.network

# Debian's compiler with AMD's links, and a hipcc that calls clang++ as AMD's does.
AS_AMDS = """
cd /usr/lib/llvm-17/bin; mv -f clang clang-17.real; rm clang-17; mv clang-17.real clang-17
ln -s clang-17 clang; sed -i 's/clang++-17/clang++/' /usr/bin/hipcc.pl
export HIP_CLANG_PATH=$PWD; cache-clang hipcc $PWD
"""
AS_DEBIANS = """
apt-get update -qq && apt-get install -y -qq ccache >/dev/null 2>&1
export HIP_CLANG_LAUNCHER=ccache
"""
# Prints the targets and kernels in the object, and whether it came from the cache.
COMPILES = """
mkdir /work; cd /work; export CCACHE_DIR=/work/cache CCACHE_LOGFILE=/work/log
printf '__device__ int x;\\n#ifdef __gfx803__\\n#include "kernel.h"\\n#endif\\n' >a.hip
compile() {
    echo "extern \\"C\\" __global__ void kernel_$2() {}" >kernel.h; : >log; sleep 1.1
    HCC_AMDGPU_TARGET=$1 hipcc -include hip/hip_runtime.h -c a.hip -o a.o
    echo = $(grep -aoE 'gfx[0-9]+|kernel_(old|new)' a.o | sort -u) \\
        $(grep -q 'Result: .*cache.hit' log && echo cached)
}
compile gfx803 old; compile gfx803 old; compile gfx900 old; compile gfx803 new
"""
RESULTS = ["= gfx803 kernel_old", "= gfx803 kernel_old cached", "= gfx900", "= gfx803 kernel_new"]
# A faulty ccache: its whole key is the output of the command that replaces %s.
CARELESS = """#!/bin/bash
kept=$CCACHE_DIR.$(%s | cksum | tr -d ' '); echo 'Result: cache hit' >>"$CCACHE_LOGFILE"
if [ -e "$kept" ]; then cp "$kept" "${@: -1}"; else "$@" && cp "${@: -1}" "$kept"; fi
"""


def inside(image, script, ccache=None):
    mounts = [f"--volume={PAYLOAD}/bin/cache-clang:/usr/local/bin/cache-clang:ro"]
    if ccache:
        mounts.append(f"--volume={ccache}:/ccache:ro")
    done = in_image(image, f"set -e; PATH=/ccache/bin:$PATH\n{script}", "--network=host", *mounts)
    assert done.returncode == 0, done.stderr
    return [line for line in done.stdout.splitlines() if line.startswith(("=", "GPU"))]


@pytest.mark.docker
def test_debians_launcher_sees_the_target_and_the_gpus_own_headers(compiler_image):
    assert inside(compiler_image, AS_DEBIANS + COMPILES) == RESULTS


# Ubuntu 22.04 has 4.5.1, which conda-forge lacks, and 24.04 has 4.9.1.
@pytest.mark.docker
@pytest.mark.parametrize("version", [pytest.param("4.3", marks=pytest.mark.long), "4.9.1"])
def test_so_does_ccache_in_clangs_place(compiler_image, downloads, version):
    ccache = conda_package(downloads, f"ccache =={version}")
    said = inside(compiler_image, AS_AMDS + COMPILES, ccache)
    assert said == ["GPU code will be cached.", *RESULTS]


@pytest.mark.docker
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        pytest.param('#!/bin/sh\nexec "$@"\n', "ccache does not keep it", marks=pytest.mark.long),
        ("#!/bin/sh\nexit 1\n", "the trial does not compile"),
        (CARELESS % "cat kernel.h", "ccache mistakes one target for another"),
        (CARELESS % 'echo "$@"', "ccache overlooks a change to it"),
    ],
    ids=["idle", "broken", "blind to targets", "blind to headers"],
)
def test_a_cache_that_fails_the_trial_is_taken_out(compiler_image, tmp_path, script, reason):
    write_files(tmp_path, {"bin/ccache": script})
    (tmp_path / "bin/ccache").chmod(0o755)
    links = "echo = $(readlink clang clang++; ls .. | grep uncached)"
    said = inside(compiler_image, AS_AMDS + links, tmp_path)
    assert said == [f"GPU code will not be cached: {reason}.", "= clang-17 clang"]


@pytest.mark.long
def test_a_changed_header_is_seen_when_clang_compresses_its_output(downloads, tmp_path):
    """As recent PyTorch and rocBLAS have it do. ccache's direct mode then finds no headers."""
    llvm = conda_package(downloads, "clang-19 ==19.1.7") / "bin"
    others = ("ccache ==4.9.1", "lld ==19.1.7", "clang-tools ==19.1.7")
    tools = [conda_package(downloads, name) / "bin" for name in others]
    (folder := tmp_path / "llvm/bin").mkdir(parents=True)
    for name in ("clang", "clang++"):
        (folder / name).symlink_to(llvm / "clang-19")
    clang = f"{folder}/clang++ -x hip -nogpuinc -nogpulib"
    unpack = "clang-offload-bundler --unbundle --type=o --input=packed --output=code"
    # The trial looks for names in the object, so this hands it the code unpacked.
    hipcc = f"""#!/bin/bash -e
        sleep 1.1; {clang} --offload-compress "$@"
        objcopy --dump-section .hip_fatbin=packed trial.o
        {unpack} --targets=hipv4-amdgcn-amd-amdhsa--${{1#*=}}; mv code trial.o"""
    write_files(tmp_path, {"hipcc": hipcc})
    (tmp_path / "hipcc").chmod(0o755)
    env = os.environ | {"PATH": os.pathsep.join([*map(str, tools), os.environ["PATH"]])}
    command = [PAYLOAD / "bin/cache-clang", tmp_path / "hipcc", folder]
    assert subprocess.check_output(command, env=env, text=True) == "GPU code will be cached.\n"
