import json

import pytest

from rocmbuild import _conda, _config
from rocmbuild._network import Mirrors
from rocmbuild._secrets import Secrets
from rocmbuild.cli import _main
from rocmbuild.errors import InputError, MachineError


@pytest.mark.parametrize(
    ("proxy", "said", "shown"),
    [
        ("me:hunter2@proxy:3128", "bad proxy me:hunter2@proxy:3128", "bad proxy proxy:3128"),
        ("me:pw@proxy", "via me:pw@proxy, pwd", "via proxy, pwd"),
        ("http://me:a/b#c@d@proxy", "URL http://me:a/b#c@d@proxy/", "URL http://proxy/"),
        ("me:p%40ssword@proxy", "p@ssword p%40ssword", "*** ***"),
        ("me:hunter2@proxy", "Basic bWU6aHVudGVyMg==", "Basic ***=="),
        ("proxy:3128", "debian:13@sha256:1 via proxy:3128", "debian:13@sha256:1 via proxy:3128"),
    ],
)
def test_a_proxys_password_is_hidden_however_it_is_written(monkeypatch, proxy, said, shown):
    monkeypatch.setenv("HTTPS_PROXY", proxy)
    assert Secrets().redact(said) == shown


def test_the_password_of_a_proxy_in_dockers_settings_is_hidden(monkeypatch, tmp_path):
    settings = {"proxies": {"default": {"httpProxy": "me:hunter2@proxy"}}}
    (tmp_path / "config.json").write_text(json.dumps(settings))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    assert Secrets().redact("hunter2") == "***"


@pytest.mark.parametrize(
    "address",
    [
        "https://me:tk-12345abc@host/channel",
        "https://tk-12345abc@host/channel",
        "https://host/t/tk-12345abc/channel",
        "https://host/channel?access_token=tk-12345abc",
        "type=s3,bucket=b,secret_access_key=tk-12345abc",
    ],
)
def test_tokens_are_secrets_too(address):
    secrets = Secrets([address])
    assert "tk-12345abc" not in secrets.redact(address)
    assert b"tk-12345abc" in secrets.search_patterns()


def test_common_words_are_not_searched_for():
    plain = ["https://git@host/a", "http://host/pool/main/t/torch-2.6/a", "http://host/a@v1.2.3.4"]
    assert Secrets(plain).search_patterns() == set()
    assert Secrets(["http://me:password@host:1"]).search_patterns() == {
        b"password@host",
        b"bWU6cGFzc3dvcmQ",
    }


@pytest.mark.parametrize(
    "mirror",
    [
        "pypi=me:hunter2@host",
        "pypi=https://me:hunter2/x@host",
        "pypi=https://me:hunter2 x@host",
        "pypi=https:/me:hunter2@host",
        "https://host/t/hunter2/conda-forge",
    ],
)
def test_a_malformed_mirror_is_refused_without_its_password(mirror):
    with pytest.raises(InputError, match="Mirror 2") as refusal:
        Mirrors(["pypi=http://host", mirror])
    assert "hunter2" not in refusal.value.message


@pytest.mark.parametrize(
    "words",
    [
        ["--mirror", "pypi", "https://me:hunter2@127.0.0.1:1"],
        ["--mirror", "pypi", "me:hunter2@127.0.0.1:1"],
        ["--debug", "--mirror=pypi=https://me:hunter2#@127.0.0.1:1"],
        ["--base-image", "https://me:hunter2@127.0.0.1:1/a b"],
    ],
)
def test_no_error_repeats_a_password(cli, words):
    result = cli("build", "--json", "--gfx=gfx803", "--framework=cupy", *words)
    assert result.code == 2
    assert "hunter2" not in result.out + result.err


@pytest.mark.parametrize("where", ["flag", "variable", "file"])
def test_an_unexpected_error_does_not_repeat_a_mirrors_token(monkeypatch, capsys, where):
    mirror = "pypi=http://127.0.0.1:1/simple?token=tk-12345abc"
    monkeypatch.setenv("ROCMBUILD_MIRROR", mirror if where == "variable" else "")
    config = _config.Config(mirror=(mirror,) if where == "file" else ())
    monkeypatch.setattr(_config, "load_config", lambda: config)
    words = ["--debug", f"--mirror={mirror}" if where == "flag" else "--json"]
    cause = ValueError("GET /simple?token=tk-12345abc")
    _main._print_error(_main._as_rocmbuild_error(cause), cause, words)
    printed = "".join(capsys.readouterr())
    assert "token=***" in printed
    assert "tk-12345abc" not in printed


def test_a_failed_download_of_a_tool_does_not_repeat_the_mirrors_token(tmp_path):
    mirrors = ["conda-forge=http://127.0.0.1:1/t/tk-12345abc/conda-forge"]
    with pytest.raises(MachineError) as failure:
        _conda.download("0 noarch/a-1-0.conda", tmp_path, mirrors)
    assert "/t/***/conda-forge/noarch" in failure.value.message
    assert "tk-12345abc" not in failure.value.message
