"""Published binaries, and what the real compiler, bundler and engine make."""

import re
import subprocess
import sys

import pytest

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild.audit import _archive, _stream, audit
from rocmbuild.errors import InputError
from tests.audit.conftest import outcome

COMPILE = r"""
set -e
cd /out
PATH=/usr/lib/llvm-17/bin:$PATH
echo '__attribute__((global)) void NAME(int *p) { *p = 1; }' > k.hip
hip() { clang++ -x hip -nogpulib -include hip/hip_runtime.h -O1 -fPIC "$@"; }
hip -c k.hip -DNAME=a --offload-arch=gfx803 --offload-arch=gfx906:xnack- -o a.o &
hip -c k.hip -DNAME=b --offload-arch=gfx906:xnack- -mcode-object-version=5 -o b.o
wait $!
clang++ -shared a.o -o libboth.so -lamdhip64
clang++ -shared -fuse-ld=lld a.o b.o -o libuneven.so -lamdhip64
llvm-objcopy --strip-sections libuneven.so libstripped.so
llvm-objcopy --only-keep-debug libboth.so libboth.debug
llvm-objcopy --dump-section .hip_fatbin=a.hipfb a.o
clang-offload-bundler --list --type=o --input=a.hipfb > a.list
llvm-readelf -d libboth.so > libboth.dynamic

for gpu in $(llc -march=amdgcn -mcpu=help 2>&1 | grep -oP 'Select the \Kgfx\w+'); do
    echo | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=$gpu -filetype=obj -o $gpu.hsaco
done

cat > cpu_feature_guard.cc <<'END'
__attribute__((noinline)) void check(int feature) { asm volatile("" :: "r"(feature)); }
__attribute__((noinline)) void other(int size) { asm volatile("" :: "r"(size + 1)); }
static int guard = (check(1), check(12), other(14), 0);
END
clang++ -O2 -shared -fPIC cpu_feature_guard.cc -o libtensorflow_framework.so
chmod -R a+rwX .
"""


@pytest.fixture(scope="module")
def compiled(compiler_image, tmp_path_factory):
    out = tmp_path_factory.mktemp("compiled")
    _client.call("run", "--rm", "-v", f"{out}:/out", compiler_image, "bash", "-c", COMPILE)
    return out


@pytest.mark.docker
def test_llvm_agrees_on_a_compiled_library(compiled):
    listed = set(re.findall(r"--(gfx\S+)", (compiled / "a.list").read_text()))
    needed = re.findall(r"\[(libamdhip64\S+)\]", (compiled / "libboth.dynamic").read_text())
    assert listed == {"gfx803", "gfx906:xnack-"}
    for name in ("libboth.so", "a.o", "a.hipfb"):
        report = audit(compiled / name, ["gfx803", "gfx906"], "5.7-debian")
        assert (report.verdict, set(report.files[0].target_ids)) == ("ok", listed)
        assert audit(compiled / name, ["gfx900"]).verdict == "fail"
    assert list(audit(compiled / "libboth.so").files[0].needs) == needed
    assert audit(compiled / "libboth.debug").files == ()


@pytest.mark.docker
@pytest.mark.parametrize("name", ["libuneven.so", "libstripped.so"])
def test_one_object_file_without_the_target_spoils_a_library(compiled, name):
    report = audit(compiled / name, ["gfx803", "gfx906"])
    assert outcome(report) == "fail partial-target"
    assert report.files[0].formats == ("code object v4", "code object v5")


@pytest.mark.docker
def test_machine_numbers_agree_with_llvm(compiled):
    objects = sorted(compiled.glob("gfx*.hsaco"))
    assert len(objects) > 30
    assert [audit(path).files[0].targets for path in objects] == [(p.stem,) for p in objects]


@pytest.mark.docker
def test_a_cpu_guard_is_read_from_its_calls(compiled):
    assert audit(compiled / "libtensorflow_framework.so").cpu_features == ("avx",)


