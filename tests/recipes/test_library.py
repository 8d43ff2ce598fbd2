"""The rebuilds of ROCm's libraries: which are planned, how they configure, and their fixes."""

import re
import shlex

import pytest

from rocmbuild._network import certificates
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve
from tests.recipes.upstream import apply_fix, command_of, in_container, spec_of, unpack

ALL = "rccl rocblas rocfft rocrand rocsolver rocsparse"
LOGIC = "library/src/blas3/Tensile/Logic/asm_full"
HOST, HANDLE = "library/src/tensile_host.cpp", "library/src/include/handle.hpp"


@pytest.mark.parametrize(
    ("rocm", "gfx", "framework", "rebuilt"),
    [
        ("3.5", "gfx803", "tensorflow", ""),
        ("3.8", "gfx803", "tensorflow", "rocblas"),
        ("3.9", "gfx803", "tensorflow", "rccl rocblas rocfft rocrand rocsparse"),
        ("3.9", "gfx900", "tensorflow", ""),
        ("5.1", "gfx803", "tensorflow", ALL),
        ("5.2", "gfx1010", "tensorflow", ALL),
        ("5.2", "gfx1010", "pytorch", "rocblas rocfft rocrand rocsparse"),
        ("5.7.1", "gfx1031", "cupy", "rocsolver"),
        ("6.4", "gfx1150", "tensorflow", ALL),
        ("6.4", "gfx906", "pytorch", "rocblas rocrand rocsolver"),
        ("7.2", "gfx1201", "pytorch", "rocsolver"),
    ],
)
def test_only_what_is_loaded_and_lacking_is_rebuilt(rocm, gfx, framework, rebuilt):
    plan = resolve(Request(rocm=rocm, gfx=gfx, framework=framework)).plan
    assert plan.rebuild == tuple(rebuilt.split())


@pytest.mark.parametrize(("rocm", "warned"), [("3.5", False), ("3.8", True)])
def test_a_librarys_warning_comes_only_with_its_rebuild(rocm, warned):
    plan = resolve(Request(rocm=rocm, gfx="gfx803")).plan
    assert any("Tensile" in warning for warning in plan.warnings) == warned


@pytest.mark.parametrize(("gfx", "rebuilt"), [("gfx1030", False), ("gfx1010", True)])
def test_a_fix_for_the_compile_alone_causes_no_rebuild(gfx, rebuilt):
    plan = resolve(Request(rocm="6.0", gfx=gfx, framework="tensorflow")).plan
    assert ("rccl" in plan.rebuild, "rccl-forced-targets" in plan.fixes) == (rebuilt, rebuilt)


def test_a_library_that_a_package_brings_along_counts(tmp_path):
    (tmp_path / "frameworks").mkdir()
    (tmp_path / "frameworks/mine.yaml").write_text(
        "{format: 2, name: mine, components: [mine], smoke: cupy, build: [{libraries: [hipblas]}],"
        " releases: [{version: '1', rocm: [5.2.3], python: ['3.8'],"
        " sources: {mine: {git: 'http://127.0.0.1:1/mine', ref: main}}}]}"
    )
    plan = resolve(Request(gfx="gfx1010", framework="mine"), load_catalog([tmp_path])).plan
    assert plan.rebuild == ("rocblas", "rocsolver")


def options(library):
    """As CMake reads them: the last of a name counts."""
    words = command_of(library.stage, "Configure")
    return dict(word[2:].split("=", 1) for word in words if word.startswith("-D"))


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.parametrize(
    ("tarball", "rocm"),
    [("rocblas_5.5.1+dfsg.orig.tar.xz", "5.7.1"), ("rocblas_6.4.4.orig.tar.gz", "6.4")],
)
def test_rocblas_fixes(tarball, rocm, downloads, base_image, tmp_path):
    logic = [f"{LOGIC}/{folder}/*" for folder in ("r9nano", "hip", "vega10")]
    build_files = ["CMakeLists.txt", "tensile_tag.txt"]
    unpack(downloads, base_image, tarball, tmp_path, *logic, HOST, HANDLE, "cmake/*", *build_files)

    def mappings(folder):
        text = "".join(path.read_text() for path in sorted((tmp_path / LOGIC / folder).iterdir()))
        return re.findall(r"\bWorkGroupMapping: (\S+)", text)

    own = spec_of(rocm=rocm, gfx="gfx803", library="rocblas")
    # CMake would take a misspelt option without a word.
    paths = [tmp_path / "CMakeLists.txt", *(tmp_path / "cmake").glob("*.cmake")]
    known = set(re.findall(r"\w+", "".join(path.read_text() for path in paths)))
    named = {name for name in options(own.libraries[0]) if name.startswith(("Tensile_", "BUILD_"))}
    assert named <= known
    if rocm == "6.4":
        tensile = own.libraries[0].sources[1].origin.commit
        assert tensile == (tmp_path / "tensile_tag.txt").read_text().strip()

    # Both fixes are for all of ROCm 6, whose sources lie between these two.
    six = spec_of(rocm="6.4", gfx="gfx803", library="rocblas")
    before = {folder: mappings(folder) for folder in ("r9nano", "hip", "vega10")}
    apply_fix(six, "rocblas-workgroup-mapping", tmp_path)
    for folder in ("r9nano", "hip"):
        assert "8" in before[folder]
        assert mappings(folder) == ["1"] * len(before[folder])
    assert mappings("vega10") == before["vega10"]

    apply_fix(six, "rocblas-split-workspace", tmp_path)
    host = (tmp_path / HOST).read_text()
    assert re.search(r"(?s)gsu_malloc_by_size.{,200}hipMemsetAsync.{,900}launchKernels", host)
    checks_size = "requested_Workspace_Size <= gsu_workspace_size"
    assert (checks_size in (tmp_path / HANDLE).read_text()) == (rocm == "6.4")

    apply_fix(spec_of(rocm="5.1", gfx="gfx803"), "rocblas-r9nano-logic", tmp_path)
    assert {path.name for path in (tmp_path / LOGIC).iterdir()} == {"hip", "vega10"}


