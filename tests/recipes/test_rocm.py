"""AMD's releases: what they resolve to, the step that settles them, and their headers' fixes."""

import os
import subprocess

import pytest

from rocmbuild._paths import DATA
from rocmbuild.catalog import load_catalog
from rocmbuild.errors import InputError
from rocmbuild.plan import Request, resolve
from tests.recipes.upstream import apply_fix, headers, in_container, spec_of

RELEASES = {name: rocm for name, rocm in load_catalog().rocm.items() if "-" not in name}


@pytest.mark.parametrize("rocm", RELEASES.values(), ids=RELEASES)
def test_a_release_agrees_with_itself(rocm):
    major, minor, patch = map(int, rocm.version.split("."))
    if (major, minor) >= (3, 5):
        assert rocm.values["suffix"] == f"{major}{minor:02}{patch:02}"
    for library in rocm.libraries.values():
        assert set(library.needs) <= set(rocm.libraries)
        assert set(library.targets) <= set(rocm.targets)
        # No package of AMD's has been opened.
        assert library.inferred or not library.targets


@pytest.mark.parametrize(
    ("asked", "reason", "nearest"),
    [
        ({"rocm": "7.0", "gfx": "gfx803"}, "doorbells", "--rocm 5.7-debian"),
        ({"rocm": "3.5", "gfx": "gfx1010"}, "Navi", "--rocm 5.0.2"),
        ({"rocm": "6.4", "gfx": "gfx1103"}, "Tensile", "--rocm 7.2.4"),
        ({"rocm": "6.2", "gfx": "gfx1201"}, "gfx1201", "--rocm 6.4.4"),
        ({"rocm": "6.4", "gfx": "gfx1032", "native": True}, "without --native", "--rocm 6.4.4"),
    ],
)
def test_what_cannot_work_is_refused(asked, reason, nearest):
    with pytest.raises(InputError, match=reason) as refusal:
        resolve(Request(**asked))
    assert nearest in refusal.value.remedy


def test_the_compiler_stage_is_the_same_for_every_card():
    first, other = (spec_of(rocm="6.2", gfx=gfx) for gfx in ("gfx803", "gfx1010"))
    assert (first.runtime, first.sdk, first.sdk_fixes) == (
        other.runtime,
        other.sdk,
        other.sdk_fixes,
    )


