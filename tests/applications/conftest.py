"""The PyTorch image, and the manual's commands as they are typed."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from rocmbuild import _engine
from rocmbuild.plan import Request, resolve

ROOT = Path(__file__).parents[2]
GFX = {"ROCMBUILD_GFX": "gfx803"}


def own(tag):
    return f"rocmbuild-tests/{tag}"


def typed(page, verb, tag):
    """Return the arguments of the page's command for this tag, with the tests' own in its place."""
    text = (ROOT / "docs" / page).read_text()
    (line,) = re.findall(rf"^rocmbuild ({verb} (?:.*--tag )?{tag} .*)", text, re.MULTILINE)
    words = shlex.split(line)
    words[words.index(tag)] = own(tag)
    return words


def emulated(words, *flags):
    return [*words[:2], "--emulate", *flags, *words[2:]]


@pytest.fixture(scope="session")
def pytorch():
    image = resolve(Request(gfx="gfx803", framework="pytorch")).plan.image
    if _engine.inspect_image(image) is None:
        pytest.skip("it needs the image of `rocmbuild build --gfx gfx803 --framework pytorch`")
    return image


@pytest.fixture
def call(pytorch, cli, tmp_path):
    """Run a command that must succeed, in a folder with the repository's examples."""
    for folder in ("examples", "rocmbuild/payload/smoke/mnist", "tests/applications/inside"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    tags = []

    def run(*words, cwd=tmp_path):
        if "--tag" in words:
            tags.append(words[words.index("--tag") + 1])
        done = cli(*words, cwd=cwd, env=GFX)
        assert done.code == 0, done.out[-3000:] + done.err[-3000:]
        return done

    yield run
    for tag in filter(_engine.inspect_image, tags):
        _engine.untag(tag)
