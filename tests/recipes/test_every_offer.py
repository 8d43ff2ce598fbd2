"""Everything that `list` offers renders, parses with BuildKit's parser, and passes ShellCheck."""

import ast
import re
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path

import dockerfile as buildkit
import pytest

from rocmbuild._paths import PAYLOAD
from rocmbuild.build import render
from rocmbuild.build._render import dockerfile
from rocmbuild.plan import Request, offers, resolve
from rocmbuild.plan._instructions import needed_for, read_stages

INSTRUCTIONS = {"ARG", "CMD", "COPY", "ENV", "FROM", "LABEL", "RUN", "WORKDIR"}


@pytest.fixture(scope="module")
def rendered():
    """Each build's resolution, by the text of its Dockerfile."""
    requests = (
        Request(
            rocm=offer.rocm,
            gfx=",".join(offer.gfx),
            framework=f"{offer.framework.name}=={offer.framework.version}",
            python=offer.python,
        )
        for offer in offers()
    )
    return {dockerfile(resolution): resolution for resolution in map(resolve, requests)}


@pytest.fixture(scope="module")
def parsed(rendered):
    """Builds share most of their stages, and each is parsed once."""
    parse = cache(buildkit.parse_string)
    return {
        text: [command for stage in re.split(r"\n(?=FROM )", text) for command in parse(stage)]
        for text in rendered
    }


def structural_faults(commands):
    stages = set()
    for command in commands:
        name = command.cmd.upper()
        if name not in INSTRUCTIONS:
            yield f"unknown instruction {name}"
        used = re.findall(r"[-,]from=([^,\s]+)", " ".join(command.flags))
        if name == "FROM" and command.value[0] not in ("scratch", "${BASE_IMAGE}"):
            used.append(command.value[0])
        # BuildKit would take such a name for an image, and pull it.
        yield from (f"no earlier stage {stage}" for stage in used if stage not in stages)
        if name == "FROM" and len(command.value) == 3:
            if command.value[2] in stages:
                yield f"a second stage {command.value[2]}"
            stages.add(command.value[2])
        if name == "WORKDIR" and not command.value[0].startswith("/"):
            yield "a relative WORKDIR"
        if re.search(r"\{\{[\w. ]+\}\}", command.original):
            yield f"a placeholder is left in {command.original}"


def context_paths(commands):
    for command in commands:
        for flag in command.flags:
            if "from=" not in flag:
                yield from re.findall(r",source=([^,]+)", flag)
        if command.cmd.upper() == "COPY" and not command.flags:
            yield from command.value[:-1]


def shellcheck(folder, scripts):
    paths = [folder / f"{number}.sh" for number in range(len(scripts))]
    for path, script in zip(paths, scripts, strict=True):
        path.write_text(script)
    tool = Path(sys.executable).with_name("shellcheck")
    done = subprocess.run([tool, *paths], capture_output=True, text=True)
    return done.stdout + done.stderr


def test_every_offer_has_a_dockerfile_and_a_name_of_its_own(rendered):
    plans = [resolution.plan for resolution in rendered.values()]
    assert len({plan.image for plan in plans}) == len(offers())
    assert {plan.framework.name for plan in plans} >= {"tensorflow", "pytorch", "cupy"}
    assert not [plan.name for plan in plans if plan.custom]


def test_every_downloaded_file_has_a_checksum(rendered):
    sources = {
        (source.name, source.origin.sha256)
        for resolution in rendered.values()
        for source in resolution.spec.sources
        if source.origin and (source.origin.url or source.origin.file)
    }
    assert "bazel" in dict(sources)
    assert [name for name, checksum in sources if not checksum] == []


def test_tensorflow_runs_with_the_numpy_that_it_was_built_with(rendered):
    for resolution in rendered.values():
        spec = resolution.spec
        if resolution.plan.framework.name == "tensorflow" and spec.repositories:
            built, run = (
                [line for line in stage.requirements if line.startswith("numpy")]
                for stage in (spec.components[0].stage, spec.image.stage)
            )
            assert (len(built), built) == (1, run), resolution.plan.name


def test_every_dockerfile_is_sound(parsed):
    assert {fault for commands in parsed.values() for fault in structural_faults(commands)} == set()


def test_what_fetch_renders_is_sound_and_installs_every_package(rendered):
    one_each = {
        (resolution.plan.rocm, resolution.plan.framework, resolution.plan.rebuild): resolution
        for resolution in rendered.values()
    }
    for resolution in one_each.values():
        texts = [dockerfile(resolution, None, name) for name in ("fetch.j2", "Dockerfile.j2")]
        assert list(structural_faults(buildkit.parse_string(texts[0]))) == []
        fetched, built = (set(re.findall(r"apt-do install[^#]*?[^\\]\n", text)) for text in texts)
        assert fetched == built != set()


def test_the_structural_check_can_fail():
    commands = buildkit.parse_string("FROM a AS b\nCOPY --from=c / /\nWORKDIR {{out}}\n")
    assert len(list(structural_faults(commands))) == 4


def test_every_file_that_a_dockerfile_names_is_in_its_context(rendered, parsed, tmp_path):
    seen = set()
    for text, resolution in rendered.items():
        if paths := set(context_paths(parsed[text])) - seen:
            folder = tmp_path / resolution.plan.name
            render(resolution, folder)
            assert [path for path in paths if not (folder / path).exists()] == []
            seen |= paths
    assert "payload/build.fetch" in seen


def test_every_command_and_script_passes_shellcheck(rendered, parsed, tmp_path):
    every = (command for commands in parsed.values() for command in commands)
    lines = {command.value[0] for command in every if command.cmd.upper() == "RUN"}
    # Many differ only in their targets, versions and checksums.
    lines = sorted({re.sub(r"\d[0-9a-f]*", "0", line): line for line in sorted(lines)}.values())
    words = [shlex.split(line) for line in lines]
    inline = {
        f"#!/bin/{shell}\n{script}\n"
        for line in words
        for shell, option, script in zip(line, line[1:], line[2:], strict=False)
        if shell in ("sh", "bash") and re.fullmatch(r"-\w*c", option)
    }
    files = {item for resolution in rendered.values() for item in resolution.spec.files.items()}
    scripts = [text for name, text in files if name.endswith(".sh")]
    scripts += [path.read_text() for path in (PAYLOAD / "bin").iterdir()]
    # SC2016 objects to `$` in single quotes, which is how a word is kept from the outer shell.
    commands = [f"#!/bin/sh\n# shellcheck disable=SC2016\n{line}\n" for line in lines]
    assert shellcheck(tmp_path, [*commands, *inline, *scripts]) == ""
    assert "SC2086" in shellcheck(tmp_path, ["#!/bin/sh\nrm $1\n"])


def test_every_python_script_parses_on_the_oldest_python_that_runs_it(rendered):
    scripts = {
        (text, int(resolution.plan.python.partition(".")[2]))
        for resolution in rendered.values()
        for name, text in resolution.spec.files.items()
        if name.endswith(".py")
    }
    assert scripts
    for text, minor in scripts:
        ast.parse(text, feature_version=(3, minor))


def test_every_release_has_a_trial_that_shares_the_builds_rocm(rendered):
    for resolution in {
        resolution.plan.rocm: resolution for resolution in rendered.values()
    }.values():
        text = dockerfile(resolution, template="preflight.j2")
        assert list(structural_faults(buildkit.parse_string(text))) == []
        trial, build = read_stages(text), read_stages(dockerfile(resolution))
        assert "/out/preflight" in "".join(trial["preflight"].instructions)
        for stage in needed_for(trial, ["sdk"]):
            assert stage in build.values()
