"""Signatures with the real cosign, the documents of a release, and the audit of what is pulled."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from msgspec import structs

from rocmbuild import _engine
from rocmbuild.publish import Registry
from rocmbuild.publish._cosign import _NO_ROOTS
from tests.audit import forge
from tests.publish.builds import import_image, plan_for, wheels_only, write_result

pytestmark = [pytest.mark.docker, pytest.mark.network]


@pytest.fixture
def publish(command, address):
    def push(record, *flags):
        pushed = command("push", record.folder, "--registry", address, "--json", *flags)
        assert pushed.code == 0, pushed.err
        return pushed.json

    return push


@pytest.fixture
def pull(command, address):
    return lambda *flags: command("pull", "--gfx=gfx803", "--registry", address, "--json", *flags)


def test_a_signed_release_is_taken_only_from_its_signer(built, publish, pull, keys, address):
    (private, public), (_, stranger) = keys("owner"), keys("stranger")
    record = built()
    publish(record, "--sign", private)
    _engine.untag(record.image)

    refused = pull("--trust", stranger)
    assert (refused.code, refused.json["error"]["id"]) == (1, "untrusted")
    assert (_engine.inspect_image(record.image), Path("dist").exists()) == (None, False)
    taken = pull("--trust", stranger, "--trust", public)
    assert taken.json["signer"] == str(public), taken.err
    assert _engine.inspect_image(record.image)
    unverified = pull()
    assert unverified.json["signer"] is None
    assert "is signed, but not verified" in unverified.err
    # So does cosign's own command.
    verify = ["cosign", "verify", f"--key={public}", "--insecure-ignore-tlog", _NO_ROOTS]
    subprocess.run([*verify, f"{address}:{record.plan.name}"], check=True, capture_output=True)


def test_an_unsigned_release_is_called_so_and_can_be_signed_later(
    built, publish, pull, keys, command, address, monkeypatch
):
    private, public = keys("owner")
    record = built()
    publish(record)
    assert "is unsigned" in pull().err
    monkeypatch.setenv("ROCMBUILD_TRUST", str(public))
    for refused in (pull(), pull("--wheels=w"), command("index", "--out=s", "--registry", address)):
        assert refused.code == 1
        assert "is unsigned, and you trust only signed releases" in refused.err
    assert pull("--trust=").code == 0
    publish(record, "--sign", private)
    assert pull().json["signer"] == str(public)


def test_a_signature_does_not_carry_over_to_another_release(built, publish, pull, keys, address):
    private, public = keys("owner")
    signed = publish(built(), "--sign", private)["tags"][1].rpartition(":")[2]
    forged = publish(built(out="other", created="2026-02-02T00:00:00+00:00"))["tags"][1]
    with Registry(address, writing=True) as registry:
        repository = registry.repository
        tags = [repository.digest_under(item) for item in (signed, forged.rpartition(":")[2])]
        genuine, wanted = (digest.replace(":", "-") for digest in tags)
        repository.put_manifest(repository.manifest(genuine), wanted)
    assert "not signed by anyone that you trust" in pull("--trust", public).err


def test_what_cannot_be_signed_is_not_published(built, command, address, keys, monkeypatch):
    private, _ = keys("owner")
    push = ["push", built().folder, "--registry", address, "--json", "--sign"]
    assert command(*push, "absent.key").json["error"]["id"] == "bad-key"
    monkeypatch.setenv("COSIGN_PASSWORD", "wrong")
    assert command(*push, private).json["error"]["id"] == "signing-failed"
    assert command("list", "--registry", address, "--json").json["builds"] == []
    with monkeypatch.context() as patch:
        patch.setenv("PATH", os.getcwd())
        assert command(*push, private).json["error"]["id"] == "no-cosign"


def test_each_release_has_an_sbom_its_provenance_and_annotations(
    built, publish, pull, address, monkeypatch
):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://example.org")
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/repo")
    record = built(
        sources={"sample": {"git": "https://example.org/sample", "commit": "a" * 40}},
        packages={
            "image-apt": {"libc6": "2.41-12"},
            "sample-apt": {"hipcc": "1", "libc6": "2.41-12"},
        },
    )
    publish(record)
    folder = Path(pull().json["folder"])
    text = (folder / "sbom.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    parts = {part["name"]: part for part in json.loads(text)["components"]}
    assert (parts["libc6"]["scope"], parts["hipcc"]["scope"]) == ("required", "excluded")
    assert parts["libc6"]["purl"] == "pkg:deb/debian/libc6@2.41-12"
    assert parts[record.wheels[0].name]["hashes"][0]["content"] == record.wheels[0].sha256

    statement = json.loads((folder / "provenance.json").read_text())
    inputs = statement["predicate"]["buildDefinition"]["resolvedDependencies"]
    assert inputs[1]["digest"] == {"gitCommit": "a" * 40}
    with Registry(address) as registry:
        index = registry.repository.manifest(record.plan.name)
    assert statement["subject"][-1]["digest"]["sha256"] in index.manifests[0].digest
    assert index.annotations["org.opencontainers.image.source"] == "https://example.org/owner/repo"
    assert pull("--wheels=w").code == 0
    assert Path("w/sbom.cdx.json").read_text() == text


@pytest.mark.parametrize(("code_for", "is_taken"), [("gfx803", True), ("gfx900", False)])
def test_an_image_is_audited_whatever_its_record_says(built, publish, pull, code_for, is_taken):
    plan = plan_for()
    image = import_image(plan, 100, {"opt/libkernels.so": forge.library(code_for)})
    publish(built(plan, image_bytes=0, image_id=image))
    _engine.untag(plan.image)
    pulled = pull()
    assert (pulled.code == 0, bool(_engine.inspect_image(plan.image))) == (is_taken, is_taken)
    if not is_taken:
        assert pulled.json["error"]["id"] == "audit-failed"
        assert _engine.inspect_image(image) is None


@pytest.mark.parametrize("says", [("sample",), None], ids=["in its plan", "only in its record"])
def test_a_bare_pull_passes_over_a_build_from_another_source(built, publish, pull, says):
    plan = structs.replace(plan_for(), custom=True, replaced_sources=says)
    publish(built(plan, sources={"sample": {"local": "folder"}}))
    refused = pull()
    assert refused.json["error"]["id"] == "no-match"
    assert "built from its maker's own source" in refused.err
    assert pull(plan.name).code == 0


def test_prune_keeps_the_newest_of_each_name(command, publish, keys, address, tmp_path):
    private, public = keys("owner")

    def release(gfx, day):
        created = f"2026-01-0{day}T00:00:00+00:00"
        record = write_result(tmp_path / str(day), wheels_only(gfx), created=created)
        return publish(record, "--sign", private)["tags"][1].rpartition(":")[2]

    old = [release("gfx803", day) for day in (1, 2)]
    kept = [release("gfx803", 3), release("gfx900", 1)]

    def tags():
        with Registry(address) as registry:
            return set(registry.tags())

    before, prune = tags(), ["prune", "--registry", address, "--json"]
    assert command(*prune).json == {"schema": 1, "old": old[::-1], "removed": []}
    assert tags() == before
    assert command(*prune, "--yes").json["removed"] == old[::-1]
    # Each goes with its signature.
    assert (len(before - tags()), set(old) & tags()) == (4, set())
    for tag in kept:
        pulled = command("pull", tag, "--registry", address, "--trust", public, f"--wheels={tag}")
        assert pulled.code == 0, pulled.err
    assert command(*prune, "--yes").json["removed"] == []
