"""A real registry behind a front that is busy, breaks off, or holds what it should not."""

import json
import os
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import msgspec
import pytest
from msgspec import structs

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild.publish import Registry, _http, _oci, push
from rocmbuild.publish._registry import RECORD_TYPE, RELEASE_ANNOTATION
from rocmbuild.publish._release import public_record
from tests.publish.builds import plan_for
from tests.publish.servers import BASIC, forward, log_in, serving
from tests.publish.test_round_trip import tags_of

pytestmark = pytest.mark.docker

WHEELS = ("pull", "--gfx", "gfx803", "--wheels", "files", "--json", "--registry")


@pytest.fixture
def record(built, address):
    """Published."""
    record = built(library=os.urandom(1 << 20))
    with Registry(address, writing=True) as registry:
        push(record, registry)
    return record


def test_every_request_may_fail_twice(command, built, registry_host, repository, monkeypatch):
    seen, waits = Counter(), []
    monkeypatch.setattr(_http, "time", type("Clock", (), {"sleep": waits.append}))

    def busy(request):
        key = request.command, request.path.rpartition("digest=")[2]
        seen[key] += 1
        if seen[key] <= 2 and request.command != "HEAD":
            return (429, {"Retry-After": 7}, b"") if seen[key] == 1 else (503, {}, b"")
        return forward(registry_host, request)

    record = built()
    with serving(busy) as front:
        assert command("push", record.folder, "--registry", f"{front}/{repository}").code == 0
        assert command(*WHEELS, f"{front}/{repository}").code == 0
    assert Path("files", record.wheels[0].name).stat().st_size == record.wheels[0].size
    assert max(waits) == 7 > min(waits)


def test_a_push_that_stops_at_any_write_leaves_no_partial_release(command, built, registry_host):
    record, writes = built(), 0

    def dying(request):
        nonlocal writes
        writes += request.command == "PUT"
        return (400, {}, b"") if writes > allowed else forward(registry_host, request)

    tag_counts = []
    with serving(dying) as front:
        for allowed in range(20):
            writes, name = 0, f"stop-{os.getpid()}-{allowed}"
            code = command("push", record.folder, "--registry", f"{front}/{name}").code
            address = f"{registry_host}/{name}"
            tag_counts.append(len(tags_of(address)))
            for tag in tags_of(address):
                _client.call("pull", f"{address}:{tag}")
                _engine.untag(f"{address}:{tag}")
                assert command("pull", tag, "--registry", address, "--out", name).code == 0
            if code == 0:
                break
    assert tag_counts == [0] * 10 + [1, 2]
    # Pushing again completes the one that lacked only its moving tag.
    address = f"{registry_host}/stop-{os.getpid()}-10"
    assert "published already" in command("push", record.folder, "--registry", address).err
    assert len(tags_of(address)) == 2


@pytest.mark.parametrize("link", [True, False])
def test_tags_are_read_page_by_page(command, record, built, address, monkeypatch, link):
    command("push", built(plan_for("gfx900")).folder, "--registry", address)
    (host, name), tags = address.split("/", 1), tags_of(address)
    monkeypatch.setattr(_oci, "PAGE_SIZE", 1000 if link else 1)

    def paged(request):
        if "/tags/list" not in request.path:
            return forward(host, request)
        last = parse_qs(urlsplit(request.path).query).get("last", [""])[0]
        rest = [tag for tag in tags if tag > last]
        more = link and len(rest) > 1
        headers = {"Link": f'</v2/{name}/tags/list?last={rest[0]}>; rel="next"'} if more else {}
        return 200, headers, json.dumps({"tags": rest[:1]}).encode()

    with serving(paged) as front:
        builds = command("list", "--json", "--registry", f"{front}/{name}").json["builds"]
    assert [item["gfx"] for item in builds] == [["gfx803"], ["gfx900"]]


@pytest.mark.parametrize(
    ("fault", "error"),
    [("once", None), ("always", "registry-unavailable"), ("altered", "wrong-digest")],
)
def test_a_download_is_whole_or_absent(command, record, registry_host, repository, fault, error):
    library, ranges = record.libraries[0], []

    def faulty(request):
        status, headers, body = forward(registry_host, request)
        if library.sha256 in request.path:
            ranges.append(request.headers.get("Range"))
            if fault == "altered":
                body = body[::-1]
            elif fault == "always" or len(ranges) == 1:
                body = body[: len(body) // 2]
        return status, headers, body

    with serving(faulty) as front:
        pulled = command(*WHEELS, f"{front}/{repository}").json
    assert pulled.get("error", {}).get("id") == error
    if error:
        assert os.listdir("files") == [record.wheels[0].name]
    else:
        assert ranges == [None, f"bytes={1 << 19}-"]
        assert Path("files", library.name).read_bytes() == Path(library.path).read_bytes()


def test_the_login_does_not_follow_a_redirect(command, record, address, tmp_path, monkeypatch):
    (host, name), received = address.split("/", 1), []

    def storage(request):
        received.append(request.headers.get("Authorization"))
        return forward(host, request)

    def redirecting(request):
        if request.headers.get("Authorization") != f"Basic {BASIC}":
            return 401, {"WWW-Authenticate": 'Basic realm="test"'}, b""
        if "/blobs/" in request.path:
            return 307, {"Location": f"http://{store}{request.path}"}, b""
        return forward(host, request)

    with serving(storage) as store, serving(redirecting) as front:
        log_in(tmp_path / "docker", monkeypatch, {"auths": {front: {"auth": BASIC}}})
        assert command(*WHEELS, f"{front}/{name}").code == 0
    assert received == [None] * 5


def republish(address, tag, change):
    """Puts a changed index under both tags of a release."""
    with Registry(address, writing=True) as registry:
        repository, release = registry.repository, registry.release(tag)
        index = change(repository, repository.manifest(tag), release)
        for name in (release.tag, release.fixed_tag):
            repository.put_manifest(index, name)


@pytest.mark.parametrize("changes", [{"format": 2}, "name"])
def test_a_bad_release_is_passed_over(command, record, built, address, tmp_path, changes):
    command("push", built(plan_for("gfx900")).folder, "--registry", address)
    if changes == "name":
        changes = {"wheels": (structs.replace(record.wheels[0], name="../a-1-py3-none-any.whl"),)}

    def change(repository, index, release):
        text = msgspec.json.encode(structs.replace(release, **changes)).decode()
        return structs.replace(index, annotations={RELEASE_ANNOTATION: text})

    republish(address, record.plan.name, change)
    refused = command(*WHEELS, address)
    assert (refused.code, refused.json["error"]["id"]) == (1, "no-match")
    assert f"skipping {record.plan.name}" in refused.err
    assert "gfx900 is for gfx900" in refused.err
    assert not list(tmp_path.glob("*.whl"))


def test_a_record_that_disagrees_with_its_release_is_refused(command, record, address):
    def change(repository, index, release):
        other = structs.replace(record, plan=structs.replace(record.plan, name="../elsewhere"))
        config = repository.put_bytes(msgspec.json.encode(public_record(other)), RECORD_TYPE)
        files = structs.replace(repository.manifest(index.manifests[1].digest), config=config)
        return structs.replace(
            index, manifests=(index.manifests[0], repository.put_manifest(files))
        )

    republish(address, record.plan.name, change)
    refused = command("pull", "--gfx", "gfx803", "--registry", address, "--json")
    assert (refused.json["error"]["id"], os.path.exists("dist")) == ("bad-registry-answer", False)
