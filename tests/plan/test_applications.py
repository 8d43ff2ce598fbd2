import shlex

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


def test_a_misspelt_application_is_named():
    with pytest.raises(InputError, match="Did you mean 'whisper'"):
        resolve(Request(gfx="gfx803", framework="wisper"))


def test_the_table_names_only_what_exists():
    table = shipped_applications()
    assert {goal.application for goal in table.goals.values()} <= set(table.applications)
    frameworks = {application.framework for application in table.applications.values()}
    assert frameworks <= set(load_catalog().frameworks)
