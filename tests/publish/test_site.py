"""The wheel index, with real pip and uv, and the catalogue."""

import json
import os
import re
import shlex
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest
from msgspec import structs

from rocmbuild._files import sha256_of
from tests.publish.builds import plan_for, smoke, write_result
from tests.publish.servers import serving
from tests.stack import write_files

INDEX = "simple/rocm5.7-debian/gfx803/"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def lines(self, start):
        return [text for text in self.texts if text.startswith(start)]


def static(request):
    path = Path(unquote(request.path.lstrip("/")))
    path = path / "index.html" if path.is_dir() else path
    if not path.is_file():
        return 404, {}, b""
    kind = "text/html" if path.suffix == ".html" else "application/octet-stream"
    return 200, {"Content-Type": kind}, b"" if request.command == "HEAD" else path.read_bytes()


@pytest.fixture(params=["pip", "uv"])
def install(request, downloads):
    """Runs a line of the page, with an empty index in PyPI's place."""
    tool = [sys.executable, "-m", "pip", "--isolated", "--no-cache-dir"]
    if request.param == "uv":
        if not (downloads / "uv/bin/uv").exists():
            subprocess.run([*tool[:3], "install", "-q", "-t", downloads / "uv", "uv"], check=True)
        tool = [downloads / "uv/bin/uv", "--no-config", "--no-cache", "pip"]

    def run(line, host, target):
        words = [*shlex.split(line)[1:], f"--index-url=http://{host}/none/", f"--target={target}"]
        env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        return subprocess.run([*tool, *words], capture_output=True, text=True, env=env)

    return run


@pytest.mark.network
@pytest.mark.parametrize("elsewhere", [False, True])
def test_the_lines_of_the_page_install_and_check_hashes(command, install, tmp_path, elsewhere):
    # Without its requirements, which the empty index lacks.
    stock = write_result(tmp_path / "dist", structs.replace(plan_for(), host=None))
    for plan in (plan_for("gfx900"), plan_for(cpu_level="v3")):
        write_result(tmp_path / "dist", plan)
    with serving(static) as host:
        flags = ["--wheel-base-url", f"http://{host}/far", "--wheel-dir", "far"] * elsewhere
        command("index", "dist", "--out", "site", "--base-url", f"http://{host}/site", *flags)
        assert Path("site/wheels").exists() != elsewhere
        (line,) = [item for item in Page("site/index.html").lines("pip install") if INDEX in item]
        # Also without its version, the index gives no other card's or CPU's wheel.
        for target, typed in (("pinned", line), ("bare", line.partition("==")[0])):
            done = install(typed, host, target)
            assert done.returncode == 0, done.stderr
            assert Path(target, "sample.py").read_text() == f"NOTE = '{stock.plan.name} '"
        other = write_result(tmp_path / "other", created="other").wheels[0]
        Path(other.path).replace(Path("far" if elsewhere else "site/wheels", other.name))
        done = install(line, host, "changed")
        assert (done.returncode != 0, "hash" in done.stderr.lower()) == (True, True)


def test_a_second_run_drops_only_its_own_stale_files(command, tmp_path):
    write_result(tmp_path / "a")
    write_result(tmp_path / "b", plan_for("gfx900"))
    assert len(command("index", "a", "b", "--out", "site", "--json").json["indexes"]) == 2
    Path("site/wheels/mine.txt").touch()
    Path("outside").touch()
    contents = json.loads(Path("site/catalogue.json").read_text())
    contents["files"].append("wheels/../../outside")
    Path("site/catalogue.json").write_text(json.dumps(contents))
    assert command("index", "a", "--out", "site", "--json").json["indexes"] == [INDEX]
    assert not list(Path("site").rglob("*gfx900*"))
    assert Path("site/wheels/mine.txt").exists()
    assert Path("outside").exists()


def test_the_newest_fit_build_is_offered(command, tmp_path):
    write_result(tmp_path / "dist/a")
    newest = write_result(tmp_path / "dist/b", created="2026-02-01T00:00:00+00:00")
    write_result(tmp_path / "dist", plan_for("gfx900"), rehearsal=True)
    write_result(tmp_path / "dist", plan_for("gfx906"), smoke=(smoke("failed", "gfx906"),))
    write_result(tmp_path / "dist/rejected", plan_for("gfx1010"), audit={"verdict": "fail"})
    done = command("index", "dist", "--out", "site", "--json")
    assert (done.json["indexes"], done.err.count("Left out")) == ([INDEX], 3)
    links = Page(f"site/{INDEX}sample-wheel/index.html").tags
    assert [item["href"].split("#")[1] for tag, item in links if tag == "a"] == [
        f"sha256={newest.wheels[0].sha256}"
    ]
    assert str(tmp_path) not in Path("site/catalogue.json").read_text()


