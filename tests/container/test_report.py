import json
import socket

import pytest

from rocmbuild.container import _options, _report, smoke_report
from rocmbuild.container._result import card_of
from rocmbuild.diagnose import Finding
from rocmbuild.errors import InputError
from rocmbuild.host import detect_gpus
from rocmbuild.records import Check, SkippedCheck, SmokeResult, format_report, read_report
from tests.host.machines import rx580


@pytest.fixture
def report_of(host, monkeypatch):
    """Return the report of a failure that says the same text wherever it can."""
    host(rx580())
    monkeypatch.setattr(socket, "gethostname", lambda: "engine-room.example.de")
    monkeypatch.setattr(_report, "real_user", lambda: _options.User(1000, 1000, "lovelace"))

    def make(text):
        finding = Finding(
            id="cause", severity="fatal", message=text, line=text, line_number=1, remedy=text
        )
        result = SmokeResult(
            status="failed",
            date="2000-01-01",
            card=card_of(detect_gpus()[0]),
            kernel="6.8.0-51-lovelace",
            checks=(Check(name="sums", library="HIP", ok=False, detail=text),),
            skipped=(SkippedCheck(name="sorts", library="HIP", reason=text),),
            findings=(finding,),
            **dict.fromkeys(("message", "remedy", "device", "framework", "log"), text),
        )
        return smoke_report([result], "thesis:draft")

    return make


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("user Lovelace may not open it", "lovelace"),
        ("torchinductor_lovelace is full", "lovelace"),
        ("[engine-room:412] signal 11", "engine-room"),
        ("on engine-room.example.de", "example"),
        ("/home/byron/venv/lib/x.so: undefined symbol", "byron"),
        ("cannot open /mnt/Anne Byron/data", "byron"),
        ("No such file: '/mnt/my old Byron'", "byron"),
        ("PATH=~byron/bin", "byron"),
        ("from https://pkgs.byron.example/simple", "byron"),
        ("mail byron@example.de", "byron"),
        ("byron.example:5000/team/app:1 cannot start", "team"),
        ("byron:5000/app cannot start", "byron"),
        ("nas.byron.lan is down", "byron"),
        ("thesis:draft cannot use a card on this kernel", "thesis"),
        ("no route to 192.168.7.20:3128", "168"),
        ("no route to 192.168.7.20.", "168"),
        ("no route to fd00:77ab::1", "77ab"),
        ("link 3c:7c:3f:1e:aa:01", "3c:7c"),
        ("ran on GPU-0123456789abcdef", "789abc"),
        ("ran at 0000:03:00.0", "03:00"),
    ],
)
def test_a_report_holds_nothing_personal(report_of, text, private):
    assert private not in format_report(report_of(text)).lower()


@pytest.mark.parametrize(
    "text",
    [
        "TensorFlow 2.14.0.600",
        "CuPy 13.6.0+rocm5.7.gfx803",
        "Radeon RX 470/480/570",
        "rocBLAS: the 1x1x1 NN product is off by 1.0e-02, and std::bad_alloc on gfx906:xnack-",
    ],
)
def test_a_report_keeps_what_a_maintainer_needs(report_of, text):
    (result,) = report_of(text).results
    assert (result.message, result.kernel, result.card.gfx) == (text, "6.8.0-51", "gfx803")
    assert (result.card.pci_address, result.card.unique_id) == (None, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_is_read_back_from_an_issue(report_of, encoding):
    report = report_of('``` <b> {"rocmbuild_report": 2} \x1b é')
    issue = f"### Report\n\n{format_report(report)}\n\n### Notes\n\nIt {{hums}}."
    assert read_report(issue.replace("\n", "\r\n").encode(encoding), "issue") == report


def test_a_damaged_report_is_refused(report_of):
    text = format_report(report_of("wrong"))
    newer = json.dumps({"rocmbuild_report": 2})
    for content in (b"\xff", *map(str.encode, ("", text[:-200], text + text, newer))):
        with pytest.raises(InputError, match=r"Cannot read issue\.md as one report"):
            read_report(content, "issue.md")
