"""Slow lines, lost parts, wrong clocks and the habits of hosted registries. No engine is needed."""

import itertools
import json
import os
import signal
import threading
from pathlib import Path

import pytest
from msgspec import structs

from rocmbuild import _engine
from rocmbuild.errors import MachineError
from rocmbuild.publish import Registry, _dates, _http, _oci, _upload, find_exact, push
from tests.build.conftest import start, wait_until
from tests.publish.builds import CREATED, plan_for, smoke, wheels_only, write_result
from tests.publish.servers import forward, serving
from tests.publish.test_round_trip import tags_of

FUTURE = "2999-01-01T00:00:00+00:00"


@pytest.fixture
def record(tmp_path):
    return write_result(tmp_path / "built", wheels_only(), library=os.urandom(1 << 16))


@pytest.fixture
def pulled(command, record):
    """Pulls the record's files, and says whether they arrived whole."""

    def pull(address):
        done = command("pull", record.plan.name, "--wheels", "files", "--registry", address)
        assert done.code == 0, done.err
        return all(
            Path("files", file.name).read_bytes() == Path(file.path).read_bytes()
            for file in record.artifacts
        )

    return pull


def publish(record, address):
    with Registry(address, writing=True) as registry:
        return push(record, registry)


def stored_parts(registry_folder, repository):
    """The files in which the registry keeps a repository's blobs and manifests."""
    root = registry_folder / "data/docker/registry/v2"
    links = (root / "repositories" / repository).rglob("sha256/*/link")
    digests = sorted({link.parent.name for link in links})
    return [root / "blobs/sha256" / digest[:2] / digest / "data" for digest in digests]


@pytest.mark.docker
def test_pushing_again_restores_whichever_part_was_lost(
    command, built, address, registry_folder, repository
):
    record = built(library=os.urandom(9))
    publish(record, address)
    tags, parts = tags_of(address), stored_parts(registry_folder, repository)
    assert len(parts) == 10
    for part in parts:
        content = part.read_bytes()
        part.unlink()
        publish(record, address)
        assert (part.read_bytes(), tags_of(address)) == (content, tags)
    assert "published already" in command("push", record.folder, "--registry", address).err


def test_a_part_that_stays_damaged_fails_the_push(
    command, record, address, registry_folder, repository
):
    publish(record, address)
    parts = stored_parts(registry_folder, repository)
    next(item for item in parts if record.libraries[0].sha256 in str(item)).write_bytes(b"cut")
    refused = command("push", record.folder, "--registry", address, "--json")
    assert (refused.code, refused.json["error"]["id"]) == (1, "incomplete-release")


@pytest.mark.parametrize("future_first", [True, False])
def test_a_date_in_the_future_hides_nothing(command, address, tmp_path, monkeypatch, future_first):
    wrong = write_result(tmp_path / "a/wrong", wheels_only(), created=FUTURE)
    right = write_result(tmp_path / "a/right", wheels_only())
    for record in (wrong, right) if future_first else (right, wrong):
        with monkeypatch.context() as patch:
            # To the machine with the wrong clock, its own date is the present.
            if record is wrong:
                patch.setattr(_dates, "is_in_future", lambda date: False)
            publish(record, address)
    with Registry(address) as registry:
        assert [release.created for release in registry.releases()] == [CREATED]
        assert [item.created for item in registry.made_from(right.plan)] == [CREATED, FUTURE]
    for source in (["a"], ["--registry", address]):
        site = command("index", *source, "--out", "site", "--json").json
        assert [release["created"] for release in site["releases"]] == [CREATED]
    publish(right, address)
    with Registry(address) as registry:
        assert registry.release(right.plan.name).created == CREATED


def test_a_pass_dated_in_the_future_hides_no_failure(record, address):
    release = publish(structs.replace(record, smoke=(smoke(date=FUTURE),)), address)
    with Registry(address, writing=True) as registry:
        registry.add_result(release, smoke("failed"))
        assert registry.release(release.tag).failed_on == ["gfx803"]


