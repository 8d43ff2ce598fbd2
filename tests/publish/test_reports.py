"""A maintainer attaches the report of a card's owner."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from rocmbuild.publish import Registry, builds_for
from rocmbuild.records import Check, SmokeReport
from rocmbuild.records._report import ReportedHost, ReportedImage, format_report
from tests.conftest import ROOT
from tests.publish.builds import emulated_run, full_run, smoke, write_result
from tests.publish.test_site import Page

FAILED_CHECK = Check(name="matmul", library="rocblas", ok=False, detail="")


@pytest.fixture
def send(command, address):
    def run(record, *results, reporter="an-owner", **changes):
        plan = record.plan
        facts = {"id": record.image_id, "digest": plan.digest, "rocm": plan.rocm, "gfx": plan.gfx}
        facts |= {"framework": "sample", "framework_version": "1", "python": "3", "extended": False}
        report = SmokeReport(
            rocmbuild_report=1,
            rocmbuild="0",
            image=ReportedImage(**facts | changes),
            host=ReportedHost(system=None, kernel="6.1", engine=None),
            results=results,
        )
        body = f"### Report\n\n{format_report(report)}\n\n### Notes\n\n_No response_"
        Path("issue.md").write_text(body, newline="\r\n")
        words = ["--report=issue.md", f"--reporter={reporter}", "--registry", address, "--json"]
        return command("push", *words).json

    return run


@pytest.mark.docker
def test_a_report_is_attached_to_its_own_release_and_marked(command, built, address, send):
    tested, newer = built(), built(out="newer", created="2026-01-02T09:00:00+00:00")
    for record in (tested, newer):
        command("push", record.folder, "--registry", address)
    for _ in range(2):
        release = send(tested, smoke(reported_by="the publisher"))["release"]
        assert release["created"] == tested.created
        assert [result["reported_by"] for result in release["smoke"]] == ["an-owner"]
    with Registry(address) as registry:
        assert [match.evidence for match in builds_for(registry, "RX 580")] == ["built"]
        assert builds_for(registry, "gfx900") == []
    send(newer, smoke(), reporter="<b>other")
    assert "reported by <b>other" in " ".join(command("list", "--registry", address).out.split())
    command("index", "--out=site", "--registry", address)
    assert "reported by &lt;b&gt;other" in Path("site/index.html").read_text()
    send(newer, smoke("failed", date="2026-01-04T00:00:00+00:00"))
    with Registry(address) as registry:
        (match,) = builds_for(registry, "RX 580")
    assert match.release.created == tested.created


@pytest.mark.docker
def test_a_report_that_does_not_fit_is_refused(command, built, address, send):
    command("push", (record := built()).folder, "--registry", address)
    for results, changes, reason in [
        ([smoke()], {"id": f"sha256:{'0' * 64}"}, "no release with its image"),
        ([smoke()], {"digest": "0" * 64}, "no release with its image"),
        ([smoke()], {"extended": True}, "extended image"),
        ([smoke(), smoke(gfx="gfx1030")], {}, "its card is gfx1030"),
        ([smoke(date="2025-01-01T00:00:00+00:00")], {}, "older than the release"),
        ([smoke(date="2999-01-01T00:00:00+00:00")], {}, "in the future"),
        ([smoke(checks=(FAILED_CHECK,))], {}, "one of its checks failed"),
        ([smoke(full=full_run("failed").full)], {}, "has failures"),
        ([smoke(emulated_gfx="gfx803")], {}, "both a card and the software GPU"),
        ([emulated_run(), smoke("no-gpu")], {}, "no pass or failure on a card"),
    ]:
        assert reason in send(record, *results, **changes)["error"]["message"]
    with Registry(address) as registry:
        assert registry.release(record.plan.name).smoke == ()


def test_the_catalogue_leads_to_the_install_steps_and_the_form(command, tmp_path, monkeypatch):
    plan = write_result(tmp_path / "dist").plan
    for name in ("ROCMBUILD_SOURCE_URL", "GITHUB_REPOSITORY"):
        monkeypatch.delenv(name, raising=False)
    command("index", "dist", "--out=site")
    assert "issues/new" not in Path("site/index.html").read_text()
    command("index", "dist", "--out=site", "--source-url=https://example.org/owner/repo.git")
    page = Page("site/index.html")
    links = " ".join(facts["href"] for tag, facts in page.tags if tag == "a")
    manual = re.search(r"example\.org/owner/repo/blob/HEAD/(\S+)#1-install", links)[1]
    assert "\n## 1. Install\n" in (ROOT / manual).read_text()
    form = re.search(r"example\.org/owner/repo/issues/new\?template=(\S+)", links)[1]
    assert yaml.safe_load((ROOT / ".github/ISSUE_TEMPLATE" / form).read_text())["body"]
    (setup,) = page.lines("$(command -v sudo) apt-get update")
    assert set(plan.host.packages) <= set(setup.split())
    assert shlex.split(page.lines("pip install")[0])[5:] == list(plan.host.requirements)
    text = Path("site/index.html").read_text()
    section = text[text.index("<section") :]
    assert section.index("pip install") < section.index("RX 580")
