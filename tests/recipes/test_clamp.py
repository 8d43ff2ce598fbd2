"""The edit that keeps gfx803's clamp in AMD's compilers, on conda-forge's builds of the same."""

import re
import runpy
import shutil
import subprocess

import pytest

from rocmbuild._paths import DATA
from rocmbuild.build._render import dockerfile
from rocmbuild.plan import Request, resolve
from tests.conda import conda_package

SCRIPT = DATA / "patches/amd-compiler-clamp/keep_clamp.py"
KEEP_CLAMP = runpy.run_path(str(SCRIPT))


def copy_with_libraries(prefix, name, to):
    listed = subprocess.check_output(["ldd", prefix / name], text=True)
    for folder in ("bin", "lib"):
        (to / folder).mkdir(parents=True, exist_ok=True)
    shutil.copy(prefix / name, to / name)
    for path in re.findall(rf"=> ({re.escape(str(prefix))}\S+)", listed):
        if not (to / "lib" / path.rpartition("/")[2]).exists():
            shutil.copy(path, to / "lib")


def llvm_12(downloads, rocm):
    """Return a copy of the tools, as ROCm's folder `llvm`."""
    for package, tools in (("llvm-tools", "llc llvm-objdump"), ("clang", "clang"), ("lld", "lld")):
        prefix = conda_package(downloads, f"{package} ==12.0.1")
        for tool in tools.split():
            copy_with_libraries(prefix, f"bin/{tool}", rocm / "llvm")
    return rocm / "llvm"


@pytest.mark.network
@pytest.mark.long
def test_each_compiler_loses_the_clamp_until_it_is_edited(downloads, tmp_path):
    llvm = llvm_12(downloads, tmp_path)
    comgr = conda_package(downloads, "rocm-comgr ==6.0.2")
    copy_with_libraries(comgr, "lib/libamd_comgr.so.2", llvm)
    (tmp_path / "lib").symlink_to("llvm/lib")
    python = conda_package(downloads, "python 3.6.* *_cp*") / "bin/python"

    def run(*options):
        return subprocess.run([python, SCRIPT, tmp_path, *options], capture_output=True, text=True)

    source, result = tmp_path / "example.bc", tmp_path / "example.o"
    assemble = [llvm / "bin/clang", *KEEP_CLAMP["CLANG_OPTIONS"], "-emit-llvm", "-xir", "-"]
    subprocess.run([*assemble, "-o", source], input=KEEP_CLAMP["EXAMPLE"], text=True, check=True)
    commands = KEEP_CLAMP["compilers"](tmp_path, source, result).values()
    assert [KEEP_CLAMP["keeps_clamp"](tmp_path, command, result) for command in commands] == [
        False
    ] * 4
    stock = run()
    assert stock.returncode == 1
    assert "clang drops the clamp" in stock.stderr

    edited = run("--edit")
    assert (edited.returncode, edited.stdout.count("keeps the clamp")) == (0, 4), edited.stderr
    assert run().returncode == 0
    assert "Edited" not in run("--edit").stdout

    # Where the function is not found, as in a stripped comgr, the build stops.
    (llvm / "lib/libLLVM-17.so").unlink()
    (tmp_path / "hidden").mkdir()
    shutil.copy(comgr / "lib/libLLVM-17.so", tmp_path / "hidden")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LD_LIBRARY_PATH", str(tmp_path / "hidden"))
        stripped = run("--edit")
    assert stripped.returncode == 1
    assert "libamd_comgr.so.2 drops the clamp" in stripped.stderr


def stages(**request):
    texts = re.split(r"\n(?=FROM )", dockerfile(resolve(Request(**request))))
    return {found[1]: text for text in texts if (found := re.match(r"FROM .* AS (.*)", text))}


@pytest.mark.parametrize("what", [{"framework": "tensorflow"}, {"library": "rocrand"}])
@pytest.mark.parametrize("rocm", ["3.7", "3.9", "5.1"])
def test_the_edit_comes_before_every_compile(rocm, what):
    def edits(gfx):
        return stages(rocm=rocm, gfx=gfx, **what)["sdk"].count("--edit")

    assert (edits("gfx803"), edits("gfx803,gfx900"), edits("gfx900")) == (1, 1, 0)


@pytest.mark.parametrize("wheels", [(), ("tensorflow-rocm==2.3.2",)])
def test_the_image_gets_the_edited_compilers_and_checks_them(wheels):
    found = stages(rocm="3.9", gfx="gfx803", wheels=wheels)
    assert found["sdk"].index("image.listing") < found["sdk"].index("--edit")
    assert "COPY --from=sdk /fixed/ /" in found["rocm-fitted"]
    assert "compilers keep the clamp" in found["image"]
