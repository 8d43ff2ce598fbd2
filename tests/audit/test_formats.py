import struct

import pytest

from rocmbuild.audit._stream import CHUNK
from tests.audit.conftest import outcome
from tests.audit.forge import ERAS, bundle, code_object, compressed, fatbin, library, raw_bundle

ID = "hipv4-amdgcn-amd-amdhsa--"


def holding(*bundles, **options):
    return library(sections={".hip_fatbin": fatbin(*bundles)}, **options)


@pytest.mark.parametrize("era", ERAS)
def test_every_bundle_of_every_era_counts(check, era):
    bundles = [bundle("gfx803", "gfx900", era=era)] * 3 + [bundle("gfx900", era=era)]
    section = ".kernel" if era == "hcc" else ".hip_fatbin"
    report = check(library(sections={section: fatbin(*bundles, align=ERAS[era][2])}), "gfx803")
    (file,) = report.files
    assert (file.bundles, file.targets, file.partial_targets) == (4, ("gfx900",), ("gfx803",))
    assert outcome(report) == "fail partial-target"
    assert "1 of its 4 bundles" in report.problems[0].message


@pytest.mark.parametrize("method", [0, 1])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_compressed_bundles_follow_each_other(check, version, method):
    both, single = (
        compressed(bundle(*t), version, method) for t in (["gfx803", "gfx900"], ["gfx900"])
    )
    (file,) = check(library(sections={".hip_fatbin": both + single + bytes(99) + both})).files
    assert (file.bundles, file.targets) == (3, ("gfx900",))
    assert f"compressed bundle v{version}" in file.formats


def test_bundles_in_rodata_count_and_names_without_code_do_not(check):
    strings = b"__CLANG_OFFLOAD_BUNDLE__\0CCOB\0hipv4-amdgcn-amd-amdhsa--gfx1030\0"
    rodata = strings + bundle("gfx900", era="hip", version=4) + strings
    (file,) = check(library("gfx803", "gfx900", sections={".rodata": rodata})).files
    assert (file.bundles, file.targets, file.partial_targets) == (2, ("gfx900",), ("gfx803",))


def test_a_magic_is_found_across_any_chunk_boundary(check):
    start = library(sections={".rodata": bundle("gfx900")}).index(b"__CLANG")
    for overlap in range(26):
        filler = b"\1" * (4096 + CHUNK - start - overlap)
        assert check(library(sections={".rodata": filler + bundle("gfx900")})).files[0].bundles == 1


@pytest.mark.parametrize(
    ("held", "asked", "expected"),
    [
        ("gfx906", "gfx906:sramecc+:xnack+", "ok"),
        ("gfx906:xnack-", "gfx906", "ok"),
        ("gfx906:xnack-", "gfx906:sramecc+:xnack-", "ok"),
        ("gfx906:xnack-", "gfx906:xnack+", "fail wrong-features"),
        ("gfx906:sramecc-", "gfx906:sramecc+", "fail wrong-features"),
        ("gfx906:xnack+", "gfx906", "unknown depends-on-features"),
        ("gfx906:sramecc+", "gfx906:xnack-", "unknown depends-on-features"),
        ("gfx906:sramecc+ gfx906:sramecc-", "gfx906", "ok"),
        ("gfx10-3-generic", "gfx1032", "ok"),
        ("gfx10-3-generic", "gfx1010", "fail missing-target"),
        ("gfx9-generic", "gfx90c", "ok"),
        ("gfx9-generic", "gfx908", "fail missing-target"),
        ("gfx9-generic:xnack+", "gfx906:xnack-", "fail wrong-features"),
        ("gfx803", "RX 580", "ok"),
        ("gfx803", "gfx803,gfx801", "fail missing-target"),
    ],
)
def test_what_the_runtime_accepts(check, held, asked, expected):
    assert outcome(check(library(*held.split()), asked)) == expected


def test_features_are_ignored_by_the_runtimes_that_ignored_them(check):
    old = bundle("gfx906", era="hip")
    assert check(holding(old, needs=["libamdhip64.so.3"]), "gfx906:sramecc+").verdict == "ok"
    assert outcome(check(holding(old), "gfx906:sramecc+", rocm="4.5")) == "fail wrong-features"