@pytest.mark.docker
def test_an_image_local_and_saved(base_image, compiled, tmp_path, monkeypatch):
    container = _client.call("create", base_image, "true").strip()
    try:
        _client.call("cp", str(compiled / "libboth.so"), f"{container}:/opt/libboth.so")
        image = _client.call("commit", container).strip()
    finally:
        _client.call("rm", container)
    try:
        _client.call("save", "-o", str(tmp_path / "saved.tar"), image)
        saved = audit(tmp_path / "saved.tar", ["gfx803", "gfx900"])
        # Holding little makes the largest libraries come from the engine a second time.
        monkeypatch.setattr(_archive, "_HEAD_BYTES", 0)
        monkeypatch.setattr(_stream.Lookback, "TAIL", 4 << 20)
        local = audit(image, ["gfx803", "gfx900"])
        assert _client.call("ps", "-aq", "--filter", f"ancestor={image}") == ""
    finally:
        _engine.untag(image)
    assert (local.files, local.problems, local.warnings) == (saved.files, saved.problems, ())
    assert [problem.message for problem in local.problems] == [
        "/opt/libboth.so needs libamdhip64.so.5, which the image lacks.",
        "/opt/libboth.so has no code for gfx900, only for gfx803, gfx906.",
    ]
    with pytest.raises(InputError, match="no local image"):
        audit(image)


def fetched_wheel(downloads, spec, python, platform):
    pattern = spec.replace("-", "_").replace("==", "-") + f"-cp{python.replace('.', '')}-*.whl"
    if not any(downloads.glob(pattern)):
        options = ["--only-binary=:all:", "--python-version", python, "--platform", platform]
        command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", *options]
        subprocess.run([*command, "-d", downloads, spec], check=True)
    return next(downloads.glob(pattern))


def numbers(file):
    return " ".join(name.removeprefix("gfx") for name in file.targets)


@pytest.mark.network
def test_jax_with_its_compressed_bundles(downloads):
    wheel = fetched_wheel(downloads, "jax-rocm7-plugin==0.12.1", "3.12", "manylinux_2_27_x86_64")
    report = audit(wheel, ["gfx1030"], "7.0")
    assert (report.verdict, [file.bundles for file in report.files]) == ("ok", [1, 2, 1, 2])
    assert {len(file.targets) for file in report.files} == {27}
    assert audit(wheel, ["gfx1030"], "6.4").verdict == "fail"
    # The wheel has code for this card, but the libraries that it links probably have none.
    report = audit(wheel, ["gfx1012"], "7.0")
    assert report.verdict == "unknown"
    assert "rocBLAS, which ROCm 7.0 probably lacks for gfx1012" in report.problems[0].message


@pytest.mark.network
def test_cupy_for_rocm_5_0(downloads):
    wheel = fetched_wheel(downloads, "cupy-rocm-5-0==13.3.0", "3.10", "manylinux2014_x86_64")
    report = audit(wheel, ["gfx803"], "5.1")
    assert report.verdict == "ok"
    assert list(map(numbers, report.files)) == ["801 802 803 900 906 908 1010 1011 1012"] * 3
    report = audit(wheel, ["gfx1012"], "5.7-debian")
    assert report.verdict == "unknown"
    assert "rocBLAS, which ROCm 5.7-debian lacks for gfx1012" in report.problems[0].message


@pytest.mark.network
@pytest.mark.long
def test_tensorflow_refuses_a_card_whose_code_it_holds(downloads):
    wheel = fetched_wheel(downloads, "tensorflow-rocm==2.14.0.600", "3.10", "manylinux2014_x86_64")
    report = audit(wheel, ["gfx906", "gfx1030"], "6.0")
    assert [file.bundles for file in report.files] == [241 + 1149, 1]
    assert set(map(numbers, report.files)) == {"900 906 908 90a 1030 1100"}
    assert [(found.id, found.gfx) for found in report.problems] == [("not-allowed", "gfx1030")]
    assert report.cpu_features == ("avx",)


@pytest.mark.network
@pytest.mark.docker
def test_debians_rocrand(downloads, base_image):
    if not any(downloads.glob("librocrand1_5.7*.deb")):
        fetch = "apt-get update -qq && cd /out && apt-get download librocrand1"
        options = ["--rm", "--network=host", "-v", f"{downloads}:/out"]
        _client.call("run", *options, base_image, "sh", "-c", fetch)
    report = audit(next(downloads.glob("librocrand1_5.7*.deb")), ["gfx803"], "5.7-debian")
    assert report.verdict == "ok"
    assert list(map(numbers, report.files)) == ["803 900 906 908 90a 1010 1030 1100 1101 1102"]
