"""A web server on loopback: plain files, and git's own protocol for the repositories among them."""

import os
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        return self.do_POST() if "/info/refs" in self.path else super().do_GET()

    def do_POST(self):
        address = urlsplit(self.path)
        request = {
            "GIT_PROJECT_ROOT": self.directory,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        answer = subprocess.run(
            ["git", "http-backend"],
            input=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            env=os.environ | request,
            capture_output=True,
        ).stdout
        status = b"404 Not Found" if answer.startswith(b"Status: ") else b"200 OK"
        self.wfile.write(b"HTTP/1.0 " + status + b"\r\n" + answer)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, root, tls=None):
        root.mkdir(parents=True, exist_ok=True)
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(root)))
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.root, self.requests = root, []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
