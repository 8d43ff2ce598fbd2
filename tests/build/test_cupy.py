"""The real thing: CuPy and rocRAND, compiled on Debian's ROCm and judged by LLVM's own tools."""

import os
import re
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from rocmbuild import _engine, _labels
from rocmbuild._engine import _client
from rocmbuild._files import sha256_of
from rocmbuild._network import ca_bundle
from rocmbuild.audit import audit
from rocmbuild.catalog import load_catalog
from tests.build.conftest import archive, in_image, running, start, wait_until
from tests.emulator.opcodes import opcodes_by_file, unemulated_opcodes
from tests.stack import write_files

pytestmark = [pytest.mark.docker, pytest.mark.network]

# For each library: the bundler's list of targets, and the processor in each code object's header.
ASK_LLVM = r"""
set -euo pipefail; PATH=/usr/lib/llvm-17/bin:$PATH; cd /tmp
for library in $(find /files -type f -name '*.so*'); do
    llvm-objcopy --dump-section=.hip_fatbin=bundle "$library" unused 2>/dev/null || continue
    for id in $(clang-offload-bundler --type=o --list --input=bundle | grep -v ^host); do
        clang-offload-bundler --type=o --unbundle --input=bundle --targets="$id" --output=code
        echo "$(basename "$library" | cut -d . -f 1) ${id##*--}" \
            "$(llvm-readobj --file-header code | grep -o 'GFX[0-9A-F]*' | tr A-Z a-z)"
    done
done
"""
GPU_MODULES = ("cub", "thrust", "_generator_api")
IN_THE_WHEEL = (*GPU_MODULES, "librocblas", "librocrand", "librocsolver")


@pytest.fixture
def by_llvm(compiler_image, tmp_path):
    def ask(artifact):
        opener = zipfile.ZipFile if artifact["name"].endswith(".whl") else tarfile.open
        with opener(artifact["path"]) as opened:
            opened.extractall(tmp_path)
        answer = in_image(compiler_image, ASK_LLVM, f"--volume={tmp_path}:/files:ro")
        assert answer.returncode == 0, answer.stderr
        return set(answer.stdout.splitlines())

    return ask


def test_the_wheels_kernels_are_gfx803(stock, by_llvm):
    (wheel,) = stock["wheels"]
    assert wheel["name"] == "cupy-13.6.0+rocm5.7.debian.gfx803-cp313-cp313-linux_x86_64.whl"
    assert by_llvm(wheel) == {f"{module} gfx803 gfx803" for module in IN_THE_WHEEL}


def test_the_record_says_what_went_in(stock):
    assert stock["sources"]["cupy"]["sha256"].startswith("3cba30ae")
    assert stock["packages"]["cupy-apt"]["hipcc"].startswith("5.7.1")
    assert stock["packages"]["image-pip"]["cupy"] == "13.6.0+rocm5.7.debian.gfx803"
    assert stock["lock"]["bootstrapped"]
    assert stock["smoke"] == []


def test_it_has_trained_mnist_on_the_software_gpu(stock):
    (result,) = stock["emulation"]
    assert (result["status"], result["emulated_gfx"], result["card"]) == (
        "emulated",
        "gfx803",
        None,
    )
    assert result["accuracy"] > 0.87
    assert result["drift"] < 1e-5
    assert result["skipped"] == []
    assert {"rocBLAS", "rocRAND", "rocThrust", "hipRTC"} < {c["library"] for c in result["checks"]}
    assert (stock["emulated"], stock["evidence"]) == (True, "built")


def test_a_bare_run_takes_the_image_that_is_here(stock, cli, tmp_path):
    done = cli("run", "--gfx=RX 580", "--python=3.13", "--rocm=5.7", "--no-gpu", "--print")
    assert f"Using {stock['image']}" in done.err
    assert stock["image"] in done.out


