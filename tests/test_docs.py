"""The manual's links lead somewhere, and its commands and flags exist."""

import re
import shlex
from pathlib import Path

import click
import pytest

from rocmbuild.cli._main import group

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@every_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_or_the_reference_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    listed |= set(re.findall(r"\(([\w-]+\.md)\)", (ROOT / "docs/reference.md").read_text()))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


@every_page
def test_commands_and_flags_exist(page):
    text = page.read_text()
    blocks = re.findall(r"^```(?:sh|console)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    lines = re.findall(r"^(?:\$ )?rocmbuild (.*)", "".join(blocks), re.MULTILINE)
    lines += re.findall(r"^    rocmbuild (.*)", text, re.MULTILINE)
    lines += re.findall(r"`rocmbuild ([a-z][^`]*)`", text)
    for line in lines:
        words = shlex.split(re.split(r" -- |[#|;&\\]", line)[0])
        command = group
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        known = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
        flags = {word.partition("=")[0] for word in words if word.startswith("-")}
        assert flags <= known | {"--help"}, line
