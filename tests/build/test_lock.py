"""The base image's lock, also on engines that list a digest for images that were never pulled."""

import pytest

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild.build import Options, Reporter, _lock
from rocmbuild.catalog import load_catalog


def image_in(*repositories):
    digests = tuple(f"{repository}@sha256:1" for repository in repositories)
    return _engine.Image(id="sha256:1", size=1, labels={}, env={}, repo_digests=digests)


@pytest.mark.parametrize(
    ("name", "repositories", "chosen"),
    [
        ("rocmbuild/base:debian-13", ["rocmbuild/base"], None),
        ("mine", [], None),
        ("debian:13", ["rocmbuild/base", "my/copy", "debian"], "debian"),
        ("docker.io/library/debian:13", ["rocmbuild/base", "my/copy", "debian"], "debian"),
        ("host:5000/debian", ["debian", "host:5000/debian"], "host:5000/debian"),
        ("debian:13@sha256:1", ["host:5000/debian", "debian"], "debian"),
        ("alias", ["rocmbuild/base", "debian"], "debian"),
    ],
)
def test_the_digest_is_one_that_a_registry_may_have(name, repositories, chosen):
    found = _lock.registry_digest(name, image_in(*repositories))
    assert found == (chosen and f"{chosen}@sha256:1")


@pytest.mark.docker
def test_refresh_keeps_a_base_image_that_was_made_here(base_image):
    base = load_catalog().rocm["5.7-debian"].base
    own = "127.0.0.1:1/mine:latest"
    _engine.tag(base_image, own)
    try:
        for name in (base_image, own):
            options = Options(base_image=name, refresh=True)
            found, image = _lock._base_image(base, options, Reporter())
            assert (found, image.id) == (name, _engine.inspect_image(base_image).id)
    finally:
        _engine.untag(own)


@pytest.mark.docker
def test_another_builder_is_never_sent_a_local_name(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("BUILDX_CONFIG", str(tmp_path / "buildx"))
    unknown = tiny("--builder", "far")
    assert (unknown.code, unknown.json["error"]["id"]) == (2, "unknown-builder")
    _client.call("buildx", "create", "--name=far", "--driver=remote", "tcp://127.0.0.1:1")
    refused = tiny("--builder", "far")
    assert (refused.code, refused.json["error"]["id"]) == (3, "no-base-image")