def test_extend_adds_packages_and_keeps_the_gpu_build(stock, cli, tmp_path):
    tag = "rocmbuild-tests/extended"
    (tmp_path / "r.txt").write_bytes("cupy-cuda12x==13.0\r\nCuPy>=12\r\nsix\r\n".encode("utf-16"))
    flags = ["--tag", tag, "-r", tmp_path / "r.txt", "--pip=uv", "--apt=tree", "--json"]
    made = cli("extend", stock["image"], *flags)
    assert made.json.get("left_out") == ["cupy-cuda12x==13.0", "CuPy>=12"], made.err
    assert made.json["audit"]["verdict"] == "ok"
    script = """set -e; tree --version >&2; python -c 'import six'
        python -m venv a; a/bin/pip install --upgrade 'cupy>=12' idna >&2
        uv venv b; uv pip install --python b 'cupy>=12' idna
        for one in a b; do
            $one/bin/python -c 'import cupy, idna; print(cupy.__file__, cupy.ones(3).sum())'
        done
    """
    tmp_path.chmod(0o777)
    trust = [f"--volume={ca_bundle()}:/ca:ro", "--env=SSL_CERT_FILE=/ca", "--env=PIP_CERT=/ca"]
    user = {"SUDO_UID": 1234, "SUDO_GID": 1234}
    how = ["--emulate", "--network=host", *trust]
    ran = cli("run", tag, *how, "--", "sh", "-c", script, cwd=tmp_path, env=user)
    refused = cli("extend", tag, "--tag", tag, "--pip=numpy==1.0", "--json")
    assert _engine.inspect_image(tag).id == made.json["image_id"]
    _engine.untag(tag)
    assert re.fullmatch(r"(/opt/venv/\S+ 3.0\n){2}", ran.out), ran.err
    assert (refused.code, "numpy==1.0" in refused.err) == (1, True)


def test_bench_on_the_software_gpu_reports_bounds(stock, cli):
    done = cli("bench", stock["image"], "--emulate")
    assert done.code == 0, done.out + done.err
    assert re.findall("GFLOPS|images a second", done.out) == ["GFLOPS"] * 3 + ["images a second"]
    assert re.search(r"single precision product .* (8|9)\d\.\d% +vector ALU", done.out)
    assert "not speeds" in done.out


def test_run_on_the_software_gpu(stock, cli, tmp_path):
    script = """
        python -c 'import cupy; print(cupy.cuda.Device().attributes["WarpSize"])'
        PYTHONPATH=/opt/rocmbuild python -m rocmbuild_smoke --command '["true"]' | tail -n 1
        exit 7
    """
    result = cli("run", stock["image"], "--emulate", "--", "sh", "-c", script, cwd=tmp_path)
    assert (result.code, result.out.split()[:2]) == (7, ["64", "emulated:"]), result.err
    for command in ("run", "smoke"):
        refused = cli(command, stock["image"], "--emulate", "--gfx", "RX 5700 XT", "--json")
        assert (refused.code, refused.json["error"]["id"]) == (2, "bad-gpu")


@pytest.fixture
def sabotaged(stock):
    name = f"rocmbuild-tests/sabotaged:{os.urandom(4).hex()}"

    def derive(*how, changes=()):
        container = name.replace("/", "-").replace(":", "-")
        script = f"--volume={Path(__file__).with_name('sabotage.py')}:/sabotage.py:ro"
        try:
            _client.call(
                "run", f"--name={container}", script, stock["image"], "python", "/sabotage.py", *how
            )
            _client.call("commit", *(f"--change={line}" for line in changes), container, name)
        finally:
            _engine.remove_container(container)
        return name

    yield derive
    _engine.untag(name)


@pytest.mark.parametrize(
    ("how", "blame"),
    [
        ("remove librocblas", r"ImportError.*librocblas\.so"),
        ("remove_headers", r"Checking compiling a kernel \(hipRTC\) raised"),
        ("store_to_null", r"stopped while checking matrix products \(rocBLAS\).*Cijk_"),
        pytest.param(
            "add_in_place_of_multiplying",
            r"Wrong results on gfx803 from matrix products \(rocBLAS\)",
            marks=pytest.mark.long,
        ),
    ],
)
def test_a_sabotaged_image_fails_and_the_right_part_is_blamed(sabotaged, cli, how, blame):
    # The damage is done to rocBLAS's own kernels.
    image = sabotaged(*how.split(), changes=["ENV ROCMBUILD_PRODUCTS=stock"])
    result = cli("smoke", image, "--emulate", "--json")
    assert (result.code, result.json["status"]) == (1, "failed")
    assert re.search(blame, result.json["message"]), result.json["message"]


