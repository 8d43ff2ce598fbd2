"""Uploads one blob: in one request, which every registry accepts, or after a failure in chunks."""

import time
from typing import IO
from urllib.parse import urljoin

import requests

from rocmbuild._text import format_size
from rocmbuild.errors import MachineError
from rocmbuild.publish._http import Connection, RefusedError, TransientError, bad_answer

CHUNK_BYTES = 4 << 20
# GHCR's limits for one layer.
GHCR_SECONDS, GHCR_BYTES = 600, 10e9
_BINARY = {"Content-Type": "application/octet-stream"}
# How registries say that they know no such upload, or not at this offset.
_UNKNOWN_UPLOAD = (404, 416)


class Upload:
    def __init__(self, connection: Connection, digest: str, size: int, file: IO[bytes]) -> None:
        self._connection = connection
        self._digest, self._size, self._file = digest, size, file
        self._location: str | None = None
        self._accepted = 0
        self._chunk_bytes = CHUNK_BYTES
        self._in_chunks = self._chunks_refused = False
        self._longest_attempt = 0.0

    def run(self) -> None:
        try:
            self._connection.retry(self._attempt, lambda: self._accepted)
        except (MachineError, RefusedError) as error:
            if self._longest_attempt > 0.9 * GHCR_SECONDS or self._size > GHCR_BYTES:
                error.remedy = (
                    f"This part has {format_size(self._size)}. GHCR takes at most 10 GB and ends "
                    "an upload after ten minutes, which needs "
                    f"{self._size * 8 / GHCR_SECONDS / 1e6:.0f} Mbit/s here. Push from a faster "
                    "line, or to another registry."
                )
            raise

    def _attempt(self) -> None:
        start = time.monotonic()
        try:
            if self._in_chunks:
                self._send_chunks()
            else:
                self._send_whole()
        finally:
            self._longest_attempt = max(self._longest_attempt, time.monotonic() - start)

    def _send_whole(self) -> None:
        self._open()
        try:
            self._finish(self._file)
        except TransientError:
            self._location = None
            self._in_chunks = self._size > self._chunk_bytes and not self._chunks_refused
            raise

    def _send_chunks(self) -> None:
        if self._location is None:
            self._open()
        try:
            while self._accepted < self._size:
                self._file.seek(self._accepted)
                chunk = self._file.read(self._chunk_bytes)
                end = self._accepted + len(chunk)
                span = {"Content-Range": f"{self._accepted}-{end - 1}"}
                self._follow(self._send("PATCH", "", chunk, span))
                self._accepted = end
                self._connection.reporter.progress(f"{end * 100 // self._size}%")
            self._finish(b"")
        except RefusedError:
            self._in_chunks, self._chunks_refused = False, True
            raise TransientError("it does not accept chunked uploads") from None

    def _open(self) -> None:
        with self._connection.send("POST", "blobs/uploads/") as opened:
            self._follow(opened)
        self._accepted = 0
        if (least := opened.headers.get("OCI-Chunk-Min-Length", "")).isdecimal():
            self._chunk_bytes = max(self._chunk_bytes, int(least))

    def _finish(self, body: bytes | IO[bytes]) -> None:
        separator = "&" if "?" in (self._location or "") else "?"
        self._send("PUT", f"{separator}digest={self._digest}", body, {})

    def _send(
        self, method: str, query: str, body: bytes | IO[bytes], headers: dict[str, str]
    ) -> requests.Response:
        url, headers = f"{self._location}{query}", _BINARY | headers
        response = self._connection.send(
            method, url, headers=headers, body=body, tolerated=_UNKNOWN_UPLOAD
        )
        response.close()
        if not response.ok:
            self._location = None
            raise TransientError("the registry dropped the upload")
        return response

    def _follow(self, response: requests.Response) -> None:
        if "Location" not in response.headers:
            raise bad_answer(self._connection.address, "no place to upload to")
        self._location = urljoin(response.url, response.headers["Location"])
