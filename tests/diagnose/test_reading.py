import gzip
import io
import json
import random

import pytest
from click.testing import CliRunner

from rocmbuild.cli._diagnose import command
from rocmbuild.diagnose import _reading, diagnose
from rocmbuild.diagnose._scanner import _windows
from rocmbuild.errors import InputError

FAULT = "\x1b[31mPCI\x1b[0m rejects atomics"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("filler", ["ok\n", "xyz"])
def test_a_fault_is_found_wherever_a_block_ends(monkeypatch, encoding, filler):
    monkeypatch.setattr(_reading, "BLOCK", 10001)
    ends = [5000, 10001, 10001 - 4096, 20002 - 8192, 20002]
    for at in (end - back for end in ends for back in range(0, 30, 4)):
        before = (filler * at)[:at]
        (finding,) = diagnose(io.BytesIO((before + FAULT + filler * 4000).encode(encoding)))
        assert finding.line_number == before.count("\n") + 1
        assert "PCI rejects atomics" in finding.line
        assert len(finding.line) < 420


def test_a_log_without_line_ends_is_never_held_whole():
    blocks = _reading.plain_blocks(io.BytesIO(b"x" * (8 * _reading.BLOCK)))
    assert max(len(text) for text, _, _ in _windows(blocks)) < 1.1 * _reading.BLOCK


def test_a_pipe_that_trickles():
    class Trickle(io.BytesIO):
        def readinto(self, buffer):
            return super().readinto(memoryview(buffer)[:1])

    pipe = io.BufferedReader(Trickle(FAULT.encode("utf-16")))
    assert diagnose(pipe)[0].line == "PCI rejects atomics"


def test_a_wrapped_line_is_joined():
    assert diagnose(io.BytesIO(b"a\nkfd: PCI\r\nrejects atomics\nb"))[0].line == (
        "kfd: PCI rejects atomics"
    )


def test_noise_shows_nothing():
    assert diagnose(io.BytesIO(random.Random(0).randbytes(1 << 18))) == []


def test_a_compressed_log_is_not_called_healthy():
    with pytest.raises(InputError) as refusal:
        diagnose(io.BytesIO(gzip.compress(FAULT.encode())))
    assert "zcat" in refusal.value.remedy


@pytest.mark.parametrize(
    ("log", "code", "severities"),
    [("fine", 0, []), ("sh: lsmod: not found", 0, ["harmless"]), (FAULT, 1, ["fatal"])],
)
def test_the_command(tmp_path, log, code, severities):
    (tmp_path / "log").write_text(log)
    for arguments, piped in (([str(tmp_path / "log")], ""), ([], log)):
        result = CliRunner().invoke(command, ["--json", *arguments], piped, standalone_mode=False)
        findings = json.loads(result.stdout)["findings"]
        assert (result.return_value, [item["severity"] for item in findings]) == (code, severities)
