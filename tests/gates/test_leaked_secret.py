"""The search for secrets, which stands between a real build and its tag."""

import hashlib
import os
from pathlib import Path

import pytest

from rocmbuild._engine import _client

pytestmark = [pytest.mark.docker, pytest.mark.network]


def test_a_secret_in_a_layer_costs_the_tag_though_a_later_one_deletes_it(tiny, server):
    password = f"pw-{os.urandom(4).hex()}"
    leak = f': {hashlib.sha256(password.encode()).hexdigest()}; echo "$ftp_proxy" | tee /tmp/leak'
    steps = [
        {"name": "Leak", "run": ["sh", "-c", leak]},
        {"name": "Hide", "run": ["rm", "/tmp/leak"]},
    ]
    proxy = {"ftp_proxy": f"me:{password}@127.0.0.1:1"}
    result = tiny(env=proxy, runtime=[{"steps": steps}])
    assert (result.code, result.json["error"]["id"]) == (1, "secret-leaked")
    assert "/tmp/leak" in result.json["error"]["message"]
    assert _client.call("images", "--quiet", "rocmbuild/tiny") == ""
    (log,) = filter(Path.is_file, tiny.out.rglob("*"))
    assert "127.0.0.1:1" in log.read_text()
    assert password not in log.read_text() + result.out + result.err
