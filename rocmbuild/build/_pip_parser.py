"""Parse requirements with pip's own code. No other module touches its internals."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass
from optparse import Values
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import tomli
from packaging.utils import canonicalize_name
from pip._internal.exceptions import PipError
from pip._internal.req import constructors, req_file
from pip._internal.utils.misc import is_installable_dir

from rocmbuild._yaml import read_text
from rocmbuild.errors import InputError

_FILE_BYTES = 16 << 20
_LINE_LENGTH = 100_000
_REQUIREMENT_LENGTH = 8000


@dataclass(frozen=True)
class Line:
    """Holds a logical line, with the values of the variables that were expanded in it."""

    text: str
    variables: dict[str, str]
    place: str
    folder: Path
    is_constraint: bool = False

    def error(self, cause: str, remedy: str = "Correct that line.") -> InputError:
        return InputError("bad-file", f"{self.place}: {cause}", remedy)


@dataclass(frozen=True)
class Requirement:
    """Describes a requirement. ``path`` is set if it is a file or folder on this machine."""

    name: str
    url: str
    path: Path | None
    extras: str
    specifier: Any
    marker: Any


def read_lines(path: Path, is_constraint: bool = False) -> Iterator[Line]:
    return split_lines(read_text(path, _FILE_BYTES), str(path), path.parent, is_constraint)


def split_lines(text: str, name: str, folder: Path, is_constraint: bool = False) -> Iterator[Line]:
    numbered = req_file.join_lines(enumerate(text.splitlines(), 1))
    for number, typed in req_file.ignore_comments(numbered):
        ((_, expanded),) = req_file.expand_env_variables([(number, typed)])
        names = (variable for _, variable in req_file.ENV_VAR_RE.findall(typed))
        variables = {variable: os.environ.get(variable, "") for variable in names}
        line = Line(expanded, variables, f"{name}:{number}", folder, is_constraint)
        # Without its login a private index is passed over, and a stranger's package may be taken.
        if unset := [variable for variable, value in variables.items() if not value]:
            raise line.error(f"the variable {unset[0]} is not set.", "Export it.")
        if len(expanded) > _LINE_LENGTH:
            raise line.error(f"the line is over {_LINE_LENGTH:,} characters long.")
        yield line


def parse_options(line: Line) -> tuple[str, Values]:
    """Return the line's requirement, which is empty after -e, and its options."""
    try:
        # optparse prints its usage before it raises.
        with redirect_stderr(io.StringIO()):
            text, options = req_file.get_line_parser(None)(line.text)
    except req_file.OptionParsingError as error:
        raise line.error(error.msg.rpartition("error: ")[2].strip()) from None
    return text, options


def parse_requirement(line: Line, text: str, is_editable: bool, start: Path) -> Requirement:
    """Parse ``text``. pip looks for paths from ``start``, but people write them from the file."""
    if len(text) > _REQUIREMENT_LENGTH:
        raise line.error(f"the requirement is over {_REQUIREMENT_LENGTH:,} characters long.")
    text = os.path.expanduser(text)
    if is_editable and not urlsplit(text).scheme:
        text = text.partition("#egg=")[0]
    cause, missing, current = "", None, Path.cwd()
    for folder in (start.absolute(), line.folder.absolute()):
        os.chdir(folder)
        try:
            with redirect_stderr(io.StringIO()):
                found = _parse(text, is_editable)
            if found.path is None or found.path.exists():
                return found
            missing = missing or found
        except (PipError, ValueError, OSError) as error:
            cause = cause or str(error).partition("\n")[0]
        finally:
            os.chdir(current)
    if missing is None:
        raise line.error(cause)
    return missing


def _parse(text: str, is_editable: bool) -> Requirement:
    if is_editable:
        parts = constructors.parse_req_from_editable(text)
    else:
        parts = constructors.parse_req_from_line(text, None)
    named = parts.requirement
    url = parts.link.url if parts.link else (named and named.url) or ""
    path = local_path(url) if url.startswith("file:") else None
    # pip checks this only later for -e, when all of the folder would have been copied.
    if path and path.is_dir() and "subdirectory=" not in url and not is_installable_dir(str(path)):
        raise ValueError(f"{path.absolute()} has no setup.py or pyproject.toml.")
    extras = ",".join(sorted({*parts.extras, *(named.extras if named else ())}))
    wheel = re.search(r"([^/-]+)-[^/]+\.whl$", urlsplit(url).path)
    name = named.name if named else wheel[1] if wheel else ""
    return Requirement(
        name=canonicalize_name(name),
        url=url,
        path=path and Path(os.path.abspath(path)),
        extras=extras and f"[{extras}]",
        specifier=named and named.specifier,
        marker=parts.markers or (named and named.marker),
    )


def local_path(address: str) -> Path | None:
    """Return the path that a path or a file: URL names, or None for any other URL."""
    if address.startswith("file:"):
        return Path(unquote(urlsplit(address).path))
    return None if "://" in address else Path(os.path.expanduser(address))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomli.loads(read_text(path))
    except tomli.TOMLDecodeError as error:
        raise InputError("bad-file", f"{path}: {error}.", "Correct that line.") from None
