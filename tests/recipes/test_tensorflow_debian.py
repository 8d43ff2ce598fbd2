"""TensorFlow on Debian's ROCm: its plan, and the program that replaces the wheel's GPU code.

The program works on a small library that the real compiler makes, with the parts that it looks for
in AMD's. `smoke --full` runs the real wheel.
"""

import ctypes
import struct
import subprocess
import zipfile
from dataclasses import replace

import pytest
from msgspec import msgpack
from retarget import bundles, device_files, gate, generator, graft, host, inventory, jobs, pack
from retarget.elf import Elf
from retarget.places import BuildError, Places

from rocmbuild.plan import Request, resolve
from tests.recipes.upstream import spec_of
from tests.stack import DIFF, write_files

STACK = {"rocm": "5.7-debian", "gfx": "gfx803", "framework": "tensorflow"}


def test_the_plan_says_whose_host_half_it_is():
    resolution = resolve(Request(**STACK))
    wheel = next(one for one in resolution.spec.sources if one.name == "amd-wheel")
    (warning,) = (one for one in resolution.plan.warnings if "host half" in one)
    assert f"AMD's binary from tensorflow-rocm {wheel.origin.file.split('-')[1]}" in warning


def test_it_is_the_default_since_it_has_been_built_and_run():
    assert resolve(Request(gfx="gfx803")).plan.name == resolve(Request(**STACK)).plan.name


def test_nothing_of_the_bazel_build_applies():
    resolution = resolve(Request(**STACK | {"gfx": "gfx803,gfx1010,gfx1030"}))
    (component,) = resolution.spec.components
    assert [one.name for one in component.sources] == ["tensorflow", "amd-wheel", "retarget"]
    assert all("retarget" in step.run for step in component.stage.steps)
    own = [name for name in resolution.plan.fixes if name.startswith("tensorflow")]
    assert all(name.startswith("tensorflow-debian-") for name in own)


def test_it_shares_its_rocm_layers_with_cupy():
    tensorflow, cupy = spec_of(**STACK), spec_of(**STACK | {"framework": "cupy"})
    assert (tensorflow.runtime, tensorflow.sdk) == (cupy.runtime, cupy.sdk)


def test_a_patch_goes_to_the_source_unless_it_names_the_wheel(tmp_path):
    write_files(tmp_path, {"my.patch": DIFF})
    for prefix, wanted in (("", "tensorflow"), ("amd-wheel=", "amd-wheel")):
        sources = spec_of(**STACK, patches=(f"{prefix}{tmp_path}/my.patch",)).sources
        patched = [one.name for one in sources if any("user-" in fix.id for fix in one.fixes)]
        assert patched == [wanted]


def test_shares_are_even_and_cover_all():
    costs = {f"file{number}": 1 + number % 7 for number in range(50)}
    shares = [jobs.share(costs, f"{number}/3") for number in (1, 2, 3)]
    assert sorted(name for share in shares for name in share) == sorted(costs)
    totals = [sum(map(costs.get, share)) for share in shares]
    assert max(totals) - min(totals) <= 1


def test_every_failed_compile_is_shown(capsys):
    with pytest.raises(BuildError, match="2 of 3"):
        jobs.run_all(lambda code: jobs.run("sh", "-c", f"exit {code}"), [1, 0, 2], 2)
    assert capsys.readouterr().out.count("This command failed") == 2


def test_a_bundle_needs_exactly_one_source(tmp_path):
    write_files(tmp_path, {"a/one.cu.cc": "", "a/two.cu.cc": "", "b/two.cu.cc": ""})
    assert device_files.find_sources(["one.cu.cc"], [tmp_path])["one.cu.cc"].parent.name == "a"
    with pytest.raises(BuildError, match=r"2 named two\.cu\.cc, 0 named none\.cu\.cc"):
        device_files.find_sources(["two.cu.cc", "none.cu.cc"], [tmp_path])


def test_code_objects_are_read_from_a_printed_module():
    module = rb'global @Abs_kernel_blob("\7FELF\\41\22\00") global @Abs_name("Abs\00")'
    assert generator.code_objects_in(module) == {"Abs_kernel_blob": b'\x7fELF\\41"\0'}


