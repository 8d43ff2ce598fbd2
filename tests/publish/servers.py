"""Debian's real registry on loopback, and a front for it that misbehaves on request."""

import base64
import http.client
import http.server
import json
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import yaml

USER, PASSWORD = "builder", "s3cret:with spaces"
BASIC = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def registry(folder, auth=None, tls=None, deletes=True):
    """Yields its host and port."""
    port = free_port()
    config = {
        "version": 0.1,
        "storage": {
            "filesystem": {"rootdirectory": str(folder / "data")},
            "delete": {"enabled": deletes},
        },
        "http": {
            "addr": f"127.0.0.1:{port}",
            "relativeurls": True,
            **({"tls": tls} if tls else {}),
        },
        **({"auth": auth} if auth else {}),
    }
    (folder / "config.yml").write_text(yaml.safe_dump(config))
    with (
        (folder / "registry.log").open("w") as log,
        subprocess.Popen(
            ["docker-registry", "serve", folder / "config.yml"], stdout=log, stderr=log
        ) as process,
    ):
        try:
            while process.poll() is None and not _listens(port):
                time.sleep(0.02)
            assert process.poll() is None, (folder / "registry.log").read_text()
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(answer, pause=0):
    """``answer(request)`` gives a status, headers and a body, or None to hang up. Yields the host
    and port. The body of a PUT is left unread for ``pause`` seconds."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def respond(self):
            time.sleep(pause if self.command == "PUT" else 0)
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if (answered := answer(self)) is None:
                return
            status, headers, body = answered
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = respond

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def forward(host, request):
    connection = http.client.HTTPConnection(host)
    connection.request(request.command, request.path, request.body, dict(request.headers))
    response = connection.getresponse()
    headers = {name: value for name, value in response.getheaders() if name != "Transfer-Encoding"}
    return response.status, headers, response.read()


def certificate(folder):
    key, cert = folder / "key.pem", folder / "cert.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [*make.split(), *names, "-keyout", key, "-out", cert], check=True, capture_output=True
    )
    return key, cert


def token_service(key, cert, asked):
    """Lets anyone pull, and the one user push. ``asked`` gathers the scopes."""

    def part(content):
        return base64.urlsafe_b64encode(content).rstrip(b"=")

    def answer(request):
        query = parse_qs(request.body.decode() or urlsplit(request.path).query)
        given = request.headers.get("Authorization") or query.get("refresh_token", [None])[0]
        if given not in (None, f"Basic {BASIC}", PASSWORD):
            return 401, {}, b"{}"
        asked.append(query["scope"][0])
        _, name, actions = query["scope"][0].split(":")
        access = {"type": "repository", "name": name, "actions": actions.split(",")}
        access |= {} if given else {"actions": ["pull"]}
        now = int(time.time())
        claims = {"iss": "test", "aud": "registry", "nbf": now - 5, "exp": now + 300}
        head = {"alg": "RS256", "typ": "JWT", "x5c": ["".join(cert.read_text().split("\n")[1:-2])]}
        text = b".".join(
            part(json.dumps(x).encode()) for x in (head, claims | {"access": [access]})
        )
        sign = ["openssl", "dgst", "-sha256", "-sign", key]
        token = text + b"." + part(subprocess.check_output(sign, input=text))
        name = "access_token" if request.command == "POST" else "token"
        return 200, {}, json.dumps({name: token.decode()}).encode()

    return answer


def log_in(folder, monkeypatch, config):
    """Gives Docker this config file, and no other."""
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    monkeypatch.setenv("DOCKER_CONFIG", os.fspath(folder))
