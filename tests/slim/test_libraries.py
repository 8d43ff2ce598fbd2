"""Real libraries, the real loader, LLVM's tools and ROCm's code object manager."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.conftest import ROOT, Result

pytestmark = pytest.mark.docker
ISAS = ("gfx803", "gfx906:sramecc+:xnack-", "gfx906:sramecc+:xnack+", "gfx1030")
SLIM = "python3 -m payload.slim"


def docker(*arguments):
    return subprocess.run(["docker", *arguments], capture_output=True, text=True, check=True).stdout


class Box:
    """A container with the program, and /case to try it on."""

    def __init__(self, name):
        self.name = name

    def attempt(self, script):
        command = ["docker", "exec", "-e", "PYTHONPATH=/rocmbuild", self.name, "bash", "-ec"]
        done = subprocess.run([*command, script], capture_output=True, text=True)
        return Result(done.returncode, done.stdout, done.stderr)

    def run(self, script):
        result = self.attempt(script)
        assert result.code == 0, result.out + result.err
        return result.out

    def start(self, kind, then=""):
        self.run(f"rm -rf /case; cp -a /made/{kind} /case; cd /case; {then}")

    def slim(self, options="--gfx gfx803"):
        out = self.run(f"{SLIM} {options} --root /case --report /report.json; cat /report.json")
        said, brace, report = out.partition("\n{")
        return json.loads(brace + report), said

    def find_code(self, path="/case/lib.so"):
        return json.loads(self.run(f"python3 /inside/find_code.py {path} {' '.join(ISAS)}"))


@pytest.fixture(scope="module")
def box(compiler_image):
    name = docker("run", "-d", "--rm", "--network=host", compiler_image, "sleep", "1800").strip()
    try:
        box = Box(name)
        box.run("mkdir /rocmbuild")
        docker("cp", str(ROOT / "rocmbuild" / "payload"), f"{name}:/rocmbuild/payload")
        docker("cp", str(Path(__file__).parent / "inside"), f"{name}:/inside")
        box.run("bash /inside/make_libraries.sh")
        yield box
    finally:
        docker("rm", "-f", name)


@pytest.fixture(scope="module")
def whole(box):
    found = box.find_code("/made/bfd/lib.so")
    assert [list(each["comgr"]) for each in found] == [list(ISAS)] * 2
    assert found[0] != found[1]
    return found


def only(found, *processors):
    return [
        {
            tool: {isa: digest for isa, digest in code.items() if isa.split(":")[0] in processors}
            for tool, code in each.items()
        }
        for each in found
    ]


@pytest.mark.parametrize(
    "kind",
    [
        "bfd",
        "lld",
        "bfd-no-note",
        "lld-no-note",
        "bfd-relr",
        "lld-relr",
        "one-text-segment",
        "huge-pages",
        "bundles-last",
        "symbol",
    ],
)
def test_tools_find_the_kept_code_and_no_other(box, whole, kind):
    box.start(kind)
    report, _ = box.slim()
    (library,) = report["compacted"]
    assert library["removed"] == ["gfx1030", "gfx906:xnack+", "gfx906:xnack-"]
    assert box.find_code() == only(whole + whole[1:] * (kind == "symbol"), "gfx803")
    size, strings, answer = box.run(
        """cd /case; stat -c %s lib.so; grep -caE 'gfx(906|1030)' lib.so || true
        python3 -c 'import ctypes; print(ctypes.CDLL("./lib.so").answer())'
        readelf --all lib.so 2>&1 >/dev/null"""
    ).split()
    assert (int(size), strings, answer) == (library["bytes_after"], "0", "42")
    # Less than one 2 MiB page is freed there, so it can only be zeroed.
    assert (library["bytes_after"] < library["bytes_before"]) == (kind != "huge-pages")


def test_every_variant_of_each_kept_processor_stays(box, whole):
    box.start("bfd")
    box.slim("--gfx gfx906:xnack- --gfx gfx1030")
    assert box.find_code() == only(whole, "gfx906", "gfx1030")


@pytest.mark.parametrize("kind", ["bfd", "lld-no-note"])
def test_a_compacted_library_can_be_narrowed_and_a_rerun_changes_nothing(box, whole, kind):
    box.start(kind)
    box.slim("--gfx gfx803 --gfx gfx1030")
    box.slim("--gfx gfx1030")
    assert box.find_code() == only(whole, "gfx1030")
    report, _ = box.slim("--gfx gfx1030")
    assert report["compacted"] == report["left_whole"] == []


@pytest.mark.parametrize("kind", ["bfd", "lld-no-note"])
def test_programs_still_link_against_it(box, kind):
    box.start(kind)
    box.slim()
    result = box.attempt(
        """cd /case; echo 'int answer(void); int main(void) { return answer(); }' > main.c
        gcc main.c ./lib.so; ./a.out"""
    )
    assert (result.code, result.err) == (42, "")


def test_symbols_follow_their_bundle(box):
    box.start("symbol")
    box.slim()
    sections = box.run("readelf -SW /case/lib.so").partition(".hip_fatbin")[2].split()
    end = int(sections[1], 16) + int(sections[3], 16)
    for table in "", "-D":
        address, size = box.run(f"nm -S {table} /case/lib.so | grep ' named'").split()[:2]
        assert int(address, 16) + int(size, 16) == end
    assert int(box.run("nm /case/lib.so | grep end_marker").split()[0], 16) == end


def test_links_owner_mode_and_time_survive(box):
    box.start(
        "bfd",
        "mkdir sub; ln lib.so sub/hard.so; ln lib.so dropped.so; ln -s lib.so soft.so;"
        "chown 12:34 lib.so; chmod 2750 lib.so; touch -d @86400 lib.so",
    )
    report, _ = box.slim("--gfx gfx803 --drop dropped.so")
    assert report["compacted"][0]["hard_links"] == ["/case/sub/hard.so"]
    assert box.run(
        "cd /case; test lib.so -ef sub/hard.so; stat -c '%h %u:%g %a %Y' lib.so;"
        "readlink soft.so; ls -A"
    ).split() == ["2", "12:34", "2750", "86400", "lib.so", "lib.so", "soft.so", "sub"]


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        ("code-reference", "", "its code at"),
        ("far-code-reference", "", "its code at"),
        ("got-reference", "", "its data at"),
        ("data-reference", "", "its data at"),
        ("inner-symbol", "", "middle of a bundle"),
        ("stray-data", "", "is not a bundle"),
        ("unregistered", "", "do not match up"),
        ("undefined-symbol", "", "undefined symbol: defined_nowhere"),
        ("aborts", "", "killed by SIGABRT"),
        ("compressed", "", "compressed"),
        ("kpack", "", "kpack"),
        ("unknown-wrapper", "", "unknown kind"),
        ("hcc", "", "hcc's format"),
        ("bfd", "truncate -s -100 lib.so", "cut short"),
        ("bfd", "ln -f lib.so /elsewhere.so", "hard link outside"),
        ("bfd", "sed -i 's/--gfx803/--gfx802/' lib.so", "no gfx803 code in 2 of 2"),
        ("bfd", "sed -i '0,/--gfx803/s//--gfx802/' lib.so", "no gfx803 code in 1 of 2"),
        ("bfd", "sed -i 's/hipv4-amdgcn/hipv9-amdgcn/' lib.so", "unknown entry 'hipv9-"),
    ],
)
def test_what_cannot_be_proved_safe_is_left_whole(box, kind, change, reason):
    box.start(kind, f"{change or ':'}; cp lib.so /before")
    report, said = box.slim()
    assert report["compacted"] == []
    assert reason in report["left_whole"][0]["reason"]
    assert reason in said
    assert box.run("cmp /before /case/lib.so; ls -A /case") == "lib.so\n"


def test_code_whose_label_hides_a_kept_processor_is_left_whole(box):
    box.start("bfd", "sed -i 's/--gfx906:xnack+/--gfx908:xnack+/' lib.so")
    report, _ = box.slim("--gfx gfx906")
    assert "mislabelled" in report["left_whole"][0]["reason"]


@pytest.mark.parametrize(
    ("fault", "code", "message"),
    [
        ("stale-pointers", 1, "reaches no bundle"),
        ("gpu-code", 1, "gfx803 code behind"),
        ("host-data", 1, ".eh_frame has changed"),
        ("no-execute", 1, "the copy does not: killed by SIGSEGV"),
        ("full-disk", 3, "Free some disk space"),
    ],
)
def test_a_faulty_copy_stops_the_build_and_the_original_stays(box, fault, code, message):
    box.start("bfd")
    result = box.attempt(
        f"python3 /inside/sabotage.py {fault} --gfx gfx803 --root /case --report /r"
    )
    assert result.code == code
    assert message in result.err
    assert code == 3 or ("/case/lib.so" in result.err and "--no-slim" in result.err)
    assert box.run("cmp /made/bfd/lib.so /case/lib.so; ls -A /case") == "lib.so\n"


def test_a_library_that_slimming_breaks_stops_the_build(box):
    box.start(
        "bfd",
        """echo '#include <unistd.h>
        __attribute__((constructor)) void f(void) { if (access("/case/table", 0)) _exit(5); }
        ' | gcc -shared -fPIC -xc - -Wl,-soname,libuser.so -o libuser.so; touch table""",
    )
    report, _ = box.slim()
    assert "/case/libuser.so" in report["loaded"]
    result = box.attempt(f"{SLIM} --gfx gfx803 --drop table --root /case --report /r")
    assert result.code == 1
    assert "/case/libuser.so loaded before slimming, and no longer does" in result.err
    # One that did not load to begin with is the audit's business.
    assert "/case/libuser.so" not in box.slim()[0]["loaded"]


