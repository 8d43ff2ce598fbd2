"""Define the filters by which the templates turn values into Dockerfile text, and only text."""

import json
import re
import shlex
from collections.abc import Iterable

from rocmbuild.errors import InputError
from rocmbuild.plan._payload import MOUNTED_TOOLS

_WIDTH = 92


def _one_line(value: object) -> str:
    text = str(value)
    if re.search(r"[\x00-\x1f\x7f]", text):
        raise InputError(
            "bad-recipe", f"{text!r} cannot stand in a Dockerfile.", "Keep it to one line."
        )
    return text


def words(values: str | Iterable[object]) -> str:
    """Return shell words, wrapped between words."""
    lines: list[str] = []
    for value in [values] if isinstance(values, str) else values:
        word = shlex.quote(_one_line(value))
        if lines and len(lines[-1]) + len(word) < _WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return " \\\n        ".join(lines)


def quoted(value: object) -> str:
    """Return a value for ENV or LABEL, in which Docker expands nothing."""
    return '"' + re.sub(r'(["\\$])', r"\\\1", _one_line(value)) + '"'


def exec_form(values: Iterable[object]) -> str:
    """Return a command for CMD, which no shell reads."""
    return json.dumps([_one_line(value) for value in values])


def stage_name(name: str) -> str:
    return name.replace("+", "_")


def each(option: str, values: Iterable[str]) -> list[str]:
    return [f"{option}={value}" for value in values]


def payload_mount(module: str) -> str:
    return f"type=bind,source=payload/{module},target=/rocmbuild/payload"


def tool_mounts(texts: Iterable[str]) -> list[str]:
    """Return mounts for those of the payload's tools that a command or its script names."""
    text = " ".join(texts)
    return [
        f"type=bind,source=payload/tools/{tool},target=/opt/rocmbuild/bin/{tool}"
        for tool in MOUNTED_TOOLS
        if tool in text
    ]


def file_mount(path: str) -> str:
    """Return the mount of a file of the context. Its path must be one that rocmbuild chose."""
    return f"type=bind,source={path},target=/rocmbuild/{path.rpartition('/')[2]}"


def staged_mount(library: str) -> str:
    return f"type=bind,from=library-{stage_name(library)},source=/out,target=/staged"


FILTERS = {
    function.__name__: function
    for function in (
        words,
        quoted,
        stage_name,
        exec_form,
        each,
        payload_mount,
        tool_mounts,
        file_mount,
        staged_mount,
    )
}