@pytest.mark.parametrize(
    ("code", "rocm", "verdict"),
    [
        (bundle("gfx900", version=5), "5.7.1", "ok"),
        (bundle("gfx900", version=5), "5.1", "unknown"),
        (bundle("gfx900", version=5), "4.5", "fail"),
        (bundle("gfx900", version=6), "5.7-debian", "fail"),
        (bundle("gfx900", version=7), None, "unknown"),
        (bundle("gfx900", era="hcc"), "5.0", "fail"),
        (bundle("gfx900"), "3.10", "fail"),
        (compressed(bundle("gfx900")), "5.7", "fail"),
        (compressed(bundle("gfx900")), "7", "ok"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_formats_against_releases(check, code, rocm, verdict):
    assert check(holding(code), "gfx900", rocm=rocm).verdict == verdict


DOUBTFUL = {
    "spirv": holding(raw_bundle({"hip-spirv64-amd-amdhsa--amdgcnspirv": b"\3\2#\7"})),
    "bitcode": holding(raw_bundle({ID + "gfx803": b"BC\xc0\xde"})),
    "foreign entry": holding(raw_bundle({"hip-future-chip": b"code"})),
    "kpack": library(sections={".hip_fatbin": bytes(64), ".rocm_kpack_ref": b"\x80"}),
    "kpack archive": b"KPAK" + bytes(60),
    "blank section": library(sections={".hip_fatbin": bytes(64)}),
    "unknown after known": holding(bundle("gfx803"), b"NEWFORMAT"),
    "unknown before known": holding(b"NEWFORMAT", bundle("gfx803")),
    "future compression": holding(bundle("gfx803"), compressed(bundle("gfx803"), version=4)),
    "wrappers alone": library(sections={".hipFatBinSegment": bytes(24)}),
    "new machine": code_object("gfx803", machine=0xEE),
    "embedded object": library(sections={".rodata": code_object("gfx900")}),
    "no code": library(needs=["libamdhip64.so.6"]),
    "text": b"Just some words.\n",
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_what_cannot_be_judged_is_unknown(check, name):
    assert check(DOUBTFUL[name], "gfx803").verdict == "unknown"
    if name not in ("spirv", "embedded object", "no code"):
        assert check(DOUBTFUL[name]).verdict == "unknown"


@pytest.mark.parametrize("payload", [code_object("gfx900"), bytes(200), b""], ids=len)
def test_a_label_without_its_code_serves_nobody(check, payload):
    report = check(holding(raw_bundle({ID + "gfx803": payload})), "gfx803", "gfx900")
    assert outcome(report) == "fail missing-target missing-target"
    assert report.files[0].targets == ()


def test_padding_may_lead_a_section(check):
    assert check(holding(bytes(40), bundle("gfx803")), "gfx803").verdict == "ok"


@pytest.mark.parametrize(
    "content",
    [code_object("gfx906:xnack-", 5), bundle("gfx906"), compressed(bundle("gfx906"))],
    ids=len,
)
def test_loose_code(check, content):
    assert check(content, "gfx906").verdict == "ok"
    assert outcome(check(content, "gfx900")) == "fail missing-target"


def test_a_declared_x86_level_is_reported(check):
    note = struct.pack("<III", 0xC0008002, 4, 5)
    content = bytearray(library("gfx803", sections={".note.gnu.property": note}))
    struct.pack_into("<IIQQQQ", content, 120, 0x6474E553, 4, content.index(note), 0, 0, len(note))
    report = check(bytes(content), "gfx803")
    assert (report.verdict, report.cpu_features) == ("ok", ("avx", "avx2", "fma"))
    assert "AVX" in report.warnings[0]


def registering(code, calls):
    """A library whose constructor registers one bundle, and then makes these calls."""

    def make(wrapper=0, constructor=0, pointer=0, fatbin_at=0):
        load_wrapper = b"\x48\x8d\x3d" + struct.pack("<i", wrapper - constructor - 8)
        relocations = struct.pack("<6Q", wrapper + 8, 8, fatbin_at, pointer, 8, constructor)
        sections = {
            ".text": (b"\x53" + load_wrapper + b"\xe8CALL" + calls).ljust(200, b"\xcc"),
            ".hip_fatbin": raw_bundle({ID + "gfx803": code, ID + "gfx900": code_object("gfx900")}),
            ".hipFatBinSegment": b"FPIH" + bytes(20),
            ".init_array": b"POINTER\0",
            ".rela.dyn": relocations,
        }
        return library(sections=sections)

    return make(*map(make().index, (b"FPIH", b"\x53\x48\x8d\x3d", b"POINTER", b"__CLANG")))


NO_KERNELS = code_object("gfx803") + b"\xaeamdhsa.kernels\x90"
KERNEL, VARIABLE = b"\x41\xb8\xff\xff\xff\xff\xe8CALL", b"\x45\x31\xc0\xe8CALL"


def test_a_bundle_without_the_kernels_that_the_host_registers_fails(check):
    emptied = registering(NO_KERNELS, KERNEL)
    assert outcome(report := check(emptied, "gfx803")) == "fail empty-bundles"
    assert "no kernel for gfx803 in 1 of its 1 bundles" in report.problems[0].message
    assert outcome(check(emptied, "gfx900")) == "ok"
    assert outcome(check(registering(code_object("gfx803"), KERNEL), "gfx803")) == "ok"


def test_a_file_with_only_variables_needs_no_kernels(check):
    assert outcome(check(registering(NO_KERNELS, VARIABLE), "gfx803")) == "ok"


def test_a_module_without_kernels_fails(check):
    module = library(sections={".rodata": raw_bundle({ID + "gfx803": NO_KERNELS})})
    assert outcome(check(module, "gfx803")) == "fail empty-bundles"
