"""push, pull and list, with the real engine and the real registry."""

import hashlib
import io
import json
import os
import subprocess
import tarfile
from pathlib import Path

import pytest
import requests
from msgspec import structs

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild.plan import Request, resolve
from rocmbuild.publish import Registry, push
from rocmbuild.publish._image import upload_archive
from rocmbuild.records import Lock, _store, read_record
from tests.host.machines import machine, rx580, rx6700
from tests.publish.builds import plan_for, smoke, write_result

pytestmark = pytest.mark.docker

LATER = "2026-02-01T00:00:00+00:00"


def tags_of(address):
    host, _, name = address.partition("/")
    return sorted(requests.get(f"http://{host}/v2/{name}/tags/list").json().get("tags") or [])


def layers_of(image):
    return json.loads(_client.call("image", "inspect", "--format={{json .RootFS.Layers}}", image))


def remove_image(record):
    _client.call("image", "rm", "--force", record.image_id)


def test_a_machine_with_a_card_pulls_without_any_option(
    command, built, address, tmp_path, monkeypatch
):
    # Over two blocks, so that the layer is several gzip members.
    record, other = built(image_bytes=9 << 20), built(plan_for("gfx1010"))
    pushed = command("push", record.folder, "--registry", address, "--json").json
    assert command("push", other.folder, "--registry", address).code == 0
    assert pushed["tags"][0] == f"{address}:{record.plan.name}"
    assert pushed["image"].startswith(f"{address}:{record.plan.name}--20260102-")
    remove_image(record)

    monkeypatch.setenv("ROCMBUILD_SYSROOT", str(machine(tmp_path / "root", rx580())))
    monkeypatch.setenv("ROCMBUILD_REGISTRY", address)
    pulled = command("pull", "--json")
    assert pulled.json["image"] == record.image
    assert "Evidence: built (compiled and audited, but not run on that card)" in pulled.err
    assert "image 9.4 MB" in pulled.err
    assert _engine.inspect_image(record.image).id == record.image_id
    here = read_record(tmp_path / "dist" / record.plan.name / "record.json")
    assert [file["path"] for file in pulled.json["wheels"]] == [here.wheels[0].path]
    for theirs, ours in zip(record.artifacts, here.artifacts, strict=True):
        assert Path(ours.path).read_bytes() == Path(theirs.path).read_bytes()
    assert _store.record_for_image(record.image_id).folder == here.folder
    again = command("pull")
    assert (again.code, "Download" in again.err, "Pull the image" in again.err) == (0, False, False)

    _engine.untag(record.image)
    assert _engine.inspect_image(record.image_id) is None

    listed = command("list", "--registry", address, "--gfx", "RX 5700 XT", "--json").json["builds"]
    assert [(item["gfx"], item["evidence"]) for item in listed] == [(["gfx1010"], "built")]
    assert other.plan.name in command("list", "--published").out


def test_plain_docker_pulls_the_same_tag(command, built, address):
    record = built()
    tag = command("push", record.folder, "--registry", address, "--json").json["tags"][0]
    layers = layers_of(record.image)
    remove_image(record)
    _client.call("pull", tag)
    pulled = layers_of(tag)
    _engine.untag(tag)
    assert pulled == layers


def test_wheels_need_no_engine_and_come_with_a_note(command, built, address, tmp_path, monkeypatch):
    record = built(plan_for("gfx1030"))
    command("push", record.folder, "--registry", address)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        patch.setenv("ROCMBUILD_SYSROOT", str(machine(tmp_path / "root", rx6700())))
        pulled = command("pull", "--registry", address, "--wheels", "files", "--json").json
        assert command("pull", "--registry", address).code == 3
    assert pulled["image"] is None
    names = {file.name for file in record.artifacts} | {"INSTALL.txt", "record.json"}
    names |= {"sbom.cdx.json", "provenance.json"}
    assert set(os.listdir("files")) == names
    note = Path("files/INSTALL.txt").read_text()
    for part in ("ROCm 5.7-debian", "export HSA_OVERRIDE_GFX_VERSION=10.3.0", "ROCM_HOME=/usr"):
        assert part in note


def test_the_note_of_the_flagship_says_how_amds_wheel_finds_rocm(command, built, address):
    flagship = resolve(Request(rocm="3.5", gfx="gfx803")).plan
    needs = {"env": flagship.env, "install_notes": flagship.install_notes}
    record = built(structs.replace(plan_for(), **needs))
    command("push", record.folder, "--registry", address)
    command("pull", "--gfx", "gfx803", "--registry", address, "--wheels", "files")
    note = Path("files/INSTALL.txt").read_text()
    assert "export LD_LIBRARY_PATH=/opt/rocm-3.5.1/lib:/opt/rocm-3.5.1/hip/lib\n" in note
    assert "sudo ln -s rocm-3.5.1 /opt/rocm-3.5.0\n" in note


