"""Whose releases and caches are taken, also after a change of keys and during an outage."""

from pathlib import Path

import pytest

from rocmbuild._config import load_config
from rocmbuild._reporter import Reporter
from rocmbuild.errors import FailedError
from rocmbuild.publish import Registry, cache_name, cache_store, list_caches, pull_files, push
from rocmbuild.publish._address import Address, parse_address
from tests.publish.builds import wheels_only, write_result
from tests.publish.servers import forward, serving
from tests.publish.test_site import Page

pytestmark = pytest.mark.network


@pytest.fixture
def record(tmp_path):
    return write_result(tmp_path / "built", wheels_only())


@pytest.fixture
def remote(address, monkeypatch):
    """The test's registry, taken for one beyond loopback."""
    monkeypatch.setattr(Address, "is_loopback", False)
    return f"http://{address}"


@pytest.fixture
def pull(command, record):
    def run(registry, *flags):
        return command("pull", record.plan.name, "--wheels=w", f"--registry={registry}", *flags)

    return run


def test_only_this_machine_is_loopback():
    hosts = ["localhost:5000", "127.0.0.2:1", "[::1]:1", "localhost.example", "http://10.0.0.1:1"]
    assert [parse_address(host).is_loopback for host in hosts] == [True] * 3 + [False] * 2


def test_a_remote_release_needs_a_signer_or_an_exception(
    command, record, remote, pull, monkeypatch, request
):
    command("push", record.folder, "--registry", remote)
    index = ["index", "--out=site", "--registry", remote]
    monkeypatch.setenv("ROCMBUILD_ALLOW_UNSIGNED", f"{remote}-other")
    monkeypatch.setenv("ROCMBUILD_TRUST", "\n")
    for refused in (pull(remote), command(*index)):
        assert (refused.code, "`trust: [KEY.pub]`" in refused.err) == (1, True)
    with Registry(remote) as registry, pytest.raises(FailedError, match="must be signed"):
        pull_files(registry.release(record.plan.name), registry, "w")
    assert not any(map(Path.exists, (Path("w"), Path("site"))))
    assert (pull(remote, "--trust=").code, command(*index, "--trust=").code) == (0, 0)

    # The exception holds in spite of the signers that are trusted for other registries.
    monkeypatch.delenv("ROCMBUILD_ALLOW_UNSIGNED")
    monkeypatch.delenv("ROCMBUILD_TRUST")
    Path("config.yaml").write_text(f"allow_unsigned: [{remote}]\ntrust: identity=someone")
    monkeypatch.setenv("ROCMBUILD_CONFIG", "config.yaml")
    load_config.cache_clear()
    request.addfinalizer(load_config.cache_clear)
    assert (pull(remote).code, pull(remote, "--trust=identity=someone").code) == (0, 1)


def test_a_new_key_signs_and_the_catalogue_offers_it(command, record, remote, pull, keys):
    (old, old_public), (new, new_public) = keys("old"), keys("new")
    pushes = [
        command("push", record.folder, "--registry", remote, "--sign", key).err
        for key in (old, new, new)
    ]
    assert ["published already" in text for text in pushes] == [False, False, True]
    assert pull(remote, "--trust", old_public).code == 0
    command("index", "--out=site", "--registry", remote, "--trust", new_public)
    (key,) = Path("site/keys").iterdir()
    (line,) = Page("site/index.html").lines("rocmbuild pull")
    assert line.endswith(f"--trust {key.name}")
    assert (key.read_text(), pull(remote, "--trust", key).code) == (new_public.read_text(), 0)


@pytest.mark.parametrize(("failures", "code"), [(1, 0), (1000, 3)])
def test_an_outage_is_not_a_bad_signature(
    command, record, address, registry_host, repository, pull, keys, failures, code
):
    private, public = keys("owner")
    command("push", record.folder, "--registry", address, "--sign", private)
    answers = [429] * failures

    def flaky(request):
        if "/blobs/" in request.path and answers:
            return answers.pop(), {}, b""
        return forward(registry_host, request)

    with serving(flaky) as front:
        pulled = pull(f"{front}/{repository}", "--trust", public)
    assert (pulled.code, "not signed" in pulled.err) == (code, False)


@pytest.mark.parametrize(("redirects", "with_trust"), [(True, 1), (False, 3)])
def test_referrers_that_fail_bar_no_unverified_pull(
    command, record, address, registry_host, repository, pull, redirects, with_trust
):
    command("push", record.folder, "--registry", address)

    def busy(request):
        if "/referrers/" in request.path and redirects:
            return 303, {"Location": "/busy"}, b""
        if "/referrers/" in request.path or request.path == "/busy":
            return 429, {}, b""
        return forward(registry_host, request)

    with serving(busy) as front:
        assert pull(f"{front}/{repository}").code == 0
        assert pull(f"{front}/{repository}", "--trust=identity=someone").code == with_trust


def test_a_signer_takes_only_its_own_caches(address, keys, tmp_path):
    owner, stranger = (str(keys(name)[0]) for name in ("owner", "stranger"))
    archive = tmp_path / "archive"
    for shard, signer in enumerate((owner, stranger, None)):
        archive.write_text(f"of {signer}")
        with cache_store(f"registry={address}", Reporter(), signer) as store:
            store.put(cache_name("a", shard), archive)
    with cache_store(f"registry={address}", Reporter(), owner) as store:
        assert list_caches("a", store) == ["cache--a"]
        # The tag is moved to an unsigned archive between the check and the download.
        with Registry(address, writing=True) as registry:
            forged = registry.repository.manifest("cache--a--shard2")
            registry.repository.put_manifest(forged, "cache--a--signed")
        store.get("cache--a", archive)
        assert (archive.read_text(), list_caches("a", store)) == (f"of {owner}", [])
    with cache_store(f"registry={address}", Reporter()) as store:
        assert list_caches("a", store) == ["cache--a--shard2"]


def test_push_replaces_no_tag_of_the_user(command, record, address):
    with Registry(address, writing=True) as registry:
        repository = registry.repository
        blob = repository.put_bytes(b"{}", "application/json")
        own = repository.put_files(blob, [blob], {}, record.plan.name)
        refused = command("push", record.folder, "--registry", address, "--json")
        assert refused.json["error"]["id"] == "foreign-tag"
        assert repository.digest_under(record.plan.name) == own.digest


def test_pull_keeps_a_newer_build_that_is_not_published(command, record, address, tmp_path):
    newer = write_result(tmp_path / "dist", wheels_only(), created="2026-03-01T00:00:00+00:00")
    with Registry(address, writing=True) as registry:
        pull = ["pull", push(record, registry).fixed_tag, "--registry", address, "--json"]
        for flags in ([], ["--wheels", newer.folder]):
            assert command(*pull, *flags).json["error"]["id"] == "newer-build"
        push(newer, registry)
    assert command(*pull).code == 0
