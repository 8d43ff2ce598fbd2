import re
import shlex
from pathlib import Path

import pytest

from rocmbuild.catalog import load_catalog, shipped_applications
from rocmbuild.errors import InputError
from rocmbuild.plan import Request, resolve


@pytest.mark.parametrize(
    ("typed", "framework"),
    [
        ("whisper", "pytorch"),
        ("ComfyUI", "pytorch"),
        ("keras==3", "tensorflow"),
        ("ollama", "llama.cpp"),
        ("pictures", "pytorch"),
    ],
)
def test_an_application_says_what_to_build_on(typed, framework):
    with pytest.raises(InputError, match="is an application") as raised:
        resolve(Request(gfx="RX 580", framework=typed))
    command = shlex.split(raised.value.remedy.splitlines()[1])
    assert command == ["rocmbuild", "build", "--gfx", "RX 580", "--framework", framework]


@pytest.mark.parametrize("goal", shipped_applications().goals)
def test_a_goals_hint_names_the_page_that_goes_on_from_its_commands(goal):
    with pytest.raises(InputError) as raised:
        resolve(Request(gfx="gfx803", framework=goal))
    _, *commands, last = raised.value.remedy.splitlines()
    page = (Path(__file__).parents[2] / re.match(r"docs/\w+\.md", last)[0]).read_text()
    assert commands
    assert {line.strip().replace(" --gfx gfx803", "") for line in commands} <= set(page.split("\n"))


def test_a_misspelt_application_is_named():
    with pytest.raises(InputError, match="Did you mean 'whisper'"):
        resolve(Request(gfx="gfx803", framework="wisper"))


def test_the_table_names_only_what_exists():
    table = shipped_applications()
    assert {goal.application for goal in table.goals.values()} <= set(table.applications)
    frameworks = {application.framework for application in table.applications.values()}
    assert frameworks <= set(load_catalog().frameworks)