def test_a_sibling_gets_its_override_and_none_of_the_evidence(command, tmp_path):
    write_result(tmp_path / "dist", plan_for("gfx1030"), smoke=(smoke(gfx="gfx1030"),))
    command("index", "dist", "--out", "site", "--registry", "example.org/shelf")
    text = Path("site/index.html").read_text()
    sections = dict(re.findall(r'<section data-gfx="(\w+)">(.*?)</section>', text, re.DOTALL))
    assert "gfx803" not in sections
    for gfx, tested in (("gfx1030", True), ("gfx1031", False)):
        assert ("status gpu-tested" in sections[gfx]) == tested
        assert ("HSA_OVERRIDE_GFX_VERSION=10.3.0" in sections[gfx]) != tested
        assert "py3.13-gfx1030 --registry example.org/shelf" in sections[gfx]


def test_text_from_records_stays_text(command, tmp_path):
    odd = "</code><img src=x><script>'\"$(id)"
    plan = structs.replace(plan_for(), warnings=(odd,), fixes=(odd,), env={"A": odd})
    result = smoke(card=structs.replace(smoke().card, name=odd))
    write_result(tmp_path / "dist", plan, smoke=(result,))
    command("index", "dist", "--out", "site")
    page = Page("site/index.html")
    assert [tag for tag, _ in page.tags if tag in ("img", "script")] == ["script"]
    assert sum(odd in text for text in page.texts) == 3
    assert shlex.split(page.lines("export")[0]) == ["export", f"A={odd}"]


def test_mistakes(command, tmp_path):
    def error(*words):
        return command("index", "--json", "--out", "site", *words).json["error"]["id"]

    assert (error(), error("nowhere"), error(".")) == ("usage", "bad-path", "nothing-to-index")
    record = write_result(tmp_path / "dist")
    assert error("dist", "--wheel-base-url", "javascript:alert(1)") == "usage"
    assert error("dist", "--wheel-base-url", "https://me:pw@example.org/") == "usage"
    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    assert error("dist") == "foreign-folder"
    Path("site/index.html").unlink()
    Path(record.wheels[0].path).write_text("changed")
    assert error("dist") == "changed-file"
    assert not Path("site/index.html").exists()


@pytest.mark.docker
def test_a_site_from_a_registry(command, built, address):
    record = built()
    command("push", record.folder, "--registry", address)
    assert command("index", "--registry", address, "--out", "site").code == 0
    wheel = record.wheels[0]
    assert Path("site/wheels", wheel.name).read_bytes() == Path(wheel.path).read_bytes()
    (line,) = Page("site/index.html").lines("rocmbuild pull")
    assert command(*shlex.split(line)[1:], "--json").json["image"] == record.image


def test_a_published_wheel_is_never_replaced(command, tmp_path):
    def publish(day):
        record = write_result(tmp_path / "dist", created=f"2026-01-0{day}T00:00:00+00:00")
        assert command("index", "dist", "--out", "site").code == 0
        return record.wheels[0]

    wheels = [publish(day) for day in (1, 2, 3, 3)]
    held = {path.name: sha256_of(path) for path in Path("site/wheels").glob("*.whl")}
    assert held == {
        wheel.name.replace("-py3", f"{tag}-py3"): wheel.sha256
        for wheel, tag in zip(wheels, ["", "-20260102000000", "-20260103000000"], strict=False)
    }
    (link,) = re.findall(
        r'href="(.*?)#', next(Path("site", INDEX).glob("*/index.html")).read_text()
    )
    assert "-20260103000000-" in link


def test_the_catalogue_has_docker_lines_the_report_and_no_backticks(command, tmp_path):
    plan = structs.replace(plan_for("gfx1030"), warnings=("Run `a <b>` first.",))
    write_result(tmp_path / "dist", plan)
    write_files(tmp_path, {"site/matrix/index.html": ""})
    assert command("index", "dist", "--out=site", "--registry=http://builds:5000").code == 0
    page = Page("site/index.html")
    own, sibling, *_ = map(shlex.split, page.lines("docker run"))
    assert own[-1] == f"builds:5000/rocmbuild:{plan.name}"
    assert set(sibling) - set(own) == {"--env=HSA_OVERRIDE_GFX_VERSION=10.3.0"}
    assert ("a", {"href": "matrix/"}) in page.tags
    assert "a <b>" in page.texts
    assert not [text for text in page.texts if "`" in text]
