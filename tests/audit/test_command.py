import json

import pytest
from click.testing import CliRunner

from rocmbuild.cli._audit import command
from tests.audit import forge


def run(*arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), standalone_mode=False)
    return result.return_value, result.stdout, result.stderr


@pytest.fixture
def folder(tmp_path):
    uneven = forge.fatbin(forge.bundle("gfx803", "gfx1030"), forge.bundle("gfx1030"))
    files = {f"k/k{n}.hsaco": forge.code_object("gfx1030") for n in range(9)}
    files["lib\x1b[2J.so"] = forge.library(sections={".hip_fatbin": uneven})
    return forge.folder(tmp_path, files)


def test_the_table(folder):
    code, out, _ = run(folder)
    assert code == 0
    assert out.splitlines()[:3] == [
        "FILE                   CODE FOR",
        "k/ (9 files together)  gfx1030",
        "lib\\x1b[2J.so          ~gfx803 gfx1030",
    ]


def test_a_verdict_in_words(folder):
    code, out, _ = run(folder, "--gfx", "RX 6700 XT")
    assert code == 1
    assert "You would see: hipErrorNoBinaryForGpu" in out
    assert out.count("Remedy: Set HSA_OVERRIDE_GFX_VERSION=10.3.0") == 1
    assert run(folder, "--gfx", "gfx1030", "--strict")[0] == 0


def test_unknown_warns_and_passes_unless_strict(tmp_path):
    code, out, err = run(tmp_path, "--gfx", "gfx803", "--json")
    assert (code, json.loads(out)["verdict"]) == (0, "unknown")
    assert err.startswith("warning: The verdict is unknown")
    assert run(tmp_path, "--gfx", "gfx803", "--strict")[0] == 1


def test_the_real_command_and_its_json(cli, folder):
    result = cli("audit", folder, "--gfx", "gfx803", "--json")
    assert (result.code, result.json["schema"], result.json["verdict"]) == (1, 1, "fail")
    assert result.json["files"][0].items() >= {"targets": ["gfx1030"], "loaded": True}.items()
    assert result.json["problems"][0]["path"] == "k/k0.hsaco"


def test_a_files_name_cannot_steer_the_terminal_or_forge_a_line(cli, tmp_path):
    name = "a\x1b[2J\nVerdict: ok.\n::error::x.so"
    files = {name: forge.library("gfx900"), f"empty-{name}": b""}
    (wheel := tmp_path / "a.whl").write_bytes(forge.wheel(files))
    for options in ([], ["--gfx", "gfx803"]):
        result = cli("audit", wheel, *options)
        lines = (result.out + result.err).splitlines()
        assert "\x1b" not in result.out + result.err
        assert not [line for line in lines if line.startswith(("Verdict: ok", "::"))]
