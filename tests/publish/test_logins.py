"""The real registry with a password, with tokens, and with TLS."""

import base64
import json
import os
import subprocess

import pytest

from rocmbuild import _engine
from tests.publish import servers
from tests.publish.servers import BASIC, PASSWORD, USER, log_in

pytestmark = pytest.mark.docker


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    users = folder / "htpasswd"
    subprocess.run(["htpasswd", "-Bbc", users, USER, PASSWORD], check=True, capture_output=True)
    with servers.registry(folder, {"htpasswd": {"realm": "test", "path": str(users)}}) as host:
        yield host, folder


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return servers.certificate(tmp_path_factory.mktemp("keys"))


def test_docker_login_is_enough_and_leaks_nowhere(command, built, guarded, tmp_path, monkeypatch):
    (host, folder), record = guarded, built()
    wrong = {"auths": {host: {"auth": base64.b64encode(b"builder:wrong").decode()}}}
    for config in ({}, wrong):
        log_in(tmp_path / "docker", monkeypatch, config)
        refused = command("push", record.folder, "--registry", host, "--json")
        assert (refused.code, refused.json["error"]["id"]) == (3, "registry-denied")
        assert f"docker login {host}" in refused.err

    login = ["docker", "login", host, "--username", USER, "--password-stdin"]
    subprocess.run(login, input=PASSWORD.encode(), check=True, capture_output=True)
    pushed = command("push", record.folder, "--registry", host, "--debug")
    _engine.call("image", "rm", "--force", record.image_id)
    pulled = command("pull", "--gfx", "gfx803", "--registry", host, "--debug")
    assert (pushed.code, pulled.code) == (0, 0)
    assert _engine.inspect_image(record.image).id == record.image_id
    places = (folder / "data", tmp_path / "dist", tmp_path / "state")
    written = [path.read_bytes() for one in places for path in one.rglob("*") if path.is_file()]
    everything = b"".join(written) + f"{pushed}{pulled}".encode()
    assert PASSWORD.encode() not in everything
    assert BASIC.encode() not in everything


def test_a_credential_helper_is_asked(command, guarded, tmp_path, monkeypatch):
    host, _ = guarded
    helper = tmp_path / "docker-credential-test"
    answer = json.dumps({"Username": USER, "Secret": PASSWORD})
    helper.write_text(f"#!/bin/sh\n[ \"$1 $(cat)\" = 'get {host}' ] && echo '{answer}'")
    helper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    for config, code in (
        ({"credsStore": "test"}, 0),
        ({"credsStore": "gone", "credHelpers": {host: "test"}}, 0),
        ({"credsStore": "gone"}, 3),
    ):
        log_in(tmp_path / "docker", monkeypatch, config)
        assert command("list", "--registry", host).code == code


def test_tokens(command, built, keys, tmp_path, monkeypatch):
    record, asked = built(), []
    with servers.serving(servers.token_service(*keys, asked)) as service:
        token = {"realm": f"http://{service}/token", "service": "registry", "issuer": "test"}
        auth = {"token": token | {"rootcertbundle": str(keys[1])}}
        with servers.registry(tmp_path, auth) as host:
            for entry, code in (({}, 3), ({"auth": BASIC}, 0), ({"identitytoken": PASSWORD}, 0)):
                log_in(tmp_path / "docker", monkeypatch, {"auths": {f"https://{host}/": entry}})
                asked.clear()
                assert command("push", record.folder, "--registry", host).code == code
            assert asked == ["repository:rocmbuild:pull,push"]

            log_in(tmp_path / "docker", monkeypatch, {})
            _engine.call("image", "rm", "--force", record.image_id)
            assert command("pull", "--gfx", "gfx803", "--registry", host).code == 0
            assert set(asked[1:]) == {"repository:rocmbuild:pull"}


def test_tls_is_verified(command, built, keys, tmp_path, monkeypatch):
    record = built()
    with servers.registry(tmp_path, tls={"key": str(keys[0]), "certificate": str(keys[1])}) as host:
        push = ("push", record.folder, "--registry", host, "--json")
        assert command(*push).json["error"]["id"] == "untrusted-certificate"
        monkeypatch.setenv("SSL_CERT_FILE", str(keys[1]))
        assert command(*push).code == 0
