"""TensorFlow's fixes and its configure step, on real upstream files."""

import json
import os
import re
import subprocess
import sys

import msgspec
import pytest

from rocmbuild.payload.build import fix
from rocmbuild.plan import Request, resolve
from tests.rehearsal.packages import wheel_member

OLD = "tensorflow/stream_executor/device_description.h"
MOVED = "tensorflow/compiler/xla/stream_executor/device_description.h"
VENDORED = "third_party/xla/xla/stream_executor/device_description.h"
HEADERS = {
    "tensorflow-rocm==2.9.1": OLD,
    "tensorflow-rocm==2.11.0.540": MOVED,
    "tensorflow-rocm==2.13.0.570": MOVED,
    "tensorflow-rocm==2.14.0.600": MOVED,
    "tensorflow-cpu==2.16.1": VENDORED,
    "tensorflow-cpu==2.18.1": VENDORED,
    "tensorflow-cpu==2.19.1": VENDORED,
}
DECLARATION = re.compile(
    r"std::set<std::string> supported_gfx_versions\(\) \{.*?\};\s*\}"
    r"|static constexpr absl::string_view kSupportedGfxVersions\[\].*?\};",
    re.DOTALL,
)
PROGRAM = """
#include <iostream>
#include <set>
namespace absl { using std::string_view; }
%s
int main() { for (auto name : %s) std::cout << name << " "; }
"""


def resolved(version, gfx, **options):
    request = Request(gfx=gfx, framework=f"tensorflow=={version}", native=True, **options)
    return resolve(request).spec


def apply_fixes(spec, tree, *words):
    for source in spec.sources:
        for known in source.fixes if source.name == "tensorflow" else ():
            if any(word in known.id for word in words):
                fix.apply(tree, json.loads(msgspec.json.encode(known)))


def admitted(header):
    """The list as a compiler reads it."""
    declaration = DECLARATION.search(header.read_text())[0]
    name = "kSupportedGfxVersions" if "[]" in declaration else "supported_gfx_versions()"
    program = header.with_suffix(".out")
    source = PROGRAM % (declaration, name)
    compiler = ["g++", "-std=c++17", "-Werror", "-xc++", "-", "-o", program]
    subprocess.run(compiler, input=source, text=True, check=True)
    return set(subprocess.check_output([program], text=True).split())


def real_header(downloads, wheel, tree):
    header = tree / HEADERS[wheel]
    header.parent.mkdir(parents=True)
    header.write_text(wheel_member(downloads, wheel, "*/stream_executor/device_description.h"))
    return header


@pytest.mark.network
@pytest.mark.parametrize("wheel", HEADERS)
def test_the_edited_allow_list_compiles_and_admits_the_cards(wheel, downloads, tmp_path):
    version = re.search(r"\d+\.\d+", wheel)[0]
    header = real_header(downloads, wheel, tmp_path)
    before = admitted(header)
    spec = resolved(version, "gfx803,gfx1012", allow_unsupported=True)
    apply_fixes(spec, tmp_path, "allow-list")
    assert admitted(header) - before == {"gfx803", "gfx1012"}
    assert admitted(header) > before


@pytest.mark.network
@pytest.mark.parametrize("gfx", ["gfx1030", "gfx1100"])
def test_the_missing_comma(gfx, downloads, tmp_path):
    header = real_header(downloads, "tensorflow-rocm==2.14.0.600", tmp_path)
    assert "gfx1030gfx1100" in admitted(header)
    apply_fixes(
        resolved("2.14", gfx, rocm="6", allow_unsupported=True), tmp_path, "allow-list", "comma"
    )
    assert {name for name in admitted(header) if "gfx1" in name} == {"gfx1030", "gfx1100"}
    # A later commit, which has the comma, is left as it is.
    fixed = header.read_text()
    apply_fixes(resolved("2.14", gfx, rocm="6", allow_unsupported=True), tmp_path, "comma")
    assert header.read_text() == fixed


def test_a_source_without_the_list_stops_the_build(tmp_path):
    (tmp_path / MOVED).parent.mkdir(parents=True)
    (tmp_path / MOVED).write_text('std::set<std::string> other() { return {"gfx803"}; }')
    with pytest.raises(SystemExit, match="tensorflow-allow-list did not take effect"):
        apply_fixes(resolved("2.13", "gfx1010"), tmp_path, "allow-list")


def configure(spec, tree, scratch, bazel):
    """Runs the recipe's first step on this machine, with a scratch folder as ROCm and /usr/bin."""
    stage = spec.components[0].stage
    (scratch / "bin").mkdir()
    settings = {
        **os.environ,
        **stage.env,
        "ROCM_PATH": str(scratch / "rocm"),
        "PYTHON_BIN_PATH": sys.executable,
        "TOOLS_FOLDER": str(scratch / "bin"),
        "PATH": f"{scratch}/bin:{os.environ['PATH']}",
    }
    script = ["bash", "-c", spec.files[stage.steps[0].file], "configure.sh", bazel]
    return subprocess.run(
        script, cwd=tree, env=settings, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


def test_a_configure_that_gives_up_with_status_0_stops_the_build(tmp_path):
    (tmp_path / "configure").write_text("echo 'Please upgrade your bazel installation'; exit 0")
    done = configure(resolved("2.2", "gfx803"), tmp_path, tmp_path, "/bin/true")
    assert done.returncode == 1
    assert "configure stopped" in done.stderr
