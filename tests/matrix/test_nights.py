"""Real builds of a tiny recipe, pushed to a real registry."""

import hashlib
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rocmbuild._engine import _client
from tests.stack import own_smoke_test, write_stack

pytestmark = [pytest.mark.docker, pytest.mark.network]


@pytest.fixture
def flags(tmp_path, server, tiny_archive, base_image, address):
    content = server.files["tiny.tar.gz"] = tiny_archive.read_bytes()
    source = {"url": f"{server.url}/tiny.tar.gz", "sha256": hashlib.sha256(content).hexdigest()}
    recipes = write_stack(tmp_path / "recipes", source, **own_smoke_test("true"))
    # A name of its own, since this test removes its images.
    recipe = recipes / "frameworks/tiny.yaml"
    recipe.write_text(recipe.read_text().replace("\nname: tiny", "\nname: nightly"))
    # The source has no code for gfx1010, so that cell fails.
    axes = "axes: {framework: nightly, gfx: [gfx1010, gfx900, gfx1100]}"
    Path("m.yaml").write_text(f"format: 1\n{axes}")
    yield [
        *("--json", "--recipes", str(recipes), "--registry", address),
        *("--network", "host", "--base-image", base_image),
    ]
    remove_images()


def remove_images():
    if images := _client.call("images", "--quiet", "rocmbuild/nightly").split():
        _client.attempt("image", "rm", "--force", *images)


@pytest.mark.long
def test_nights(command, flags, server, tmp_path, monkeypatch):
    run = ["matrix", "run", "--file", "m.yaml", *flags]

    def statuses(result):
        return [cell["status"] for cell in result.json["cells"]]

    # The first night is killed in its second cell, and taken up again.
    with subprocess.Popen([sys.executable, "-m", "rocmbuild", *run]) as process:
        while len(list(Path("dist/matrix").glob("*.result.json"))) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    killed = command("matrix", "report", "--json").json["cells"]
    assert [row["outcome"]["failure"]["id"] for row in killed] == ["build-failed", "unfinished"]
    first = command(*run)
    assert (first.code, statuses(first)) == (1, ["failed", "built"])
    assert first.json["cells"][0] == killed[0]["outcome"]
    assert "libgfx1010.so" in first.json["cells"][0]["message"]
    assert "gfx1100" in first.json["dropped"][0]["reason"]
    assert str(tmp_path) not in json.dumps(first.json)
    assert "libgfx1010.so" in next(Path("dist/matrix").glob("*gfx1010*.log")).read_text()
    assert command("matrix", "report", "--out", "report").code == 0

    # The second night, on a machine that has nothing, builds nothing.
    remove_images()
    monkeypatch.setenv("ROCMBUILD_STATE_DIR", str(tmp_path / "fresh"))
    run += ["--shard", "2/2", "--out", "fresh-dist"]
    second = command(*run)
    assert (second.code, statuses(second)) == (0, ["skipped"])
    assert second.json["cells"][0]["release"] == first.json["cells"][1]["release"]
    assert not _client.call("images", "--quiet", "rocmbuild/nightly")

    # Once that is too old, a link that has died is noticed although the download is cached.
    del server.files["tiny.tar.gz"]
    assert statuses(command(*run, "--max-age", "0")) == ["failed"]
    (row,) = command("matrix", "report", "fresh-dist", "--out", "report", "--json").json["cells"]
    assert (row["change"], row["outcome"]["failure"]["id"]) == ("broke", "dead-link")

    # Users get it without its source: `run` the image alone, and `build` all of it.
    select = ["--gfx", "gfx900", "--framework", "nightly", *flags[:5]]
    script = ["python", "-c", "import tiny; open('/home/user/note', 'w').write(tiny.NOTE)"]
    assert command("run", *select, "--network=none", "--no-gpu", "--", *script).code == 0
    assert next(tmp_path.glob("fresh/homes/*/note")).read_text() == "old"
    pulled = command("build", *select, "--out", "mine")
    assert ("Pulling" in pulled.err, pulled.json["log"]) == (True, None)
    wheel = pulled.json["wheels"][0]
    assert hashlib.sha256(Path(wheel["path"]).read_bytes()).hexdigest() == wheel["sha256"]

    # What is local needs no registry; what is not is never compiled because the registry is down.
    down = [*select[:-1], "127.0.0.1:1"]
    assert command("build", *down, "--out", "mine").json["wheels"] == [wheel]
    assert command("run", *down, "--no-gpu", "--print").code == 0
    other = ["--python", "3.11"]
    assert command("build", *down, *other).json["error"]["id"] == "unreachable-registry"
    assert command("run", *select, *other, "--no-gpu").json["error"]["id"] == "no-image"
