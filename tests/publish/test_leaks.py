"""No password or token gets into a registry, a site or a pulled folder."""

from pathlib import Path

import pytest
from msgspec import structs

from rocmbuild.publish import Registry
from tests.publish.builds import smoke, wheels_only, write_result

SECRET = "t0p-secret-42"
PROXY = f"http://bob:{SECRET}@127.0.0.1:1"


def error_of(result):
    assert SECRET not in result.out + result.err
    return result.json["error"]["id"]


@pytest.mark.parametrize("place", ["plan", "library", "packages"])
def test_a_proxys_password_is_not_published(command, address, tmp_path, monkeypatch, place):
    monkeypatch.setenv("ftp_proxy", PROXY)
    plan = structs.replace(wheels_only(), warnings=(SECRET,) if place == "plan" else ())
    changes = {"library": SECRET.encode(), "packages": {"image-pip": {"a": f"1+{SECRET}"}}}
    record = write_result(
        tmp_path / "dist", plan, **{key: changes[key] for key in changes.keys() & {place}}
    )
    pushed = command("push", record.folder, "--registry", address, "--json")
    assert error_of(pushed) == "secret-leaked"
    with Registry(address) as registry:
        assert registry.tags() == []
    # A site does not list the packages.
    if place != "packages":
        assert error_of(command("index", "dist", "--out=site", "--json")) == "secret-leaked"
    files = filter(Path.is_file, Path("site").rglob("*"))
    assert not any(SECRET.encode() in file.read_bytes() for file in files)


def test_what_is_published_already_is_searched_too(command, address, tmp_path, monkeypatch):
    plan = structs.replace(wheels_only(), warnings=(SECRET,))
    command("push", write_result(tmp_path / "dist", plan).folder, "--registry", address)
    monkeypatch.setenv("ftp_proxy", PROXY)
    tested = write_result(tmp_path / "dist", plan, smoke=(smoke(message=SECRET),))
    for words in (
        ["pull", plan.name, "--wheels=w"],
        ["index", "--out=w"],
        ["push", tested.folder, "--smoke-only"],
    ):
        assert (
            command(*words, "--registry", address, "--json").json["error"]["id"] == "secret-leaked"
        )
    assert not Path("w").exists()


@pytest.mark.parametrize("url", [f"a.tgz?private_token={SECRET}", f"t/{SECRET}/a.tgz"])
def test_a_sources_token_is_in_no_document(command, address, tmp_path, url):
    sources = {"sample": {"url": f"https://example.org/{url}", "sha256": "0" * 64}}
    record = write_result(tmp_path / "dist", wheels_only(), sources=sources)
    assert command("push", record.folder, "--registry", address).code == 0
    assert command("pull", record.plan.name, "--wheels=w", "--registry", address).code == 0
    for name in ("record.json", "sbom.cdx.json", "provenance.json"):
        text = Path("w", name).read_text()
        assert (SECRET in text, "a.tgz" in text) == (False, True)
