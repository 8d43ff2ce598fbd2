"""Which release a card, a CPU and a request get."""

import pytest
from msgspec import structs

from rocmbuild.errors import FailedError, InputError
from rocmbuild.plan import Request, resolve
from rocmbuild.publish import Release, find
from tests.publish.builds import CREATED, smoke

AVX = {"cx16", "popcnt", "ssse3", "sse4_1", "sse4_2", "avx"}


class Shelf(list):
    """The part of a registry that choosing reads."""

    def releases(self, wanted=None):
        return [release for release in self if wanted is None or wanted(release.tag)]

    def release(self, tag):
        return next((release for release in self if release.tag == tag), None)

    def made_from(self, plan):
        return (release for release in self if release.plan.digest == plan.digest)

    def __str__(self):
        return "example.org/shelf"


def release(gfx="gfx803", results=(), **request):
    plan = resolve(Request(framework="cupy", gfx=gfx, **request)).plan
    return Release(id="0" * 12, created=CREATED, plan=plan, cpu_flags=plan.cpu_flags, smoke=results)


def best(releases, cpu=(), **request):
    """The order in which they are listed must not matter."""
    criteria = Request(**{"gfx": "gfx803"} | request)
    one, other = (find(Shelf(order), criteria, cpu=cpu) for order in (releases, releases[::-1]))
    assert one == other
    return one


def refusal(releases, **request):
    with pytest.raises(FailedError) as raised:
        best(releases, **request)
    return raised.value.remedy


def test_the_cpu_decides_between_levels():
    plain, avx, v3 = (release(cpu_level=level) for level in (None, "avx", "v3"))
    assert best([plain, avx, v3]).release == plain
    assert best([plain, avx, v3], cpu=AVX).release == avx
    assert best([plain, avx, v3], cpu_level="avx2").release == v3
    assert "needs a CPU with avx2" in refusal([v3], cpu=AVX)


def test_a_tested_build_comes_first_but_only_for_that_card():
    newer, tested = release("gfx1030"), release("gfx1030", (smoke(gfx="gfx1030"),), python="3.11")
    own = best([newer, tested], gfx="gfx1030")
    assert (own.release, own.evidence, own.overrides) == (tested, "gpu-tested", {})
    other = best([newer, tested], gfx="RX 6700 XT")
    assert (other.release, other.evidence) == (newer, "built")
    assert other.overrides == {"gfx1031": "10.3.0"}
    assert "is for gfx1030" in refusal([newer], gfx="gfx1031", native=True)


def test_every_card_and_feature_must_be_served():
    one, both, off = release(), release("gfx803,gfx906"), release("gfx906:xnack-")
    assert best([one, both]).release == one
    assert best([one, both, off], gfx="gfx906,gfx803").release == both
    assert best([both, off], gfx="gfx906").release == both
    assert "is for gfx906:xnack-" in refusal([off], gfx="gfx906:xnack+")


def test_selectors_match_by_whole_numbers():
    old, new = release(python="3.9"), release()
    assert best([old, new], python="3.9", rocm="5.7", framework="CuPy==13").release == old
    assert "is for Python 3.13" in refusal([new], python="3.1")
    assert "is version 13.6.0" in refusal([new], framework="cupy==1")


def test_a_failure_counts_until_that_card_passes():
    failed, later = smoke("failed"), smoke(date="2026-02-01T00:00:00+00:00")
    assert "failed its smoke test on gfx803" in refusal([release(results=(failed,))])
    assert best([release(results=(failed, later))]).evidence == "gpu-tested"


def test_odd_builds_are_given_only_to_those_who_ask(tmp_path):
    (tmp_path / "my.diff").write_text("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n")
    patches = (str(tmp_path / "my.diff"),)
    patched, stock = release(patches=patches), release()
    assert f"rocmbuild pull {patched.tag} --registry example.org/shelf" in refusal([patched])
    assert best([patched, stock], framework="cupy", patches=patches).release == patched
    assert find(Shelf([patched]), Request(), tag=patched.tag).release == patched
    name = stock.plan.name.replace("-rocm", "-main-rocm")
    branch = structs.replace(stock, plan=structs.replace(stock.plan, name=name))
    assert "is built from main" in refusal([branch])
    assert best([stock, release(rebuild=("rocsparse",))]).release == stock


def test_no_match_lists_the_nearest_and_the_build_line():
    shelf = [release("gfx900"), release(python="3.12")]
    lines = refusal(shelf, gfx="RX 580", framework="cupy", python="3.10").splitlines()
    assert lines[1].endswith("py3.12-gfx803 is for Python 3.12")
    assert lines[-1] == "  rocmbuild build --gfx 'RX 580' --framework cupy --python 3.10"


def test_without_a_card_nothing_is_guessed():
    with pytest.raises(InputError, match="No GPU was named"):
        best([release()], gfx=None)