def settle(root, prefix="/opt/rocm-3.5.1"):
    (root / "etc/ld.so.conf.d").mkdir(parents=True, exist_ok=True)
    # The real one needs root to work in another tree; the rehearsals run it.
    (root / "ldconfig").write_text("#!/bin/sh\n")
    (root / "ldconfig").chmod(0o755)
    return subprocess.run(
        ["bash", DATA / "recipes/rocm/amd/settle.sh", prefix, "3.5.1", root],
        env={"PATH": f"{root}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)


def test_packages_of_two_prefixes_become_one_tree(tmp_path):
    opt = tmp_path / "opt"
    touch(opt, "rocm-3.5.1/lib/both", "rocm-3.5.1/rocrand/lib/a", "rocm/hip/lib/b")
    touch(opt, "rocm-3.5.0/lib/both", "rocm-3.5.0/llvm/lib/c", "rocmbuild/bin/step")
    touch(opt, "rocm-3.5.1/lib/librocr_debug_agent64.so")
    for _ in range(2):
        assert settle(tmp_path).returncode == 0
    prefix = opt / "rocm-3.5.1"
    assert (opt / "rocm").resolve() == (opt / "rocm-3.5.0").resolve() == prefix
    assert (opt / "rocmbuild/bin/step").is_file()
    assert (prefix / "llvm/lib/c").is_file()
    assert [path.read_text() for path in (prefix / "lib").iterdir()] == ["rocm-3.5.1/lib/both"]
    assert (prefix / ".info/version").read_text() == "3.5.1-0\n"
    assert (tmp_path / "etc/ld.so.conf.d/00-rocm.conf").read_text().split() == [
        f"/opt/rocm-3.5.1/{folder}" for folder in ("lib", "hip/lib", "rocrand/lib")
    ]


def test_the_folder_that_amds_wheels_name_is_always_there(tmp_path):
    touch(tmp_path, "opt/rocm-3.5.1/lib/a")
    assert settle(tmp_path).returncode == 0
    assert (tmp_path / "opt/rocm-3.5.0/lib/a").is_file()


def test_the_device_libraries_get_their_old_names(tmp_path):
    touch(tmp_path, "amdgcn/bitcode/ocml.bc", "amdgcn/bitcode/ockl.bc", "lib/ockl.amdgcn.bc")
    subprocess.run(["bash", DATA / "recipes/rocm/amd/old-bitcode-names.sh", tmp_path], check=True)
    found = sorted(path.read_text() for path in tmp_path.glob("lib/*.amdgcn.bc"))
    assert found == ["amdgcn/bitcode/ocml.bc", "lib/ockl.amdgcn.bc"]


def test_a_plain_prefix_and_its_version_file_stay(tmp_path):
    touch(tmp_path / "opt/rocm", ".info/version", "lib/a")
    assert settle(tmp_path, "/opt/rocm").returncode == 0
    assert not (tmp_path / "opt/rocm").is_symlink()
    assert (tmp_path / "opt/rocm/.info/version").read_text() == ".info/version"


def test_another_release_than_was_asked_for_stops_the_build(tmp_path):
    touch(tmp_path, "opt/rocm-3.7.0/lib/a")
    done = settle(tmp_path)
    assert done.returncode == 1
    assert "only: rocm-3.7.0" in done.stderr


DEVICE = "/usr/lib/llvm-17/bin/clang++ -xhip --cuda-device-only -nogpuinc -nogpulib -w"
# Clang declares the overload, as it did then, and leaves it to HIP to define.
CALLS_LDEXP = """
#include <__clang_cuda_math_forward_declares.h>
#include <cmath>
#include <hip/hcc_detail/math_functions.h>
__global__ void scale(float *x, int e) { *x = std::ldexp(*x, e); }
"""


@pytest.mark.docker
@pytest.mark.network
def test_ldexp_is_defined_for_floats(downloads, compiler_image, tmp_path):
    wanted = r"hip/hcc_detail/(math_f.*|hip_fp16_math_fwd|hip_vector_types|host_defines)\.h"
    for tree in ("before", "after"):
        headers(downloads, "tensorflow-rocm==2.2.0", wanted, tmp_path / tree)
        # Included last, and not needed here.
        (tmp_path / tree / "include/hip/hcc_detail/hip_runtime.h").touch()
    spec = spec_of(rocm="3.5", gfx="gfx803")
    # The second time stands for a release that has the overload.
    for _ in range(2):
        apply_fix(spec, "rocm35-ldexp", tmp_path / "after")
    (tmp_path / "scale.cpp").write_text(CALLS_LDEXP)
    command = f"{DEVICE} --offload-arch=gfx803 -O1 -S -emit-llvm -o - /case/scale.cpp"
    script = f"{command} -I/case/before/include; echo @@@; {command} -I/case/after/include"
    before, after = in_container(compiler_image, tmp_path, script).split("@@@")
    undefined, library = "@_ZL5ldexpfi(", "@__ocml_ldexp_f32("
    assert (undefined in before, library in before) == (True, False)
    assert (undefined in after, library in after) == (False, True)


@pytest.mark.network
def test_two_files_that_use_roctracer_link(downloads, tmp_path):
    headers(downloads, "tensorflow-rocm==2.2.0", r"(roctracer|hip|hsa)/.*\.h(pp)?", tmp_path)
    for name in "ab":
        (tmp_path / f"{name}.cpp").write_text("#include <roctracer/hip_ostream_ops.h>\n")
    flags = "-w -shared -fPIC -D__HIP_PLATFORM_HCC__ -Iinclude -Iinclude/roctracer -Iinclude/hsa"

    def link():
        command = ["g++", *flags.split(), "a.cpp", "b.cpp"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stderr.count("multiple definition")

    assert link() == (1, 164)
    for _ in range(2):
        apply_fix(spec_of(rocm="3.5", gfx="gfx803"), "rocm35-roctracer-inline", tmp_path)
    assert link() == (0, 0)


def macro_for(gfx, name, header):
    """What the preprocessor makes of a macro of rocPRIM's, when it compiles for ``gfx``."""
    lines = [line for line in header.read_text().splitlines() if not line.startswith("#include")]
    command = ["g++", "-E", "-P", "-xc++", f"-D__{gfx}__=1", "-D__HIP__=1", "-"]
    return subprocess.check_output(command, input="\n".join([*lines, name]), text=True).split()[-1]


@pytest.mark.network
@pytest.mark.parametrize(
    ("wheel", "rocm", "name", "gfx", "macro", "gcn", "navi"),
    [
        ("2.2.0", "3.5", "rocprim-dpp", "gfx1010", "ROCPRIM_DETAIL_USE_DPP", "true", "false"),
        ("2.3.0", "3.7", "rocprim-dpp", "gfx1012", "ROCPRIM_DETAIL_USE_DPP", "true", "false"),
        ("2.11.0.540", "5.4", "rocprim-navi", "gfx1032", "ROCPRIM_NAVI", "0", "1"),
        ("2.13.0.570", "5.7.1", "rocprim-navi", "gfx1103", "ROCPRIM_NAVI", "0", "1"),
        ("2.14.0.600", "6.0", "rocprim-navi", "gfx1036", "ROCPRIM_NAVI", "0", "1"),
    ],
)
def test_rocprim_learns_of_navi(wheel, rocm, name, gfx, macro, gcn, navi, downloads, tmp_path):
    headers(downloads, f"tensorflow-rocm=={wheel}", r"rocprim/config\.hpp", tmp_path)
    header = tmp_path / "include/rocprim/config.hpp"
    assert macro_for(gfx, macro, header) == gcn
    spec = spec_of(rocm=rocm, gfx=gfx, native=True, library="rocsparse", allow_unsupported=True)
    apply_fix(spec, name, tmp_path)
    assert macro_for(gfx, macro, header) == navi
    assert macro_for("gfx906", macro, header) == gcn


@pytest.mark.parametrize(
    ("wanted", "cached"),
    [
        ({"rocm": "6.4", "framework": "pytorch"}, True),
        ({"rocm": "5.7.1", "framework": "cupy"}, True),
        ({"rocm": "7.2", "library": "rocblas"}, True),
        ({"rocm": "5.2", "framework": "pytorch"}, False),
        # Bazel caches for it, and Debian's hipcc takes a launcher.
        ({"rocm": "6.4", "framework": "tensorflow"}, False),
        ({"rocm": "5.7-debian", "framework": "cupy"}, False),
    ],
)
def test_ccache_takes_clangs_place_before_the_first_step(wanted, cached):
    spec = spec_of(gfx="gfx1030", **wanted)
    stage = (spec.components or spec.libraries)[0].stage
    assert (stage.steps[0].run[0] == "cache-clang") == cached
    assert not cached or "ccache" in stage.packages


def test_a_refusal_also_names_the_sound_stack_where_the_nearest_are_doubtful():
    def remedy(**asked):
        with pytest.raises(InputError) as refusal:
            resolve(Request(**asked))
        return refusal.value.remedy

    further = remedy(rocm="5.0", gfx="gfx1100", framework="tensorflow", python="3.10")
    assert "fixes:\n  rocmbuild build --rocm 6.4.4 " in further
    assert "doubtful" not in remedy(rocm="3.5", gfx="gfx1030")
