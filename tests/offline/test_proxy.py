"""The recording proxy, between real clients and a server on loopback."""

import http.server
import os
import ssl
import subprocess
import sys
import threading
import zipfile

import pytest
import requests
import trustme

from rocmbuild._secrets import Secrets
from rocmbuild.offline import OfflineFolder, Proxy

LOGIN = "user:s3cret-Passw0rd"
TOKEN = "tk-12345abc"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Serves a folder over TLS. POST echoes, /flaky fails once, and /cut ends half way once."""
    root, asked = tmp_path / "site", []
    root.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=root)

        def do_GET(self):
            asked.append((self.path, self.headers.get("Authorization")))
            is_first = [path for path, _ in asked].count(self.path) == 1
            if self.path == "/flaky" and is_first:
                self.send_error(503)
            elif self.path in self.server.redirects:
                location = self.server.redirects[self.path]
                self.send_response(302)
                self.send_header("Location", location)
                self.end_headers()
                self.wfile.write(location.encode())
            elif self.path == "/cut" and is_first:
                self.send_response(200)
                self.send_header("Content-Length", "10")
                self.end_headers()
                self.wfile.write(b"half")
            else:
                super().do_GET()

        def do_POST(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(self.rfile.read(int(self.headers["Content-Length"])).upper())

        def log_message(self, *arguments):
            pass

    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "site.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "site.pem"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.root, server.asked, server.redirects = root, asked, {}
        server.url = f"https://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def proxy(tmp_path):
    folder = OfflineFolder(tmp_path / "kept")
    secrets = Secrets([f"https://{LOGIN}@host", f"https://host/t/{TOKEN}/"])
    with folder.filling():
        yield lambda answers=None: Proxy(folder, secrets, answers)


def trust_file(proxy):
    path = proxy.folder.path.with_name("proxy.pem")
    path.write_bytes(proxy.certificate)
    return str(path)


def ask(proxy, url, body=None):
    return requests.request(
        "POST" if body else "GET",
        url,
        data=body,
        proxies={"http": proxy.url, "https": proxy.url},
        verify=trust_file(proxy),
    )


def test_what_was_recorded_is_replayed_without_the_server(site, proxy):
    content = os.urandom(300_000)
    (site.root / "file").write_bytes(content)
    (site.root / "folder").mkdir()

    def answers(through):
        return [
            ask(through, f"{site.url}/file").content,
            ask(through, f"{site.url}/folder").url,
            ask(through, f"{site.url}/absent").status_code,
            *(ask(through, f"{site.url}/echo", body).content for body in (b"one", b"two")),
        ]

    expected = [content, f"{site.url}/folder/", 404, b"ONE", b"TWO"]
    with proxy() as recording:
        assert answers(recording) == expected
    site.asked.clear()
    with proxy(recording.answers) as replaying:
        assert answers(replaying) == expected
        assert replaying.unanswered == {}
        assert ask(replaying, f"{site.url}/other").status_code == 404
    assert list(replaying.unanswered) == [f"{site.url}/other"]
    assert site.asked == []


def stored(proxy):
    files = proxy.folder.path.glob("files/*")
    return repr(proxy.answers).encode() + b"".join(path.read_bytes() for path in files)


@pytest.mark.parametrize(
    "location",
    [f"{{url}}/t/{TOKEN}/file", f"/t/{TOKEN}/file", "{url}/file?X-Amz-Signature=tk-12345xyz"],
    ids=["absolute", "relative", "the server's own"],
)
def test_a_redirects_token_is_not_stored_and_the_redirect_still_works(site, proxy, location):
    (site.root / "t" / TOKEN).mkdir(parents=True)
    for folder in (site.root, site.root / "t" / TOKEN):
        (folder / "file").write_text("content")
    site.redirects[f"/t/{TOKEN}/moved"] = location.format(url=site.url)
    with proxy() as recording:
        for _ in range(2):
            assert ask(recording, f"{site.url}/t/{TOKEN}/moved").text == "content"
    assert b"tk-12345" not in stored(recording)
    with proxy(recording.answers) as replaying:
        assert ask(replaying, f"{site.url}/t/***/moved").text == "content"


def test_addresses_that_differ_only_in_a_token_keep_their_own_answers(site, proxy):
    with proxy() as recording:
        for page in "12":
            (site.root / "list").write_text(page)
            assert ask(recording, f"{site.url}/list?page_token={page}").text == page


def test_a_file_that_changes_during_the_recording_keeps_its_first_content(site, proxy):
    with proxy() as recording:
        for content in ("first", "second"):
            (site.root / "index").write_text(content)
            assert ask(recording, f"{site.url}/index").text == "first"


def test_a_failure_is_not_recorded(site, proxy):
    for name in ("flaky", "cut"):
        (site.root / name).write_text("whole")
    with proxy() as recording:
        assert ask(recording, f"{site.url}/flaky").status_code == 503
        for url in (f"{site.url}/cut", "http://127.0.0.1:1/closed"):
            with pytest.raises(requests.RequestException):
                ask(recording, url)
        assert recording.answers == {}
        assert [ask(recording, f"{site.url}/{name}").text for name in ("flaky", "cut")] == [
            "whole"
        ] * 2
    assert list(recording.unanswered) == ["http://127.0.0.1:1/closed"]


def test_a_server_that_this_machine_does_not_trust_is_refused(site, proxy, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "site.pem")
    with proxy() as recording, pytest.raises(requests.ConnectionError):
        ask(recording, site.url)
    assert "CERTIFICATE_VERIFY_FAILED" in recording.unanswered[f"{site.url}/"]


def test_pip_installs_from_the_record_without_the_login_or_the_token(site, proxy, tmp_path):
    page = site.root / "t" / TOKEN / "tiny"
    page.mkdir(parents=True)
    link = f"{site.url}/t/{TOKEN}/tiny/tiny-1-py3-none-any.whl"
    (page / "index.html").write_text(f'<!DOCTYPE html><a href="{link}">tiny</a>')
    with zipfile.ZipFile(page / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")

    def download(through, index, name):
        pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check"]
        options = [f"--index-url={index}", f"--dest={tmp_path / name}", "--no-cache-dir"]
        variables = {"https_proxy": through.url, "REQUESTS_CA_BUNDLE": trust_file(through)}
        variables["PIP_CONFIG_FILE"] = os.devnull
        subprocess.run([*pip, "download", "-q", *options, "tiny"], env=variables, check=True)
        return os.listdir(tmp_path / name)

    with proxy() as recording:
        download(recording, site.url.replace("://", f"://{LOGIN}@") + f"/t/{TOKEN}", "first")
    assert all(login for _, login in site.asked)
    assert b"s3cret" not in stored(recording)
    assert TOKEN.encode() not in stored(recording)
    with proxy(recording.answers) as replaying:
        assert download(replaying, f"{site.url}/t/***", "second") == ["tiny-1-py3-none-any.whl"]