def test_a_library_that_another_needs_is_not_dropped(box):
    box.start(
        "bfd",
        """shared() { gcc -shared -xc /dev/null -L. -Wl,--no-as-needed "$@"; }
        shared -o libdeep.so; shared -o libunused.so
        shared -o libmid.so.1.0 -Wl,-soname,libmid.so.1 -ldeep; ln -s libmid.so.1.0 libmid.so.1
        shared -o user.so -l:libmid.so.1""",
    )
    _, said = box.slim("--gfx gfx803 --drop 'lib[dmu]*'")
    left = ["lib.so", "libdeep.so", "libmid.so.1", "libmid.so.1.0", "user.so"]
    assert box.run("ls /case").split() == left
    assert "kept /case/libdeep.so: /case/libmid.so.1.0 needs it" in said


@pytest.mark.network
def test_debians_rocrand(box):
    box.run(
        "rm -rf /case; cd /tmp; apt-get update; apt-get download librocrand1;"
        "dpkg-deb -x librocrand1_*.deb /case"
    )
    path = "/case/usr/lib/x86_64-linux-gnu/librocrand.so.1"
    before = box.find_code(path)
    assert {"gfx803", "gfx1030"} <= before[0]["comgr"].keys() & before[0]["llvm"].keys()
    report, _ = box.slim("--gfx gfx803 --drop usr/share")
    assert box.find_code(path) == only(before, "gfx803")
    assert report["compacted"][0]["bytes_after"] < 0.6 * report["compacted"][0]["bytes_before"]
    assert box.run("find /case/usr/share -type f -printf %f") == "copyright"
