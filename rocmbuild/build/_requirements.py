"""Turn a user's requirements into what pip is to get inside an image."""

import hashlib
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from optparse import Values
from pathlib import Path
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name
from packaging.version import Version

from rocmbuild._outputs import Entry
from rocmbuild._secrets import Secrets
from rocmbuild._yaml import read_text
from rocmbuild.build import _local_files, _pip_parser
from rocmbuild.build._local_files import mounted
from rocmbuild.build._pip_parser import Line, Requirement
from rocmbuild.errors import InputError

_URL = re.compile(r"://[^/\s]\S*")
_SECRET_VARIABLE = re.compile(r"TOKEN|PASS|PWD|SECRET|KEY|AUTH|CRED|(^|_)PAT($|_)")
_INDEX_OPTIONS = {
    "index_url": "--index-url",
    "extra_index_urls": "--extra-index-url",
    "find_links": "--find-links",
}


class Requirements:
    """Collects requirements, and leaves out those of the ``protected`` and ``skipped`` names.

    Nested files are flattened. A line that holds a secret becomes a variable, which pip expands.
    """

    def __init__(
        self,
        protected: Collection[str],
        python: str,
        skipped: Collection[str] = (),
        addresses: Iterable[str] = (),
    ) -> None:
        self._protected = set(map(canonicalize_name, protected))
        self._skipped = set(map(canonicalize_name, skipped))
        self._python = python
        self._addresses = list(addresses)
        self._values: dict[str, str] = {}
        self._lines: dict[str, list[str]] = defaultdict(list)
        self._files: dict[str, Entry] = {}
        self._read: set[tuple[Path, bool]] = set()
        self._offered: dict[str, set[Version]] = defaultdict(set)
        self.wanted: list[Requirement] = []
        """The requirements that apply on the image's Python."""
        self.left_out: list[str] = []
        self.has_own_index = False
        self._secret_lines: dict[str, str] = {}

    @property
    def secrets(self) -> Secrets:
        """Return what no output may show, which includes a URL's variables and parameters."""
        queries = (address.partition("?")[2].partition("#")[0] for address in self._addresses)
        parameters = [pair.rpartition("=")[2] for query in queries for pair in query.split("&")]
        return Secrets(self._addresses, [*self._values.values(), *parameters])

    @property
    def sure_secrets(self) -> Secrets:
        """Return what no image may hold. A variable may be a mere version or commit."""
        named = filter(_SECRET_VARIABLE.search, self._values)
        return Secrets(self._addresses, map(self._values.__getitem__, named))

    def settings(self) -> dict[str, str]:
        """Return the variables for pip's step. pip's record of a URL goes if it has one of
        ``ROCMBUILD_UNRECORDED``."""
        patterns = ["?", "/given/", *map(os.fsdecode, self.secrets.search_patterns())]
        return {**self._secret_lines, "ROCMBUILD_UNRECORDED": "\n".join(patterns)}

    def add_lines(self, lines: Iterable[str]) -> None:
        self._add(_pip_parser.split_lines("\n".join(lines), "--pip", Path()), Path())

    def add_file(self, path: Path, start: Path = Path()) -> None:
        self._add(self._unread_lines(path, False), start, path.resolve())

    def add_project(self, folder: Path) -> None:
        """Add its requirements.txt, or else what pyproject.toml or setup.py says."""
        listed, settings, script = (
            folder / name for name in ("requirements.txt", "pyproject.toml", "setup.py")
        )
        if listed.is_file():
            self.add_file(listed, folder)
            return
        if not (settings.is_file() or script.is_file()):
            raise InputError(
                "no-requirements",
                f"{folder} is not a folder with a requirements.txt, pyproject.toml or setup.py.",
                "Check the path, or name its requirements with -r.",
            )
        tables = _pip_parser.read_toml(settings) if settings.is_file() else {}
        dependencies = tables.get("project", {}).get("dependencies")
        lines = "\n".join(map(str, dependencies)) if dependencies is not None else "."
        self._add(_pip_parser.split_lines(lines, f"{settings}, dependency", folder), folder)
        if dependencies is not None and ("build-system" in tables or script.is_file()):
            # With its dependencies, its own pin of the framework would come back.
            self._lines["project"].append(self._copy(Path(os.path.abspath(folder))).as_uri())

    def local_releases(self) -> dict[str, Version]:
        """Return the newest fitting release in --find-links of each package that is asked for."""
        versions: dict[str, list[Version]] = {}
        for wanted in self.wanted:
            if wanted.name in self._offered and not wanted.url:
                offered = versions.get(wanted.name, self._offered[wanted.name])
                versions[wanted.name] = [
                    v for v in offered if wanted.specifier.contains(str(v), True)
                ]
        return {name: max(found) for name, found in versions.items() if found}

    def entries(self) -> dict[str, Entry]:
        """Return the context's files: given/requirements.txt and its like, and what they name."""
        limits = [f"{name}<={version.public}" for name, version in self.local_releases().items()]
        lines = {**self._lines, "constraints": [*self._lines.get("constraints", ()), *limits]}
        entries = dict(self._files)
        # A project's own folder may hold its requirements, with their passwords.
        for path in {path for path, _ in self._read if self._secret_lines}:
            for name in entries.keys() & _local_files.linked_entries_for([path]).keys():
                entries[name] = Entry(self.secrets.redact(read_text(path)).encode())
        for name in filter(lines.get, lines):
            text = "".join(f"{line}\n" for line in lines[name])
            entries[f"given/{name}.txt"] = Entry(text.encode(errors="surrogateescape"))
        if self._secret_lines:
            # BuildKit's cache key has no secret in it, and must change with these lines.
            hidden = os.fsencode("\n".join(self._secret_lines.values()))
            entries["given/key"] = Entry(
                hashlib.scrypt(hidden, salt=b"extend", n=1 << 14, r=8, p=1)
            )
        return entries

    def _unread_lines(self, path: Path, is_constraint: bool) -> Iterator[Line]:
        if (key := (path.resolve(), is_constraint)) in self._read:
            return iter(())
        self._read.add(key)
        return _pip_parser.read_lines(path, is_constraint)

    def _add(self, lines: Iterator[Line], start: Path, file: Path | None = None) -> None:
        stack = {file: lines}
        while stack:
            if (line := next(next(reversed(stack.values())), None)) is None:
                stack.popitem()
                continue
            self._addresses += _urls(line)
            self._values |= line.variables if _holds_secret(line) else {}
            try:
                nested = self._add_line(line, start)
            except InputError:
                with self.secrets.redacting_errors():
                    raise
            if nested and nested[0].resolve() in stack:
                raise line.error(f"{nested[0]} includes itself.", "Remove that line.")
            if nested:
                stack[nested[0].resolve()] = self._unread_lines(*nested)

    def _add_line(self, line: Line, start: Path) -> tuple[Path, bool] | None:
        """Add the line, or return the file that it includes and whether that has constraints."""
        text, options = _pip_parser.parse_options(line)
        if text or options.editables:
            self._add_requirement(line, text or options.editables[0], options, start)
        elif nested := options.requirements or options.constraints:
            if path := _pip_parser.local_path(nested[0]):
                return line.folder / path, not options.requirements
            self._write("requirements", line.text, line)
        else:
            self._write("requirements", self._with_local_indexes(line, options, start), line)
        return None

    def _add_requirement(self, line: Line, text: str, options: Values, start: Path) -> None:
        wanted = _pip_parser.parse_requirement(line, text, bool(options.editables), start)
        if wanted.name in self._protected:
            self.left_out.append(self.secrets.redact(line.text.partition(" --hash")[0].strip()))
        if wanted.name in self._protected or wanted.name in self._skipped:
            return
        applies = not wanted.marker or wanted.marker.evaluate(self._marker_values())
        if applies and not line.is_constraint:
            self.wanted.append(wanted)
        if wanted.path and not applies:
            return
        if wanted.path and not wanted.path.exists():
            raise line.error(f"{wanted.path} does not exist.", "Check the path.")
        if re.match(r"\w+\+file:", wanted.url):
            raise line.error("a local repository's history is not copied.", "Name its folder.")
        if wanted.path:
            text = self._local_requirement(wanted, wanted.path)
        # An editable checkout would keep its address in the image, with any password.
        if wanted.path or (options.editables and _holds_secret(line)):
            hashes = (options.hashes or {}).items()
            words = [f"--hash={method}:{value}" for method, values in hashes for value in values]
            for key, values in (options.config_settings or {}).items():
                for value in values if isinstance(values, list) else [values]:
                    words.append(f"--config-settings={key}={value}")
            text = f"{text} {shlex.join(words)}".strip()
        else:
            text = line.text
        self._write("constraints" if line.is_constraint else "requirements", text, line)

    def _local_requirement(self, wanted: Requirement, path: Path) -> str:
        """Return the requirement for a copy of ``path``, which so cannot stay editable."""
        url = self._copy(path).as_uri()
        fragments = urlsplit(wanted.url).fragment.split("&")
        if kept := "&".join(part for part in fragments if part and not part.startswith("egg=")):
            url += f"#{kept}"
        if wanted.name:
            return f"{wanted.name}{wanted.extras} @ {url}"
        return f"{mounted(path)}{wanted.extras}" if wanted.extras else url

    def _copy(self, path: Path) -> Path:
        if path.is_dir():
            self._files |= _local_files.entries_for(_local_files.project_files(path))
        else:
            self._files |= _local_files.linked_entries_for([path])
        return mounted(path)

    def _with_local_indexes(self, line: Line, options: Values, start: Path) -> str:
        """Return the line of options, with its folders of wheels at their places in the image."""
        words = shlex.split(line.text)
        for key, flag in _INDEX_OPTIONS.items():
            given = getattr(options, key) or []
            for address in [given] if isinstance(given, str) else given:
                self.has_own_index = True
                if not (typed := _pip_parser.local_path(address)):
                    continue
                places = (Path(os.path.abspath(folder / typed)) for folder in (line.folder, start))
                if not (path := next(filter(Path.exists, places), None)):
                    # pip would only warn, and then take the same names from the index.
                    raise line.error(f"{flag} names {address}, which does not exist.")
                is_flat = key == "find_links" and path.is_dir()
                files = _local_files.index_files(
                    path if path.is_dir() else path.parent, not is_flat
                )
                self._files |= _local_files.linked_entries_for(files)
                for name, version in _local_files.releases_in(
                    files if is_flat else (), self._python
                ):
                    self._offered[name].add(version)
                for index, word in enumerate(words):
                    option = word.removesuffix(address)
                    if word.endswith(address) and re.fullmatch(r"(-\w|--[\w-]+=)?", option):
                        words[index] = option + mounted(path).as_uri()
        return shlex.join(words)

    def _write(self, file: str, text: str, line: Line) -> None:
        if _holds_secret(line):
            name = f"ROCMBUILD_LINE_{len(self._secret_lines)}"
            self._secret_lines[name], text = text, f"${{{name}}}"
        self._lines[file].append(text)

    def _marker_values(self) -> dict[str, str]:
        return {
            "python_version": self._python,
            "python_full_version": f"{self._python}.0",
            "sys_platform": "linux",
            "platform_system": "Linux",
            "platform_machine": "x86_64",
        }


def _urls(line: Line) -> list[str]:
    return ["https" + rest.rstrip("'\";") for rest in _URL.findall(line.text)]


def _holds_secret(line: Line) -> bool:
    return any(map(_SECRET_VARIABLE.search, line.variables)) or any(
        line.variables or "?" in url or Secrets([url]).redact(url) != url for url in _urls(line)
    )
