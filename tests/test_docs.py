"""The manual's links, commands and flags exist, and so do the pages that other files name."""

import importlib
import re
import shlex
from pathlib import Path

import click
import pytest

from ci import command_reference
from rocmbuild.cli._main import group

ROOT = Path(__file__).parent.parent
DOCS = sorted((ROOT / "docs").glob("*.md"))
READMES = [ROOT / "ci/benchmarks/README.md", *sorted(ROOT.glob("examples/*/README.md"))]
PAGES = [*sorted(ROOT.glob("*.md")), *READMES, *DOCS]
FOLDERS = ".github ci dockerfiles emulator examples kernels patches recipes rocmbuild tests"
# An optional quoted heading, a page of ours (not a path in another project's address), an anchor.
REFERENCE = re.compile(
    r'(?:"([^"\n]+)" in |(?<![\w/])|\.\./|/HEAD/)(docs/[a-z-]+\.md)(?:#([\w-]+))?'
)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def slug(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    return {slug(heading) for heading in re.findall(r"^#+ (.*)", prose, re.MULTILINE)}


def exists(target, anchor):
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_references(text):
    return [
        found[0]
        for found in REFERENCE.finditer(text)
        if not exists(ROOT / found[2], found[3] or slug(found[1] or ""))
    ]


@every_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        assert exists(page.parent / name if name else page, anchor), f"{name}#{anchor}"


def test_pages_that_other_files_name_exist():
    files = [path for folder in FOLDERS.split() for path in (ROOT / folder).rglob("*")]
    broken = {
        str(path.relative_to(ROOT)): references
        for path in [*ROOT.iterdir(), *files]
        if path.is_file() and path.suffix != ".pyc" and path != Path(__file__)
        if "/tests/compat/v" not in str(path)
        if (references := broken_references(path.read_text(errors="replace")))
    }
    assert broken == {}


def test_a_missing_page_anchor_or_heading_is_noticed():
    wrong = ["docs/gone.md", "/HEAD/docs/using.md#gone", '"A gone part" in docs/debugging.md']
    right = ['"A race" in docs/debugging.md', "https://example.org/main/docs/gone.md"]
    assert broken_references("\n".join(wrong + right)) == wrong


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in DOCS}


def test_the_page_of_commands_is_current():
    current = command_reference.page()
    assert command_reference.PAGE.read_text() == current, "Run ci/command_reference.py."


@every_page
def test_commands_and_flags_exist(page):
    text = page.read_text()
    blocks = re.findall(r"^ *```(?:sh|console)\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    lines = re.findall(r"(?:^ *|[$|&] )rocmbuild (.*)", "".join(blocks), re.MULTILINE)
    lines += re.findall(r"`rocmbuild ([a-z][^`]*)`", text)
    for line in lines:
        words = shlex.split(re.split(r" -- |[#|;&\\]", line)[0])
        command = group
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        known = {name for param in command.params for name in (*param.opts, *param.secondary_opts)}
        flags = {word.partition("=")[0] for word in words if re.match(r"-.", word)}
        assert flags <= known | {"--help"}, line


def test_each_benchmark_can_be_imported_as_its_page_says():
    page = (ROOT / "ci/benchmarks/README.md").read_text()
    names = re.findall(r"\*\*`(\w+)\.py`\*\*", page)
    assert len(names) > 10
    for name in names:
        importlib.import_module(f"ci.benchmarks.{name}")