def code_object(mark=b"", **kernels):
    """Only what is read: the note that lists each kernel with its arguments' sizes."""

    def described(name, sizes):
        kinds = [*(("by_value", size) for size in sizes), ("hidden_none", len(mark))]
        arguments = [{".value_kind": kind, ".size": size, ".offset": 0} for kind, size in kinds]
        return {".name": name, ".args": arguments}

    listed = msgpack.encode({"amdhsa.kernels": [described(*one) for one in kernels.items()]})
    note = struct.pack("<III8s", 7, len(listed), 32, b"AMDGPU") + listed
    names = b"\0.note\0.dynsym\0.dynstr\0"
    rows = [(0, 64, len(names)), (1, 64 + len(names), len(note)), (7, 0, 0), (15, 0, 0)]
    table = b"".join(struct.pack("<I20xQQ24x", *row) for row in rows)
    start = 64 + len(names) + len(note)
    header = struct.pack("<40sQ12xHH", b"\x7fELF\2\1\1\x40", start, len(rows), 0)
    return header + names + note + table + mark


def amds_bundle(**kernels):
    code = code_object(b"AMD's own code", **kernels)
    return ",".join(
        map(str, bundles.make_bundle(dict.fromkeys(["gfx900", "gfx906", "gfx908"], code)))
    )


def device_file(**kernels):
    return f"""
    __attribute__((section(".hip_fatbin"))) static const unsigned char code[] =
        {{{amds_bundle(**kernels)}}};
    __attribute__((section(".hipFatBinSegment"), used)) static const void *wrapper[3] = {{0, code}};
    extern int registered;
    __attribute__((constructor)) static void __hip_module_ctor(void) {{ ++registered; }}
    """


HOST_CODE = f"""
#include <string.h>
int registered;
const unsigned char Abs_kernel_blob[] = {{{amds_bundle(Abs_kernel=[8])}}};
static int found;
__attribute__((noipa)) static void offer(const char *card, const char *name) {{
    found |= !strcmp(card, name);
}}
int BaseGPUDeviceFactory17GetValidDeviceIds(const char *card) {{
    found = 0;
    {"".join(f'offer(card, "{name.decode()}");' for name in host._AMDS_LIST)}
    return found;
}}
"""
TARGETS = ["gfx803", "gfx1010:xnack-"]
COMPILED = {"sum.cu.cc": {"sum": [8, 4], "extra": []}, "Abs_kernel_blob": {"Abs_kernel": [8]}}


@pytest.fixture
def places(tmp_path):
    places = Places(wheel=tmp_path / "wheel", work=tmp_path / "work")
    files = {"sum.cu.cc": device_file(sum=[8, 4]), "cwise_op_gpu_fma.cu.cc": device_file(fma=[8])}
    write_files(tmp_path, files | {"host.c": HOST_CODE})
    places.package.mkdir(parents=True)
    command = ["gcc", "-xc", "-O1", "-shared", "-fPIC", *files, "host.c", "-o"]
    subprocess.run([*command, places.wheel / host.KERNELS], cwd=tmp_path, check=True)
    return places


def grafted(places, compiled=COMPILED, targets=TARGETS):
    """Return the slots, and where the targets' names lie."""
    slots = inventory.find_slots(places.wheel)
    for target in targets:
        folder = places.work / target
        folder.mkdir(parents=True)
        for name, kernels in compiled.items():
            places.code_object(target, name).write_bytes(code_object(**kernels))
    return slots, graft.graft(places, host.KERNELS, slots, targets)


def test_the_graft_leaves_only_new_code_and_the_host_takes_only_its_targets(places):
    slots, names = grafted(places)
    library = places.wheel / host.KERNELS
    elf = Elf.open(library, writable=True)
    host.switch_off(elf, {"cwise_op_gpu_fma.cu.cc"})
    host.allow(elf, list(names.values()))
    assert list(gate.faults(places.wheel, slots, TARGETS)) == []
    assert b"AMD's own code" not in library.read_bytes()
    loaded = ctypes.CDLL(str(library))
    assert ctypes.c_int.in_dll(loaded, "registered").value == 1
    cards = [b"gfx803", b"gfx1010", b"gfx900", b"gfx1030"]
    assert list(map(loaded.BaseGPUDeviceFactory17GetValidDeviceIds, cards)) == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sum.cu.cc": {}}, r"sum\.cu\.cc for gfx803 lacks sum"),
        ({"sum.cu.cc": {"sum": [8, 8]}}, "by_value of 8 at 0.*expects.*by_value of 4"),
        ({"Abs_kernel_blob": {"Neg_kernel": [8]}}, "lacks Abs_kernel"),
    ],
)
def test_the_gate_stops_at_a_kernel_that_is_missing_or_differs(places, change, words):
    slots, _ = grafted(places, COMPILED | change)
    with pytest.raises(BuildError, match=words):
        gate.check(places.wheel, slots, TARGETS)