def test_an_earlier_releases_image_fails_for_its_attributes(sabotaged, cli, tmp_path):
    image = sabotaged("as_first_released", changes=[f'LABEL {_labels.SMOKE_FORMAT}=""'])
    result = cli("smoke", image, "--emulate", "--json")
    assert (result.code, result.json["status"]) == (1, "failed")
    assert "from device attributes (CuPy 13.6.0" in result.json["message"]
    inside = cli("run", image, "--emulate", "--", "rocmbuild-smoke", cwd=tmp_path)
    assert inside.code == 1
    assert "device attributes (CuPy" in inside.out


def test_only_the_portable_kernels_are_in_rocblas_index(stock):
    index = "/usr/lib/x86_64-linux-gnu/rocblas/*/library/TensileLibrary.dat"
    found = in_image(stock["image"], f"grep -aoE '_ISA[0-9a]+_' {index} | sort -u")
    assert found.stdout == "_ISA000_\n"
    assert "python3-msgpack" not in stock["packages"]["image-apt"]


def test_the_image_is_tagged_labelled_and_without_build_tools(stock):
    image = _engine.inspect_image("rocmbuild/cupy:13.6.0-rocm5.7-debian-py3.13-gfx803")
    assert image.id == stock["image_id"]
    assert image.labels[_labels.GFX] == "gfx803"
    assert image.labels[_labels.DIGEST] == stock["plan"]["digest"]
    assert not [name for name in image.env if re.search("HSA_OVERRIDE|(?i:proxy)|CERT", name)]
    tools = "command -v hipcc clang clang-17 gcc g++ cc ld cmake git ccache cython"
    assert in_image(stock["image"], tools).stdout == ""


def test_the_smoke_test_says_that_there_is_no_gpu(stock):
    assert in_image(stock["image"], "rocmbuild-smoke", "--network=none").returncode == 3


def test_the_software_gpu_knows_every_opcode_of_the_image(stock, gpu_library, tmp_path):
    found = opcodes_by_file(stock["image"], "gfx803", tmp_path)
    libraries = {f"libroc{name}" for name in ("blas", "solver", "sparse", "rand", "fft")}
    assert {name.partition(".")[0] for name in found} >= {*libraries, "Kernels", *GPU_MODULES}
    assert len(set().union(*found.values())) > 300
    assert unemulated_opcodes(found, gpu_library, "gfx803") == {}


def test_pip_cannot_replace_the_build_and_a_user_can_work(stock):
    bundle = os.environ.get("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt")
    online = ["--network=host", f"--volume={bundle}:/ca.pem:ro", "--env=PIP_CERT=/ca.pem"]
    attempts = """
        for what in '--force-reinstall cupy' 'cupy==13.5.1' cupy-cuda12x cupy-rocm-5-0; do
            pip install --retries 0 $what >/dev/null 2>&1 && echo "installed $what"
        done
        pip install --quiet --upgrade cupy && pip list --format freeze | grep -i ^cupy
    """
    assert in_image(stock["image"], attempts, *online).stdout == (
        "cupy==13.6.0+rocm5.7.debian.gfx803\n"
    )
    work = "pip install --quiet six && touch file && python -c 'import cupy, six; print(six)'"
    as_user = in_image(stock["image"], work, "--user=4321:4321", *online)
    assert "/home/user/.local/" in as_user.stdout, as_user.stderr


def test_the_fixed_rocrand_is_exported_and_is_the_one_that_cupy_loads(stock, by_llvm, tmp_path):
    assert by_llvm(archive(stock, "rocrand")) == {"librocrand gfx803 gfx803"}
    (exported,) = tmp_path.glob("usr/lib/*/librocrand.so.1.*")
    maps = (
        "import cupy.random, cupy_backends.cuda.libs.curand; print(open('/proc/self/maps').read())"
    )
    loaded = f"""sha256sum $(python -c "{maps}" | grep -o '/.*librocrand.*' | sort -u)"""
    assert in_image(stock["image"], loaded).stdout.split()[::2] == [sha256_of(exported)]


