import io
import re

import pytest

from rocmbuild._paths import DATA
from rocmbuild.catalog._gpus import shipped_gpus
from rocmbuild.diagnose import build_error, diagnose
from rocmbuild.diagnose._rules import shipped_rules
from tests.diagnose.samples import FAULTY, NO_KNOWN_CAUSE

DERIVED_SIGNS = (
    "wrong-override",
    "foreign-override",
    "known-gpu",
    "only-discrete",
    "only-integrated",
    "only-nvidia",
    "integrated-chosen",
    "other-version-present",
    "same-version-present",
    "pin-within-offered",
    "pin-beyond-offered",
)


def each_line(form):
    return lambda log: "\n".join(map(form.format, log.split("\n"))).encode()


def each_word(form):
    return lambda log: re.sub(r"\w+", lambda word: form.format(word[0]), log).encode()


FORMS = {
    "plain": str.encode,
    "CRLF": lambda log: log.replace("\n", "\r\n").encode(),
    "CR": lambda log: log.replace("\n", "\r").encode(),
    "UTF-16": lambda log: log.encode("utf-16"),
    "UTF-16, unmarked and appended": lambda log: b"$ run\n" + log.encode("utf-16-be"),
    "Windows-1252": lambda log: log.encode("cp1252"),
    "BuildKit": each_line("#14 132.7 {}"),
    "quoted": each_line("> {}"),
    "glued": lambda log: log.replace("\n", " ").encode(),
    "no-break spaces": lambda log: log.replace(" ", "\xa0").encode(),
    "colour": each_word("\x1b[01;31m\x1b[K{}\x1b[m"),
    "colour, spelled out": each_word("^[[1m{}\\u001b[0m"),
}


def ids(log, **options):
    return [finding.id for finding in diagnose(io.BytesIO(log), **options)]


@pytest.mark.parametrize("form", FORMS)
def test_each_cause_is_found_alone(form):
    expected = {log: [cause] for cause, logs in FAULTY.items() for log in logs}
    assert {log: ids(FORMS[form](log)) for log in expected} == expected


@pytest.mark.parametrize("form", FORMS)
def test_near_misses_give_nothing(form):
    assert {log: found for log in NO_KNOWN_CAUSE if (found := ids(FORMS[form](log)))} == {}


def test_the_most_serious_comes_first():
    causes = ["numa-node-negative", "profiler-events-dropped", "no-binary-for-gpu"]
    assert ids("\n".join(FAULTY[cause][0] for cause in causes).encode()) == causes[::-1]


def test_the_remedy_names_the_real_card():
    (finding,) = diagnose(io.BytesIO(FAULTY["wrong-gfx-override"][1].encode()))
    assert "`rocmbuild build --gfx gfx1010`" in finding.remedy
    assert (finding.line_number, finding.line) == (4, "Memory access fault by GPU node-1")


def test_the_caller_may_name_the_card():
    assert ids(b"loss: nan", gfx=["gfx803"]) == ["gfx803-nan-loss"]


def test_the_rules_are_consistent():
    rules = shipped_rules()
    signs = {*rules.signs, *DERIVED_SIGNS, *shipped_gpus().gpus}
    manual = (DATA / "docs" / "reference.md").read_text()
    assert set(rules.causes) == set(FAULTY)
    for id, cause in rules.causes.items():
        assert f"`{id}`" in manual
        assert set(cause.explains) <= set(rules.causes)
        assert all({*clue.needs, *clue.any_of, *clue.unless} <= signs for clue in cause.clues)
        assert "{" not in cause.remedy.replace(" {gfx}", "")
    assert {rule.cause for rule in rules.build_errors.values()} <= {None, *rules.causes}
    assert not [text for text in rules.patterns() if re.search(r"(?<!\\)\[[^\]]* [^\]]*\]", text)]


@pytest.mark.parametrize(
    ("line", "id", "exit_code"),
    [
        ("W: GPG error: invalid: EXPKEYSIG 9386B48A1A693C5C", "expired-key", 3),
        ("E: You don't have enough free space in /var/cache/apt/archives/.", "no-disk", 3),
        ("Killed", "compiler-killed-oom", 1),
        ("Could not resolve host: a.test", "unreachable-host", 3),
    ],
)
def test_a_builds_error_comes_from_the_same_rules(line, id, exit_code):
    error = build_error("Compile", f"start\n{line}\nend", "")
    assert (error.id, error.exit_code, "{" in error.message) == (id, exit_code, False)
