"""Run an HTTP proxy on loopback that records what a build downloads, or answers from that record.

apt, pip, git, conda and Bazel all take a proxy and a bundle of certificates, so none of them needs
to know. It opens TLS with an authority that lives only as long as it does.
"""

import hashlib
import http.server
import os
import re
import shutil
import socket
import ssl
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import urljoin

from rocmbuild._network import ca_bundle
from rocmbuild._secrets import Secrets, mask_tokens
from rocmbuild.offline._folder import Answer, OfflineFolder

# The same address can answer differently to these.
_KEYED_HEADERS = ("Accept", "Git-Protocol")
# No conditions and no ranges, so that every recorded answer is whole.
_SENT_HEADERS = (
    *_KEYED_HEADERS,
    *("Authorization", "Content-Encoding", "Content-Type", "User-Agent"),
)
_KEPT_HEADERS = ("Content-Encoding", "Content-Type", "Last-Modified", "Location")
_INDEX_TYPE = re.compile(r"text/html|application/vnd\.pypi\.simple")
_SECONDS = 60


class Proxy:
    """Replays ``answers``, or without them records into the folder.

    Afterwards ``unanswered`` has each address that it could not serve, with the reason.
    """

    def __init__(
        self,
        folder: OfflineFolder,
        secrets: Secrets,
        answers: dict[str, Answer] | None = None,
    ) -> None:
        import trustme

        self.folder = folder
        self.secrets = secrets
        self.is_recording = answers is None
        self.answers: dict[str, Answer] = answers or {}
        self.unanswered: dict[str, str] = {}
        # While recording, a client needs these answers as the server gives them, with its secrets.
        self.redacted: set[str] = set()
        self._authority = trustme.CA()
        self.tls_for = cache(self._tls_for)

    def __enter__(self) -> "Proxy":
        self._server = _Server(self)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._server.server_port}"

    @property
    def certificate(self) -> bytes:
        return self._authority.cert_pem.bytes()

    def public(self, url: str) -> str:
        """Return the address without the given secrets, or any token that a server has added."""
        # pip quotes the stars that stand for a secret.
        return mask_tokens(self.secrets.redact(url).replace("%2A%2A%2A", "***"))

    def _tls_for(self, host: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._authority.issue_cert(host).configure_cert(context)
        return context


class _Server(http.server.ThreadingHTTPServer):
    # conda's installer and Bazel open dozens of connections at once.
    request_queue_size = 256

    def __init__(self, proxy: Proxy) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.proxy = proxy


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def __init__(
        self, connection: socket.socket, client: tuple[str, int], server: _Server, tunnel: str = ""
    ) -> None:
        """Serve a connection. In a ``tunnel`` to a host, requests name only their path."""
        self._origin = tunnel and f"https://{tunnel}"
        super().__init__(connection, client, server)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def handle(self) -> None:
        # A client that goes away, or that does not trust the authority, reports that itself.
        with suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def do_CONNECT(self) -> None:
        self.send_response(200)
        self.end_headers()
        tls = self.server.proxy.tls_for(self.path.rpartition(":")[0].strip("[]"))
        self.close_connection = True
        with tls.wrap_socket(self.connection.dup(), server_side=True) as inner:
            _Handler(inner, self.client_address, self.server, self.path.removesuffix(":443"))

    def do_GET(self) -> None:
        import urllib3

        proxy, url = self.server.proxy, self._origin + self.path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        shown = proxy.public(url)
        key = self._key(shown, body)
        # Folders of 0.2.0 have their keys with the servers' tokens unmasked.
        answer = proxy.answers.get(key) or proxy.answers.get(
            self._key(proxy.secrets.redact(url), body)
        )
        if answer and key not in proxy.redacted:
            self._replay(answer)
        elif not proxy.is_recording:
            proxy.unanswered[shown] = "it was not fetched"
            self.send_error(404, "Not Fetched")
        else:
            try:
                self._record(url, body, key)
            except (OSError, urllib3.exceptions.HTTPError) as error:
                # Every client tries again after a connection that ends.
                proxy.unanswered[shown] = proxy.secrets.redact(str(error))
                self.close_connection = True

    do_HEAD = do_POST = do_GET

    def _key(self, url: str, body: bytes) -> str:
        request = [self.command, url, *(self.headers.get(name, "") for name in _KEYED_HEADERS)]
        return hashlib.sha256("\n".join(request).encode() + body).hexdigest()

    def _replay(self, answer: Answer) -> None:
        path = self.server.proxy.folder.file(answer.sha256)
        self._send_head(answer.status, answer.headers, str(path.stat().st_size))
        with path.open("rb") as file:
            shutil.copyfileobj(file, self.wfile)

    def _record(self, url: str, body: bytes, key: str) -> None:
        import requests

        proxy = self.server.proxy
        sent = {name: self.headers[name] for name in _SENT_HEADERS if name in self.headers}
        with requests.request(
            self.command,
            url,
            data=body or None,
            headers=sent | {"Accept-Encoding": "identity"},
            allow_redirects=False,
            stream=True,
            timeout=_SECONDS,
            verify=str(ca_bundle() or "") or True,
        ) as response:
            status, given = response.status_code, response.headers
            headers = {name: given[name] for name in _KEPT_HEADERS if name in given}
            challenge = {name: given[name] for name in ("WWW-Authenticate",) if name in given}
            self._send_head(status, headers | challenge, given.get("Content-Length"))
            held: list[bytes] = []

            def forward_blocks() -> Iterator[bytes]:
                """Yield each block. The last is sent only once the file has been recorded."""
                for block in response.raw.stream(1 << 16, decode_content=False):
                    self._send(*held)
                    held[:] = [block]
                    yield block

            sha256 = proxy.folder.add(self._without_secrets(forward_blocks(), status, headers, key))
        if status < 400 or status in (404, 410):
            shown = proxy.public(url)
            if "Location" in headers:
                location = urljoin(url, headers["Location"])
                headers["Location"] = proxy.public(location)
                if headers["Location"] != location:
                    proxy.redacted.add(key)
            proxy.answers[key] = Answer(url=shown, status=status, headers=headers, sha256=sha256)
            proxy.unanswered.pop(shown, None)
        self._send(*held)
        if self._is_chunked:
            self.wfile.write(b"0\r\n\r\n")

    def _without_secrets(
        self, blocks: Iterator[bytes], status: int, headers: dict[str, str], key: str
    ) -> Iterable[bytes]:
        """Return what to store of a body. Redirects, errors and indexes may repeat the address."""
        proxy = self.server.proxy
        if status >= 300:
            deque(blocks, maxlen=0)
            headers.pop("Content-Encoding", None)
            return []
        patterns = proxy.secrets.search_patterns()
        if not patterns or not _INDEX_TYPE.search(headers.get("Content-Type", "")):
            return blocks
        page = b"".join(blocks)
        if not any(pattern in page for pattern in patterns):
            return [page]
        proxy.redacted.add(key)
        return [os.fsencode(proxy.secrets.redact(os.fsdecode(page)))]

    def _send_head(self, status: int, headers: dict[str, str], length: str | None) -> None:
        self._is_chunked = length is None and self.command != "HEAD"
        framing = {"Content-Length": length} if length else {"Transfer-Encoding": "chunked"}
        self.send_response(status)
        for name, value in (headers | framing).items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, block: bytes = b"") -> None:
        if block:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(block), block) if self._is_chunked else block)
