import os
import random
import struct
import tarfile
from contextlib import suppress

import pytest

from rocmbuild.audit import _limits, audit
from rocmbuild.errors import InputError
from tests.audit import forge
from tests.audit.samples import BUNDLE, FILES, LIBRARY, SAMPLES, mutated


def refusal(check, content, name):
    with pytest.raises(InputError) as caught:
        check(content, "gfx803", name=name)
    assert name in caught.value.message
    return caught.value


@pytest.mark.parametrize("name", SAMPLES)
def test_every_truncation_is_an_error_that_names_the_file(check, name):
    data = SAMPLES[name]
    assert check(data, "gfx803", name=name).verdict == "ok"
    # A tar archive's closing zeros carry nothing, and a package may end in a byte of padding.
    end = len(data.rstrip(b"\0\n"))
    between_members = range(512, end, 512) if name.endswith(".tar") else ()
    for cut in {0, 1, 63, end - 1, *between_members, *random.Random(name).sample(range(end), 15)}:
        assert refusal(check, data[:cut], name).id == "damaged-file"


@pytest.mark.parametrize("name", SAMPLES)
def test_no_mutation_crashes_or_gains_a_target(check, name):
    generator = random.Random(name)
    for _ in range(60):
        with suppress(InputError):
            assert check(mutated(SAMPLES[name], generator), "gfx1100", name=name).verdict != "ok"


def test_targets_are_the_intersection_over_random_layouts(check):
    generator = random.Random(1)
    for _ in range(60):
        sets = [generator.sample(["gfx803", "gfx900", "gfx906"], generator.randint(1, 3))
                for _ in range(generator.randint(1, 5))]  # fmt: skip
        bundles = [forge.bundle(*targets) for targets in sets]
        bundles = [generator.choice([plain, forge.compressed(plain, generator.randint(1, 3))])
                   for plain in bundles]  # fmt: skip
        section = forge.fatbin(*bundles, align=generator.choice([1, 8, 4096]))
        report = check(forge.library(sections={".hip_fatbin": section}), "gfx803")
        common = set.intersection(*map(set, sets))
        assert (set(report.files[0].targets), report.files[0].bundles) == (common, len(sets))
        assert report.verdict == ("ok" if "gfx803" in common else "fail")


def patched(data, at, new):
    return data[:at] + new + data[at + len(new) :]


def registering(shift):
    """A library whose one wrapper points ``shift`` bytes past its bundle."""

    def make(place, address):
        relocation = struct.pack("<QQQ", place, 8, address)
        sections = {".hipFatBinSegment": b"FPIH" + bytes(20), ".rela.dyn": relocation}
        return forge.library("gfx803", sections=sections)

    draft = make(0, 0)
    return make(draft.index(b"FPIH") + 8, draft.index(b"__CLANG") + shift)


FIRST = LIBRARY.index(b"__CLANG")
STORED = forge.wheel(FILES, 0)
DAMAGED = {
    "count.so": patched(LIBRARY, FIRST + 24, struct.pack("<Q", 2**60)),
    "id.so": patched(LIBRARY, FIRST + 56, b"\0"),
    "size.so": patched(LIBRARY, FIRST + 40, struct.pack("<Q", 2**40)),
    "checksum.so": patched(LIBRARY, LIBRARY.index(b"CCOB") + 24, b"\0\0"),
    "rodata.so": forge.library("gfx803", sections={".rodata": patched(BUNDLE, 30, b"?")}),
    "wrapper.so": registering(8),
    "libpage.so": b"<html>404 Not Found</html>",
    "longer.hipfb": forge.compressed(BUNDLE + bytes(99), claimed=len(BUNDLE)),
    "crc.whl": patched(STORED, STORED.index(b"text"), b"next"),
    "page.whl": b"<html>404 Not Found</html>",
    "member.tar": forge.tar({"libk.so": LIBRARY[:-9]}),
    "blanked.tar": patched(forge.tar({"a": b"", "libk.so": LIBRARY}), 512, bytes(512)),
    "index.tar": forge.tar({"TensileLibrary_lazy_gfx803.dat": b"\x82\xa1a"}),
    "only-layer.tar": patched(SAMPLES["saved.tar"], 512, b"?"),
    "layer.tar": forge.saved_image(FILES, FILES).replace(b'1/layer.tar"', b'2/layer.tar"'),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_is_an_error(check, name):
    assert refusal(check, DAMAGED[name], name).id == "damaged-file"


def test_a_wrapper_that_points_at_its_bundle_is_fine(check):
    assert check(registering(0), "gfx803").verdict == "ok"


def tar_claiming(size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo("huge")
    member.size, member.type = size, kind
    return member.tobuf(tarfile.GNU_FORMAT)


MANY = forge.wheel({"a": b"x", "b": b"x"})
for _start in (MANY.index(b"PK\1\2"), MANY.rindex(b"PK\1\2")):
    MANY = patched(MANY, _start + 24, struct.pack("<I", 3 * 10**9))
OVERSIZED = {
    "bomb.hipfb": forge.compressed(BUNDLE, claimed=2**40),
    "ratio.hipfb": forge.compressed(BUNDLE + bytes(4 * 10**6)),
    "bomb.whl": MANY,
    "bomb.tar": tar_claiming(10**11),
    "header.tar": tar_claiming(10**8, tarfile.XHDTYPE),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_what_is_oversized_is_refused_before_it_is_read(check, name):
    assert refusal(check, OVERSIZED[name], name).id == "oversized-file"


@pytest.mark.parametrize(("limit", "name"), [("FILES", "k.tar"), ("BUNDLES", "libk.so")])
def test_counts_are_limited(check, monkeypatch, limit, name):
    monkeypatch.setattr(_limits, limit, 2)
    assert refusal(check, SAMPLES[name], name).id == "oversized-file"


@pytest.mark.parametrize(
    ("subject", "gfx", "rocm", "id"),
    [
        ("absent.whl", [], None, "no-such-subject"),
        ("--help", [], None, "no-such-subject"),
        ("", [], None, "no-such-subject"),
        (os.devnull, [], None, "unreadable-file"),
        (".", ["gfx999"], None, "unknown-gfx"),
        (".", [""], None, "bad-gfx"),
        (".", ["gfx803:xnack-"], None, "bad-gfx"),
        (".", [], "latest", "bad-rocm"),
        (".", [], "5.7-gentoo", "bad-rocm"),
    ],
)
def test_a_wrong_request(subject, gfx, rocm, id):
    with pytest.raises(InputError) as caught:
        audit(subject, gfx, rocm)
    assert caught.value.id == id