@pytest.mark.parametrize("kind", ["new tags", "no tags", "no link"])
def test_endless_paging_is_cut_off(command, monkeypatch, kind):
    monkeypatch.setattr(_oci, "MOST_PAGES", 20)
    monkeypatch.setattr(_oci, "PAGE_SIZE", 1)
    pages = itertools.count()

    def endless(request):
        page = next(pages)
        link = {} if kind == "no link" else {"Link": f'<list?last={page}>; rel="next"'}
        return 200, link, json.dumps({"tags": [] if kind == "no tags" else [f"t{page}"]}).encode()

    with serving(endless) as host:
        refused = command("list", "--registry", f"http://{host}", "--json")
    assert (refused.json["error"]["id"], next(pages)) == ("bad-registry-answer", 20)


def test_a_download_that_advances_keeps_its_attempts(
    record, pulled, address, registry_host, repository
):
    publish(record, address)
    pieces = []

    def brittle(request):
        status, headers, body = forward(registry_host, request)
        if record.libraries[0].sha256 in request.path:
            pieces.append(body := body[:4096])
        return status, headers, body

    with serving(brittle) as front:
        assert pulled(f"{front}/{repository}")
    assert len(pieces) == 16 > _http.ATTEMPTS


def test_a_download_that_always_breaks_at_one_place_ends(
    command, record, address, registry_host, repository
):
    publish(record, address)

    def no_ranges(request):
        del request.headers["Range"]
        status, headers, body = forward(registry_host, request)
        return status, headers, body[:9] if record.wheels[0].sha256 in request.path else body

    with serving(no_ranges) as front:
        words = ["--wheels", "files", "--json", "--registry", f"{front}/{repository}"]
        refused = command("pull", record.plan.name, *words)
    assert (refused.json["error"]["id"], os.listdir("files")) == ("registry-unavailable", [])


def test_an_upload_that_advances_keeps_its_attempts(
    record, pulled, address, registry_host, repository, monkeypatch
):
    monkeypatch.setattr(_upload, "CHUNK_BYTES", 1 << 13)
    chunks = []

    def brittle(request):
        if request.command == "PATCH":
            chunks.append(request.headers["Content-Range"])
        if len(request.body) > 1 << 13 or (request.command == "PATCH" and len(chunks) % 2):
            return None
        return forward(registry_host, request)

    with serving(brittle) as front:
        publish(record, f"{front}/{repository}")
    assert len(set(chunks)) >= 8
    assert chunks[::2] == chunks[1::2]
    assert pulled(address)


def test_a_registry_that_takes_no_chunks_gets_the_whole_again(
    record, pulled, address, registry_host, repository, monkeypatch
):
    monkeypatch.setattr(_upload, "CHUNK_BYTES", 1 << 13)
    faults = [None, (405, {}, b"")]

    def whole_only(request):
        if len(request.body) >= 1 << 13 and faults:
            return faults.pop(0)
        return forward(registry_host, request)

    with serving(whole_only) as front:
        publish(record, f"{front}/{repository}")
    assert (faults, pulled(address)) == ([], True)


def test_a_pause_does_not_end_an_upload(tmp_path, registry_host, repository, monkeypatch):
    # More than the sockets' buffers hold, so that sending has to wait.
    content = os.urandom(24 << 20)
    methods = []
    with (
        serving(
            lambda item: methods.append(item.command) or forward(registry_host, item), 1
        ) as front,
        Registry(f"{front}/{repository}", writing=True) as registry,
    ):
        registry.releases()
        monkeypatch.setattr(_http, "CONNECT_SECONDS", 0.3)
        registry.repository.put_bytes(content, "")
    assert methods[-3:] == ["HEAD", "POST", "PUT"]


def test_an_upload_that_dies_at_the_time_limit_names_it(
    command, record, registry_host, repository, monkeypatch
):
    monkeypatch.setattr(_upload, "GHCR_SECONDS", 1e-9)
    with serving(lambda item: None if item.body else forward(registry_host, item)) as front:
        refused = command("push", record.folder, "--registry", f"{front}/{repository}")
    assert (refused.code, "ends an upload after ten minutes" in refused.err) == (3, True)


def asleep(process):
    return "\nState:\tS" in Path(f"/proc/{process.pid}/status").read_text()


