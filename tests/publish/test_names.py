"""Addresses as people type them, names as registries may send them, and what is no registry."""

import os

import pytest
from msgspec import structs

from rocmbuild.errors import InputError
from rocmbuild.publish._address import parse_address
from rocmbuild.publish._oci import TAG
from rocmbuild.publish._release import FIXED_TAG, defect_of, release_of
from rocmbuild.records import Lock
from tests.publish.builds import plan_for, write_result
from tests.publish.servers import log_in, serving


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("localhost:5000", "localhost:5000/rocmbuild"),
        (" https://GHCR.io/Owner/My-Repo/ ", "ghcr.io/owner/my-repo"),
        ("http://builds:5000/a/b/c", "http://builds:5000/a/b/c"),
        ("oci://[::1]:5000/a", "[::1]:5000/a"),
        ("ghcr.io/owner", "ghcr.io/owner/rocmbuild"),
        ("quay.io/user", "quay.io/user/rocmbuild"),
        ("ghcr.io/owner/a/b", "ghcr.io/owner/a/b"),
        ("index.docker.io/me", "docker.io/me/rocmbuild"),
    ],
)
def test_addresses(typed, meant):
    assert parse_address(typed).typed == meant


@pytest.mark.parametrize(
    "typed",
    [
        *("", "me/repo", "a.org/b:tag", "a.org/../b", "a.org:99999", "-x.org", "me:pw@a.org"),
        *("ghcr.io", "docker.io/a/b/c"),
    ],
)
def test_wrong_addresses(typed):
    with pytest.raises(InputError) as raised:
        parse_address(typed)
    assert "pw" not in raised.value.message


@pytest.fixture
def release(tmp_path):
    return release_of(write_result(tmp_path))


@pytest.mark.parametrize(
    "name", ["../x-1-a-b-c.whl", "/x-1-a-b-c.whl", "..\\x.whl", ".bashrc", "record.json", "-r", ""]
)
def test_file_names_that_are_refused(release, name):
    assert defect_of(release) == ""
    for kind in ("wheels", "libraries"):
        files = (structs.replace(release.wheels[0], name=name),)
        assert defect_of(structs.replace(release, **{kind: files}))


@pytest.mark.parametrize(
    "changes",
    [
        {"name": "sample-1/../../x"},
        {"image": "debian:13"},
        {"rocm": "../5"},
        {"gfx": ("gfx803/..",)},
        {"env": {"A;rm": "1"}},
        {"framework": None},
    ],
)
def test_plans_that_are_refused(release, changes):
    assert defect_of(structs.replace(release, plan=structs.replace(release.plan, **changes)))


def test_a_long_name_still_gives_legal_tags(tmp_path):
    plan = plan_for("gfx803,gfx900,gfx906:xnack-,gfx908,gfx90a,gfx1010,gfx1030,gfx1100,gfx1101")
    plan = structs.replace(plan, name=plan.name.replace("-rocm", "-develop-rocm"))
    lock = Lock(base_image="", base_id="", commits={"other": "1" * 40, "sample": "ab" * 20})
    release = release_of(write_result(tmp_path, plan, lock=lock))
    assert TAG.fullmatch(release.fixed_tag)
    assert FIXED_TAG.fullmatch(release.fixed_tag)[1] == release.tag
    assert "--20260102-gabababababab-" in release.fixed_tag


def test_there_is_no_default_registry(command):
    for name in ("push", "pull"):
        refused = command(name, "--gfx", "gfx803", "--json")
        assert (refused.code, refused.json["error"]["id"]) == (2, "no-registry")


def test_push_says_what_it_lacks(command, tmp_path):
    push = ("push", "--registry", "127.0.0.1:1", "--gfx", "gfx803", "--framework", "cupy")
    assert "`rocmbuild build --gfx gfx803 --framework cupy`" in command(*push).err
    folder = write_result(tmp_path / "dist").folder
    assert os.path.relpath(folder) in command(*push[:3], "dist").err
    assert command(*push, folder).code == 2


def test_a_closed_port(command):
    refused = command("list", "--registry", "127.0.0.1:1", "--json")
    assert (refused.code, refused.json["error"]["id"]) == (3, "unreachable-registry")


@pytest.mark.parametrize(
    ("answer", "error", "requests"),
    [
        ((404, {}, b"<h1>Not found</h1>"), "bad-registry-answer", 1),
        ((200, {}, b"<html>"), "bad-registry-answer", 1),
        ((200, {"Link": '<list?n=1000>; rel="next"'}, b'{"tags": []}'), "bad-registry-answer", 2),
        ((502, {}, b""), "registry-unavailable", 6),
        ((429, {"Retry-After": 3600}, b""), "registry-unavailable", 1),
        ((401, {"WWW-Authenticate": 'Bearer realm="ftp://x"'}, b""), "bad-registry-answer", 1),
    ],
)
def test_what_is_no_working_registry(command, tmp_path, monkeypatch, answer, error, requests):
    log_in(tmp_path / "docker", monkeypatch, {})
    seen = []
    with serving(lambda request: seen.append(request) or answer) as host:
        refused = command("list", "--registry", f"http://{host}", "--json")
    assert (refused.json["error"]["id"], len(seen)) == (error, requests)


def test_an_unknown_custom_option_is_a_deviation(tmp_path):
    plan = structs.replace(plan_for(), custom_options=("rebuild", "flavour"))
    assert release_of(write_result(tmp_path, plan)).deviations == ("built with its own flavour",)