def test_the_gate_finds_what_is_left_of_amds_code(places):
    slots = inventory.find_slots(places.wheel)
    faults = "\n".join(gate.faults(places.wheel, slots, TARGETS))
    assert "sum.cu.cc holds code for gfx900, gfx906, gfx908" in faults
    assert "cwise_op_gpu_fma.cu.cc still holds some of AMD's code" in faults
    grafted(places)
    unknown = [replace(slot, size=0) if slot.is_generated else slot for slot in slots]
    assert "holds AMD's code at" in "\n".join(gate.faults(places.wheel, unknown, TARGETS))


# AMD's function in small: it copies the target's name to the stack, and compares five letters.
IS_GFX10 = """
    .globl _7functor7isGfx10E
    .type _7functor7isGfx10E, @function
_7functor7isGfx10E:
    push %rbx; sub $0x200, %rsp; mov (%rdi), %rax; mov %rax, 0x188(%rsp); xor %ebx, %ebx
    test %al, %al; jne 1f; jmp 2f
1:  lea 0x188(%rsp), %rsi; cmpl $0x31786667, (%rsi); jne 2f; cmpb $0x30, 4(%rsi); sete %bl
2:  mov %ebx, %eax; add $0x200, %rsp; pop %rbx; ret
    .size _7functor7isGfx10E, . - _7functor7isGfx10E
    .section .note.GNU-stack, "", @progbits
"""


def test_every_target_with_32_lanes_gets_the_narrow_reductions(tmp_path):
    def narrow(library):
        is_narrow = ctypes.CDLL(str(library))._7functor7isGfx10E
        names = (b"gfx803", b"gfx90a", b"gfx1010", b"gfx1100")
        return [bool(is_narrow(name.ljust(8, b"\0"))) for name in names]

    for name in ("stock.so", "fixed.so"):
        command = ["gcc", "-shared", "-xassembler", "-", "-o", tmp_path / name]
        subprocess.run(command, input=IS_GFX10.encode(), check=True)
    host.narrow_waves(Elf.open(tmp_path / "fixed.so", writable=True))
    assert narrow(tmp_path / "stock.so") == [False, False, True, False]
    assert narrow(tmp_path / "fixed.so") == [False, False, True, True]


def test_code_that_does_not_fit_is_refused(places):
    with pytest.raises(BuildError, match="fewer targets"):
        grafted(places, targets=["gfx803", "gfx900", "gfx906", "gfx1010"])


def test_a_host_without_the_expected_parts_is_refused(places):
    elf = Elf.open(places.wheel / host.KERNELS, writable=True)
    with pytest.raises(BuildError, match=r"no constructor of other\.cc"):
        host.switch_off(elf, {"other.cc"})
    with pytest.raises(BuildError, match="does not read ROCM_PATH"):
        host.rename_variable(elf)


def test_the_packed_wheel_has_the_releases_version_and_claims_no_other_system(tmp_path):
    files = {
        "METADATA": "Name: a\nVersion: 2.14.0.600\n",
        "WHEEL": "Tag: py3-none-manylinux2014_x\n",
    }
    write_files(tmp_path / "wheel/a-2.14.0.600.dist-info", files)
    wheel = pack.pack(tmp_path / "wheel", "2.14.0", tmp_path)
    assert wheel.name == "a-2.14.0-py3-none-linux_x.whl"
    with zipfile.ZipFile(wheel) as archive:
        assert archive.read("a-2.14.0.dist-info/METADATA") == b"Name: a\nVersion: 2.14.0\n"
        assert archive.read("a-2.14.0.dist-info/WHEEL") == b"Tag: py3-none-linux_x\n"