@pytest.mark.parametrize("stalled", ["/manifests/", "/blobs/sha256:"])
def test_ctrl_c_does_not_wait_for_the_registry(record, address, registry_host, repository, stalled):
    publish(record, address)
    asked, released = threading.Event(), threading.Event()

    def stalling(request):
        if stalled not in request.path:
            return forward(registry_host, request)
        asked.set()
        released.wait()

    select = ["--gfx", "gfx803", "--library", "sample", "--wheels", "files"]
    with serving(stalling) as front:
        process = start(["pull", *select, "--registry", f"{front}/{repository}"])
        try:
            assert asked.wait(60)
            # Python overlooks a signal that comes just before a blocking call, until that returns.
            wait_until(lambda: asleep(process))
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        finally:
            process.kill()
            released.set()
    assert process.returncode == 130


def test_ctrl_c_is_not_blamed_on_docker(tmp_path, monkeypatch):
    """A terminal sends it to the docker command too, which then exits with an error."""
    (tmp_path / "docker").write_text("#!/bin/sh\nexit 1")
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    def interrupted_export():
        with _engine.save("image") as stream:
            stream.read()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted_export()


def test_the_next_pull_clears_what_a_killed_one_left(
    record, pulled, address, registry_host, repository
):
    publish(record, address)
    asked, released = threading.Event(), threading.Event()

    def stalling(request):
        if record.libraries[0].sha256 not in request.path:
            return forward(registry_host, request)
        asked.set()
        released.wait()

    with serving(stalling) as front:
        words = [record.plan.name, "--wheels", "files", "--registry", f"{front}/{repository}"]
        with start(["pull", *words]) as process:
            asked.wait(60)
            process.kill()
        released.set()
    assert len(list(Path("files").glob(".*"))) == 1
    assert (pulled(address), list(Path("files").glob(".*"))) == (True, [])


def test_manifests_are_fetched_once_and_only_for_the_card(
    command, address, registry_host, repository, tmp_path
):
    for gfx in ("gfx803", "gfx900", "gfx1030"):
        publish(write_result(tmp_path / "built", wheels_only(gfx)), address)
    fetched = []

    def counting(request):
        if request.command == "GET" and "/manifests/sample" in request.path:
            fetched.append(request.path.rpartition("-gfx")[2])
        return forward(registry_host, request)

    with serving(counting) as front:
        words = ["--json", "--registry", f"{front}/{repository}"]
        command("pull", "--gfx", "gfx1031", "--library", "sample", "--wheels", "files", *words)
        assert [name[:4] for name in fetched] == ["1030", "1030"]
        for _ in range(2):
            assert len(command("list", *words).json["builds"]) == 3
        assert sorted(fetched[2:]) == ["803", "900"]
        newer = "2026-02-01T00:00:00+00:00"
        publish(write_result(tmp_path / "built", wheels_only(), created=newer), address)
        assert newer in command("list", *words).out


@pytest.mark.docker
def test_tags_are_written_after_all_blobs(built, registry_host, repository):
    writes = []

    def noting(request):
        if request.command == "PUT":
            writes.append("manifest" if "/manifests/" in request.path else "blob")
        return forward(registry_host, request)

    with serving(noting) as front:
        publish(built(), f"{front}/{repository}")
    # The provenance names the image's manifest, which has no tag of its own.
    assert writes == ["blob"] * 5 + ["manifest"] + ["blob"] * 2 + ["manifest"] * 3


def test_a_registry_that_takes_only_images_types(record, pulled, registry_host, repository):
    def choosy(request):
        if "/manifests/" in request.path and b'"mediaType":"application/vnd.rocm' in request.body:
            return 400, {}, b'{"errors": [{"code": "MANIFEST_INVALID"}]}'
        return forward(registry_host, request)

    with serving(choosy) as front, Registry(f"{front}/{repository}", writing=True) as registry:
        release = push(record, registry)
        registry.add_result(release, smoke())
        assert registry.release(release.tag).evidence == "gpu-tested"
        assert pulled(f"{front}/{repository}")


def test_a_repository_that_must_be_made_first(command, record):
    with serving(lambda request: (404, {}, b'{"errors": [{"code": "NAME_UNKNOWN"}]}')) as host:
        refused = command("push", record.folder, "--registry", f"{host}/builds")
    assert "Create the repository builds first" in refused.err


def test_a_build_is_told_that_a_denied_repository_may_not_exist():
    with (
        serving(lambda request: (403, {}, b"")) as host,
        Registry(host) as registry,
        pytest.raises(MachineError) as raised,
    ):
        find_exact(plan_for(), registry)
    assert "does not exist yet" in raised.value.remedy
    assert "--registry ''" in raised.value.remedy
