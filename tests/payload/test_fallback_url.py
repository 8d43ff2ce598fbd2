"""A source's second address, with a real server on loopback."""

import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from rocmbuild.payload.build import fetch as program


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "right").write_text("right")
    (tmp_path / "wrong").write_text("wrong")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()

    def run(first, second, in_pool=False):
        base, root = f"http://127.0.0.1:{server.server_port}", tmp_path / "root"
        addresses = [f"--url={base}/{first}", f"--fallback-url={base}/{second}"]
        if in_pool:
            addresses[:1] = ["--apt=word", f"--file={first}"]
            (tmp_path / "sources.list").write_text(f"deb {base} stable main\n")
            settings = f'Dir::Etc "{tmp_path}";\n'
            (tmp_path / "settings").write_text(settings)
            monkeypatch.setenv("APT_CONFIG", str(tmp_path / "settings"))
        pin = f"--sha256={hashlib.sha256(b'right').hexdigest()}"
        program.main(["a", *addresses, pin, "--no-unpack", f"--root={root}"])
        facts = json.loads((root / "facts/source-a.json").read_text())
        return (root / "src/a/a").read_text(), facts["file" if in_pool else "url"].rpartition("/")[
            2
        ]

    yield run
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("pair", [("right", "gone"), ("gone", "right"), ("wrong", "right")])
def test_either_address_gives_the_file_and_the_same_facts(fetch, pair):
    assert fetch(*pair) == ("right", pair[0])


@pytest.mark.parametrize("pair", [("word.tar", "gone"), ("gone", "right")])
def test_a_file_that_no_suite_lists_is_found_in_the_pool(fetch, tmp_path, pair):
    (tmp_path / "pool/main/w/word").mkdir(parents=True)
    (tmp_path / "pool/main/w/word/word.tar").write_text("right")
    assert fetch(*pair, in_pool=True) == ("right", pair[0])


@pytest.mark.parametrize(("second", "words"), [("wrong", "wrong-checksum"), ("lost", "lost.* 404")])
def test_the_second_address_is_checked_too(fetch, second, words):
    with pytest.raises(SystemExit, match=words):
        fetch("gone", second)
