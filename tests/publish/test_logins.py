"""The real registry with a password, with tokens, and with TLS."""

import base64
import json
import os
import subprocess

import pytest

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild.errors import InputError, MachineError
from rocmbuild.publish import Registry, _logins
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
    _client.call("image", "rm", "--force", record.image_id)
    pulled = command("pull", "--gfx", "gfx803", "--registry", host, "--debug")
    assert (pushed.code, pulled.code) == (0, 0)
    assert _engine.inspect_image(record.image).id == record.image_id
    places = (folder / "data", tmp_path / "dist", tmp_path / "state")
    written = [path.read_bytes() for item in places for path in item.rglob("*") if path.is_file()]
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
            _client.call("image", "rm", "--force", record.image_id)
            assert command("pull", "--gfx", "gfx803", "--registry", host).code == 0
            assert set(asked[1:]) == {"repository:rocmbuild:pull"}


def test_tls_is_verified(command, built, keys, tmp_path, monkeypatch):
    record = built()
    with servers.registry(tmp_path, tls={"key": str(keys[0]), "certificate": str(keys[1])}) as host:
        push = ("push", record.folder, "--registry", host, "--json")
        assert command(*push).json["error"]["id"] == "untrusted-certificate"
        monkeypatch.setenv("SSL_CERT_FILE", str(keys[1]))
        assert command(*push).code == 0


def test_a_registrys_certificates_are_added_to_the_systems(command, keys, tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    other = servers.certificate(tmp_path / "other")[1]
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    with servers.registry(tmp_path, tls={"key": str(keys[0]), "certificate": str(keys[1])}) as host:
        folder = tmp_path / "config/docker/certs.d" / host
        folder.mkdir(parents=True)
        (folder / "a.crt").write_bytes(other.read_bytes())
        assert command("list", "--registry", host).code == 3
        with monkeypatch.context() as patch:
            patch.setenv("SSL_CERT_FILE", str(keys[1]))
            assert command("list", "--registry", host).code == 0
        (folder / "b.crt").write_bytes(keys[1].read_bytes())
        assert command("list", "--registry", host).code == 0


def encoded(text):
    return {"auth": base64.b64encode(text.encode()).decode()}


HUB = "https://index.docker.io/v1/"
TOKENS = {f"{HUB}{kind}-token": encoded(f"me:{kind}") for kind in ("access", "refresh")}


@pytest.mark.parametrize(
    ("host", "auths", "secret"),
    [
        ("docker.io", {HUB: encoded("me:right")} | TOKENS, "right"),
        ("docker.io", TOKENS | {"docker.io": encoded("me:old"), HUB: encoded("me:right")}, "right"),
        ("docker.io", TOKENS, None),
        ("a.org", {"https://A.org/v2/": encoded("me:a:b"), "b.org": {"auth": "?"}}, "a:b"),
        ("a.org", {"a.org": {"username": "me", "password": "plain", "auth": ""}}, "plain"),
        ("a.org", {"a.org": encoded("me:right") | {"identitytoken": ""}}, "right"),
        ("a.org", {"a.org:5000": encoded("me:other")}, None),
    ],
)
def test_the_entry_that_docker_takes(tmp_path, monkeypatch, host, auths, secret):
    log_in(tmp_path / "docker", monkeypatch, {"auths": auths})
    login = _logins.login_for(host)
    assert (login and login.secret) == secret


def test_a_damaged_entry_is_reported_without_its_text(tmp_path, monkeypatch):
    log_in(tmp_path / "docker", monkeypatch, {"auths": {"a.org": encoded("hunter2")}})
    with pytest.raises(InputError) as raised:
        _logins.login_for("a.org")
    assert (raised.value.id, "hunter2" in repr(raised.value)) == ("bad-login", False)


@pytest.fixture
def helper(tmp_path, monkeypatch):
    """Gives Docker a credential helper that runs a script."""

    def install(script):
        path = tmp_path / "docker-credential-test"
        path.write_text(f"#!/bin/sh\n{script}")
        path.chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    log_in(tmp_path / "docker", monkeypatch, {"credsStore": "test"})
    return install


@pytest.mark.parametrize("expired", [401, 403])
def test_the_helper_is_asked_again_when_its_secret_expires(helper, expired):
    def answer(request):
        given = request.headers.get("Authorization")
        if given == f"Basic {encoded(f'me:{secret}')['auth']}":
            return 200, {}, b'{"tags": []}'
        if given and expired == 403:
            return 403, {}, b""
        return 401, {"WWW-Authenticate": 'Basic realm="test"'}, b""

    with servers.serving(answer) as host, Registry(f"http://{host}") as registry:
        for secret in ("evening", "morning"):
            helper(f"echo '{json.dumps({'Username': 'me', 'Secret': secret})}'")
            registry.refresh()
            assert registry.releases() == []


def test_a_helper_that_hangs_is_given_up(helper, monkeypatch):
    helper("exec sleep 2")
    monkeypatch.setattr(_logins, "HELPER_SECONDS", 0.05)
    with pytest.raises(MachineError, match="did not answer"):
        _logins.login_for("a.org")