def test_only_the_moving_tag_moves_and_only_forward(command, built, address):
    old, new = built(out="old"), built(out="new", created=LATER)
    fixed = [
        command("push", item.folder, "--registry", address, "--json").json["image"].split(":")[-1]
        for item in (old, new, old)
    ]
    assert tags_of(address) == sorted({old.plan.name, *fixed})
    with Registry(address) as registry:
        assert [release.created for release in registry.releases()] == [LATER]
    assert command("pull", fixed[0], "--registry", address).code == 0
    assert _engine.inspect_image(old.image).id == old.image_id


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"rehearsal": True}, "rehearsal"),
        ({"audit": {"verdict": "fail"}}, "audit-failed"),
        ({"audit": {"verdict": "unknown"}}, "audit-failed"),
        ({"smoke": (smoke(), smoke("failed", date=LATER))}, "smoke-failed"),
        ({"smoke": (smoke("failed", card=None),)}, "smoke-failed"),
        ({"image_bytes": 0, "image_id": "sha256:" + "0" * 64}, "no-image"),
    ],
)
def test_what_is_unfit_is_refused(command, built, address, changes, error):
    refused = command("push", built(**changes).folder, "--registry", address, "--json")
    assert (refused.code, refused.json["error"]["id"], tags_of(address)) == (1, error, [])


def test_a_wheel_that_changed_after_its_audit_is_refused(command, built, address):
    record = built()
    Path(record.wheels[0].path).write_bytes(b"x" * record.wheels[0].size)
    refused = command("push", record.folder, "--registry", address, "--json")
    assert (refused.json["error"]["id"], tags_of(address)) == ("changed-file", [])


def test_later_smoke_results_are_attached_and_heeded(command, built, address):
    old, new = built(out="old"), built(out="new", created=LATER)
    for record in (old, new):
        command("push", record.folder, "--registry", address)
    pull = ("pull", "--registry", address, "--gfx", "gfx803", "--image-only", "--json")

    def test_here(result, image=new.image_id):
        _store.update_record(image, lambda item: structs.replace(item, smoke=(result,)))
        assert command("push", image, "--smoke-only", "--registry", address).code == 0

    before = command(*pull).json
    assert (before["evidence"], os.path.exists("dist")) == ("built", False)
    assert command("push", new.image, "--smoke-only", "--registry", address).code == 2
    test_here(smoke(date="2026-03-01T00:00:00+00:00"))
    after = command(*pull).json
    assert (after["evidence"], after["source"]) == ("gpu-tested", before["source"])

    test_here(smoke("failed", date="2026-03-02T00:00:00+00:00"))
    # The earlier build of the same plan is as doubtful, until it has passed.
    assert "failed its smoke test on gfx803" in command(*pull).json["error"]["remedy"]
    _store.save_record(old)
    test_here(smoke(), old.image_id)
    assert "--20260102-" in command(*pull).json["source"]
    assert "FAILED on gfx803" in command("list", "--registry", address).out


def test_nothing_of_the_machine_is_published(built, address, registry_folder, tmp_path):
    lock = Lock(
        base_image="debian:13",
        base_id="sha256:0",
        network="office-net",
        mirrors={"pypi": "https://mirror.office.example"},
    )
    sources = {"sample": {"url": "https://me:hunter2@example.org/a.tar"}}
    record = built(plan_for("gfx1031"), lock=lock, sources=sources, smoke=(smoke(gfx="gfx1031"),))
    with Registry(address, writing=True) as registry:
        release = push(record, registry)
    stored = b"".join(path.read_bytes() for path in registry_folder.rglob("blobs/*/*/*/data"))
    assert b"https://example.org/a.tar" in stored
    for private in (str(tmp_path), "hunter2", "office", "5e71a1", "/home/someone", "0:3:0.0"):
        assert private.encode() not in stored
    assert "HSA_OVERRIDE_GFX_VERSION" not in release.plan.env
    assert (release.evidence, release.evidence_for(["gfx1031"])) == ("built", "gpu-tested")


def test_an_archive_as_newer_engines_save_it_is_uploaded(address):
    """From version 25 the files are blobs, and with containerd they are compressed already."""

    def tar(files, mode="w"):
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode=mode) as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return content.getvalue()

    def name(data):
        return f"blobs/sha256/{hashlib.sha256(data).hexdigest()}"

    layers = [tar({"{odd": os.urandom(9)}), tar({}), tar({"b": os.urandom(9)}, "w:gz")]
    plain = [*layers[:2], subprocess.check_output(["gunzip"], input=layers[2])]
    ids = [f"sha256:{hashlib.sha256(layer).hexdigest()}" for layer in plain]
    rootfs = {"type": "layers", "diff_ids": ids}
    config = json.dumps({"architecture": "amd64", "os": "linux", "rootfs": rootfs}).encode()
    listing = json.dumps([{"Config": name(config), "Layers": list(map(name, layers))}]).encode()
    files = {name(data): data for data in (*reversed(layers), config)}
    saved = tar(files | {"index.json": b"{}", "manifest.json": listing})
    with Registry(address, writing=True) as registry:
        manifest = upload_archive(registry.repository, io.BytesIO(saved))
        reference = f"{address}@{registry.repository.put_manifest(manifest).digest}"
    assert manifest.layers[2].size == len(layers[2])
    _client.call("pull", reference)
    pulled = layers_of(reference)
    _engine.untag(reference)
    assert pulled == ids


def test_a_library_alone_is_given_only_to_those_who_ask(command, address, tmp_path):
    plan = resolve(Request(rocm="5.7-debian", gfx="gfx1012", library="rocrand", native=True)).plan
    record = write_result(tmp_path / "built", structs.replace(plan, wheel_version="1"), wheels=())
    assert command("push", record.folder, "--registry", address, "--json").json["image"] is None
    pull = ("pull", "--gfx", "gfx1012", "--registry", address, "--json")
    assert "is a library alone" in command(*pull).json["error"]["remedy"]
    (library,) = command(*pull, "--library", "rocRAND").json["libraries"]
    assert Path(library["path"]).read_bytes() == b"library"
