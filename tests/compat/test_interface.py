"""A program that was written against the release keeps working."""

import msgspec
import pytest

from rocmbuild.records import read_record
from tests.compat import calls, interface
from tests.compat.conftest import stored


@pytest.fixture
def answers(frozen):
    return stored(frozen / "answers.json")


def test_commands_and_flags_stay(frozen):
    now, broken = interface.commands(), []
    for name, flags in stored(frozen / "commands.json").items():
        present = now[name]
        for flag, was in flags.items():
            if flag not in present:
                broken.append(f"{name} {flag} is gone")
                continue
            # A flag may become optional, repeatable or a setting.
            kept = [key for key in ("many", "variable") if was.get(key)] + ["takes_value"]
            if any(present[flag].get(key) != was.get(key) for key in kept):
                broken.append(f"{name} {flag} was {was}, and is {present[flag]}")
        for flag, facts in present.items():
            if facts["required"] and not flags.get(flag, {}).get("required"):
                broken.append(f"{name} now requires {flag}")
    assert broken == []


def broken_ids(was, now):
    """Return the ids that are gone, or have lost an exit code."""
    return [name for name, codes in was.items() if name not in now or set(codes) - set(now[name])]


def test_error_ids_stay_with_their_exit_codes(frozen):
    assert broken_ids(stored(frozen / "ids.json"), interface.error_ids()) == []


def test_an_id_that_no_error_is_given_is_noticed(tmp_path, monkeypatch):
    (tmp_path / "a.py").write_text('InputError("kept", "gone", ""), MachineError("moved", "", "")')
    monkeypatch.setattr(interface, "PACKAGE", tmp_path)
    was = {"kept": [2], "gone": [2], "moved": [2]}
    assert broken_ids(was, interface.error_ids()) == ["gone", "moved"]


def broken_keys(was, now):
    """A list may have become empty, and a value that was only seen as null may have any type."""
    broken = []
    for path, kinds in was.items():
        if path not in now:
            if not path.endswith("[]") and "dict" in now.get(path.rpartition(".")[0], ()):
                broken.append(f"{path} is gone")
        elif kinds != ["NoneType"] and not set(now[path]) <= set(kinds):
            broken.append(f"{path} was {kinds}, and is {now[path]}")
    return broken


@pytest.mark.parametrize(
    ("now", "count"),
    [
        ({"a": [], "b": "x", "new": 1}, 0),
        ({"a": [{"c": 1.5, "new": 1}], "b": None}, 0),
        ({"a": [{"c": "1"}], "b": None}, 1),
        ({"a": [{}]}, 2),
        ({"a": None, "b": None}, 1),
    ],
)
def test_a_broken_key_is_noticed(now, count):
    was = interface.shape({"a": [{"c": 1}], "b": None})
    assert len(broken_keys(was, interface.shape(now))) == count


@pytest.mark.parametrize("call", calls.CALLS)
def test_exit_codes_and_json_stay(call, command, files, old_registry, answers, kept):
    # 0.1.0's keys spell out the names.
    was = answers.get(call) or answers[call.format(registry="{registry}", **vars(kept))]
    result = command(*calls.words(call, old_registry, files))
    error = result.json.get("error", {}).get("id")
    assert (result.code, error) == (was["exit"], was["error"]), result.err
    assert broken_keys(was["json"], interface.shape(result.json)) == []


def test_the_json_of_a_build_stays(files, answers, kept):
    record = msgspec.json.decode(msgspec.json.encode(read_record(f"dist/{kept.name}/record.json")))
    assert broken_keys(answers["build"]["json"], interface.shape(record)) == []


def test_the_json_of_a_night_stays(command, files, answers):
    """Without an engine, every cell fails."""
    result = command("matrix", "run", "--file", "matrix.yaml", "--recipes", "recipes", "--json")
    assert result.code == 3
    assert broken_keys(answers["matrix run"]["json"], interface.shape(result.json)) == []