@pytest.mark.docker
@pytest.mark.network
def test_rccl_flushes_no_cache_on_navi(downloads, base_image, compiler_image, tmp_path):
    name = "src/collectives/device/prims_ll128.h"
    header = unpack(downloads, base_image, "rccl_5.4.3.orig.tar.gz", tmp_path, "src/*") / name

    def keep(state):
        flush = re.search(r"#if.*\n.*buffer_wbinvl1_vol.*\n#endif\n", header.read_text())[0]
        (tmp_path / f"{state}.cl").write_text(f"kernel void k(int tid) {{\n{flush}}}\n")

    keep("before")
    apply_fix(spec_of(rocm="5.4", gfx="gfx1010", library="rccl"), "rccl-navi-cache", tmp_path)
    keep("after")
    script = """
        for gfx in gfx1010 gfx906; do for state in before after; do
            clang-17 -target amdgcn--amdhsa -mcpu=$gfx -nogpulib -c -o k.o /case/$state.cl 2>&1 &&
                llvm-objdump-17 -d k.o
            echo @@@
        done; done
    """
    output = in_container(compiler_image, tmp_path, script)
    navi, navi_fixed, vega, vega_fixed, _ = output.split("@@@")
    assert "instruction not supported" in navi
    assert "s_endpgm" in navi_fixed
    assert "buffer_wbinvl1_vol" in vega
    assert vega_fixed == vega


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.long
def test_the_cmake_and_ninja_of_rocm_3_build_fortran(base_image, tmp_path):
    (library,) = spec_of(rocm="3.9", gfx="gfx803", library="rocsparse").libraries
    (tmp_path / "CMakeLists.txt").write_text("project(a Fortran)\nadd_executable(a a.f90)\n")
    (tmp_path / "a.f90").write_text("print *, 'compiled'\nend\n")
    (tmp_path / "ca.crt").write_bytes(certificates())
    script = f"""
        (apt-get update; apt-get install -y --no-install-recommends gfortran python3-venv) >&2
        python3 -m venv /venv; PATH=/venv/bin:$PATH
        pip install --cert /case/ca.crt {shlex.join(library.stage.requirements)} >&2
        (cmake -S /case -B /build -G Ninja; cmake --build /build) >&2; /build/a
    """
    assert in_container(base_image, tmp_path, script).split() == ["compiled"]


CONFIGURED = {
    "rccl": ("rccl_5.4.3.orig.tar.gz", "5.4"),
    "rocfft": ("rocfft_6.4.3.orig.tar.gz", "6.4"),
    "rocrand": ("rocrand_5.7.1.orig.tar.gz", "5.7.1"),
    "rocsparse": ("rocsparse_5.7.1.orig.tar.gz", "5.7.1"),
}


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.long
def test_real_sources_configure_for_the_target_alone(
    downloads, base_image, compiler_image, tmp_path
):
    """The recipes' own options for AMD's releases, with Debian's compiler in the place of AMD's."""
    # Debian's names for what AMD's compiler packages and pip bring; the rest is the recipes'.
    install = "apt-get install -y --no-install-recommends"
    tools = "cmake hipify-perl librocprim-dev librocm-smi-dev liboam-dev"
    script = [f"(apt-get update && {install} {tools}) >&2"]
    suffixes = {}
    for name, (tarball, rocm) in CONFIGURED.items():
        unpack(downloads, base_image, tarball, tmp_path / name, "*")
        spec = spec_of(rocm=rocm, gfx="gfx1012", native=True, library=name)
        stage = spec.libraries[0].stage
        suffixes[name] = stage.env["ROCM_LIBPATCH_VERSION"]
        words = ["env", *map("=".join, stage.env.items()), *command_of(stage, "Configure")]
        configure = shlex.join(word.replace(spec.prefix, "/usr") for word in words)
        script += [f"{install} {' '.join(set(stage.packages) - {'rocprim-dev'})} >&2"]
        script += [f"cp -r /case/{name} /; cd /{name}; {configure} >&2; cat build/build.ninja"]
        script += ["echo @@@"]
    builds = in_container(compiler_image, tmp_path, "\n".join(script)).split("@@@")
    for (name, suffix), build in zip(suffixes.items(), builds, strict=False):
        assert set(re.findall(r"(?:offload-arch|amdgpu-target)=(\S+)", build)) == {"gfx1012"}
        assert re.search(rf"lib{name}\.so\.\d+\.\d+\.{suffix}\b", build), name