# Three real GPU files, one at a time. After the second, the first attempt waits to be killed.
THREE_FILES = """
cmake_minimum_required(VERSION 3.16)
project(rocsparse CXX)
add_compile_options(--offload-arch=${GPU_TARGETS} -DTOKEN=@TOKEN@)
add_library(early OBJECT a.cpp b.cpp)
set_property(TARGET early PROPERTY POSITION_INDEPENDENT_CODE ON)
add_custom_target(pause COMMAND sh -c "mkdir /cache/logs/@TOKEN@ && sleep 600.@TOKEN@; true"
                  VERBATIM)
add_library(rocsparse SHARED c.cpp $<TARGET_OBJECTS:early>)
add_dependencies(pause early)
add_dependencies(rocsparse pause)
target_link_options(rocsparse PRIVATE --offload-arch=${GPU_TARGETS})
set_property(TARGET rocsparse PROPERTY SOVERSION 0)
set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "env CCACHE_STATSLOG=/tmp/outcomes")
install(TARGETS rocsparse)
install(CODE "file(READ /tmp/outcomes said)\\nmessage(\\${said})")
"""


@pytest.mark.long
def test_after_kill_9_only_unfinished_files_are_compiled(stock, build, base_image, tmp_path):
    token = str(int.from_bytes(os.urandom(4), "big"))
    kernel = "#include <hip/hip_runtime.h>\n__global__ void {}(int *x) {{ *x = TOKEN; }}\n"
    files = {f"{name}.cpp": kernel.format(name) for name in "abc"}
    files["CMakeLists.txt"] = THREE_FILES.replace("@TOKEN@", token)
    source = write_files(tmp_path / "source", files)
    flags = ["--gfx=gfx803", "--library=rocsparse", f"--source=rocsparse={source}"]
    common = ["--rocm=5.7-debian", f"--base-image={base_image}", f"--out={tmp_path}"]
    with start(["build", *common, *flags]) as first:
        wait_until(lambda: running(f"^sleep 600.{token}") or first.poll() is not None)
        first.kill()
        assert first.wait() == -9, first.stderr.read()
    wait_until(lambda: not running(f"sleep 600.{token}"))
    log = Path(build(*flags)["folder"], "build.log").read_text()
    outcomes = dict(re.findall(r"^# \S*?(\w+)\.cpp\n(\w+)", log, re.MULTILINE))
    assert outcomes == {"a": "direct_cache_hit", "b": "direct_cache_hit", "c": "cache_miss"}


@pytest.mark.long
def test_the_catalogs_targets_are_those_of_debians_libraries(stock, cli, base_image, tmp_path):
    cli("render", "--rocm", "5.7-debian", "--gfx", "803", "--framework", "cupy", "--out", tmp_path)
    name = "rocmbuild-tests/debian-rocm:whole"
    base = f"--build-arg=BASE_IMAGE={base_image}"
    _client.call(
        "build", base, "--build-arg=REFRESHED=", "--target=rocm", "-t", name, str(tmp_path)
    )
    try:
        files = audit(name).files
    finally:
        subprocess.run(["docker", "rmi", name], capture_output=True)
    for library, claim in load_catalog().rocm["5.7-debian"].libraries.items():
        found = [file for file in files if Path(file.path).name.startswith(f"lib{library}.so")]
        assert {one for file in found for one in file.target_ids} == set(claim.targets), library


@pytest.mark.long
def test_rocrand_alone_for_a_card_that_debians_lacks(build, by_llvm):
    record = build("--gfx", "gfx1012", "--native", "--library", "rocrand")
    assert (record["image"], record["wheels"]) == (None, [])
    assert by_llvm(archive(record, "rocrand")) == {"librocrand gfx1012 gfx1012"}


@pytest.mark.long
def test_another_python(stock, build, by_llvm):
    record = build("--gfx", "gfx803", "--framework", "cupy", "--python", "3.11")
    assert "-cp311-" in record["wheels"][0]["name"]
    assert by_llvm(record["wheels"][0]) == {f"{module} gfx803 gfx803" for module in IN_THE_WHEEL}
    shown = in_image(record["image"], "python -c 'import cupy, sys; print(sys.version)'")
    assert shown.stdout.startswith("3.11.")


@pytest.mark.long
def test_a_second_target_gets_its_own_code_and_trains_with_it(stock, build, by_llvm):
    record = build("--gfx", "gfx1010", "--framework", "cupy")
    assert by_llvm(record["wheels"][0]) == {f"{module} gfx1010 gfx1010" for module in IN_THE_WHEEL}
    assert [(one["status"], one["emulated_gfx"]) for one in record["emulation"]] == [
        ("emulated", "gfx1010")
    ]
