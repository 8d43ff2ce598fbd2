"""Fetching from git, and the Bazel that a source asks for, against a server on loopback."""

import json
import subprocess

import pytest

from rocmbuild.payload.build import fetch
from tests.rehearsal import hosts
from tests.rehearsal.server import Server


@pytest.fixture
def site(tmp_path):
    with Server(tmp_path / "site") as server:
        yield server


def fetched(root, name, *options):
    fetch.main([name, f"--root={root}", *options])
    return json.loads((root / f"facts/source-{name}.json").read_text())


def test_a_short_hash_is_spelled_out_by_the_hosts_archive(site, tmp_path):
    repository = site.root / "project.git"
    hosts.commit(repository, {"file": "first"})
    commit = hosts.commit(repository, {"file": "on no branch"})
    archive = ["git", "-C", repository, "archive", "--format=tar.gz", commit]
    hosts.write_files(
        site.root, {f"project/archive/{commit[:7]}.tar.gz": subprocess.check_output(archive)}
    )
    subprocess.run(["git", "-C", repository, "update-ref", "HEAD", "HEAD~"], check=True)
    facts = fetched(tmp_path, "a", f"--git={site.url}/project.git", f"--revision={commit[:7]}")
    assert facts["commit"] == commit
    assert (tmp_path / "src/a/file").read_text() == "on no branch"


@pytest.mark.parametrize("answer", [None, b"a page, and no archive"])
def test_without_an_archive_a_short_hash_is_found_in_the_history(answer, site, tmp_path):
    commit = hosts.commit(site.root / "project", {"file": "first"})
    hosts.commit(site.root / "project", {"file": "second"})
    if answer:
        hosts.write_files(site.root, {f"project/archive/{commit[:7]}.tar.gz": answer})
    facts = fetched(tmp_path, "a", f"--git={site.url}/project", f"--revision={commit[:7]}")
    assert facts["commit"] == commit


def test_an_unknown_revision_is_named(site, tmp_path):
    hosts.commit(site.root / "project", {"file": "first"})
    with pytest.raises(SystemExit, match=r"unknown-revision: .* has no revision abcdef1"):
        fetched(tmp_path, "a", f"--git={site.url}/project", "--revision=abcdef1")
