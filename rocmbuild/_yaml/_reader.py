"""Turn YAML's nodes into the plain values that a model asks for, noting the line of each."""

import re
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from msgspec import inspect as types

from rocmbuild._text import quoted, spelling_hint
from rocmbuild._yaml._files import file_error, read_text
from rocmbuild.errors import InputError

MAX_VALUES = 100_000
MAX_DEPTH = 32

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


class _Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
    """Tags nulls and merge keys, and leaves every other scalar as text."""


_Loader.add_implicit_resolver(_NULL, re.compile(r"(?:~|null|Null|NULL|)$"), [*"~nN", ""])
_Loader.add_implicit_resolver(_MERGE, re.compile(r"<<$"), ["<"])


def read(path: Path, kind: types.Type, ignored: Container[str]) -> tuple[Any, dict[str, int]]:
    """Return the file's value, and the line of each place in it."""
    node = _compose(path)
    if node is not None and not _is_null(node):
        reader = _Reader(path, ignored)
        return reader.read(node, kind, ""), reader.lines
    if any(field.required for field in getattr(kind, "fields", ())):
        raise file_error(path, 1, "the file is empty.", "Fill it in or remove it.")
    return {}, {}


def _compose(path: Path) -> yaml.Node | None:
    text = read_text(path)
    try:
        # The composer recurses in C, so depth is checked on the flat stream of events first.
        depth = 0
        for event in yaml.parse(text, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                line = event.start_mark.line + 1 if event.start_mark else 1
                raise file_error(path, line, f"values are nested over {MAX_DEPTH} deep.")
        node: yaml.Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        message = f"this is not valid YAML: {error.problem}."
        raise file_error(path, line, message) from error
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise file_error(path, line, "there is a control character here.") from error
    return node


class _Pair(NamedTuple):
    key: yaml.ScalarNode
    value: yaml.Node


class _Reader:
    """Walks the nodes beside the model's types, noting the line of each value."""

    def __init__(self, path: Path, ignored: Container[str]) -> None:
        self.path = path
        self.ignored = ignored
        self.lines: dict[str, int] = {}
        self.values = 0

    def fail(self, node: yaml.Node, message: str) -> InputError:
        return file_error(self.path, node.start_mark.line + 1, message)

    def count(self, node: yaml.Node, depth: int) -> None:
        self.values += 1
        if self.values > MAX_VALUES or depth > MAX_DEPTH:
            raise self.fail(node, "the file, with its aliases expanded, holds too many values.")

    def read(self, node: yaml.Node, kind: types.Type, where: str, depth: int = 0) -> Any:
        self.count(node, depth)
        self.lines.setdefault(where, node.start_mark.line + 1)
        kind, notes = _unwrap(kind, node)
        if isinstance(kind, types.VarTupleType | types.ListType):
            return [
                self.read(item, kind.item_type, f"{where}[{index}]", depth + 1)
                for index, item in enumerate(self.items(node, kind.item_type))
            ]
        if isinstance(kind, types.StructType | types.DictType):
            if _is_null(node):
                return {}
            if not isinstance(node, yaml.MappingNode):
                raise self.fail(node, f"{where[1:] or 'the file'} must hold 'key: value' pairs.")
            if isinstance(kind, types.DictType):
                return self.dictionary(node, kind, where, depth + 1)
            return self.struct(node, kind, where, depth + 1)
        if isinstance(node, yaml.SequenceNode) and notes.get("comma_list"):
            return ",".join(self.read(item, kind, where, depth + 1) for item in node.value)
        if not isinstance(node, yaml.ScalarNode):
            raise self.fail(node, f"{where[1:]} takes a single value.")
        return self.scalar(node, kind, notes)

    def items(self, node: yaml.Node, item_kind: types.Type) -> Iterator[yaml.Node]:
        """Yield a list's items. A single value is a list of one."""
        if _is_null(node):
            return
        for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            notes = _unwrap(item_kind, item)[1]
            if _is_null(item) and not notes.get("verbatim"):
                self.count(item, 0)
            elif isinstance(item, yaml.ScalarNode) and "split" in notes:
                for word in notes["split"](item.value):
                    yield yaml.ScalarNode("", word, item.start_mark, item.end_mark)
            else:
                yield item

    def pairs(
        self, node: yaml.MappingNode, spelling: Callable[[str], str], depth: int
    ) -> dict[str, _Pair]:
        """Return a mapping's pairs. Its own keys win over merged ones, and earlier merges over
        later."""
        own: dict[str, _Pair] = {}
        merged: dict[str, _Pair] = {}
        self.count(node, depth)
        for key, value in node.value:
            self.count(key, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise self.fail(key, "a key must be a single word.")
            if key.tag == _MERGE:
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(source, yaml.MappingNode):
                        raise self.fail(key, "<< takes a mapping, or a list of mappings.")
                    merged = self.pairs(source, spelling, depth + 1) | merged
            elif (name := spelling(key.value)) in own:
                raise self.fail(key, f"the key {quoted(name)} is given twice.")
            else:
                own[name] = _Pair(key, value)
        return merged | own

    def dictionary(
        self, node: yaml.MappingNode, kind: types.DictType, where: str, depth: int
    ) -> dict[str, Any]:
        result = {}
        key_notes = _unwrap(kind.key_type, node)[1]
        for key, value in self.pairs(node, lambda text: _spelled(text, key_notes), depth).values():
            name = self.read(key, kind.key_type, f"{where}.{key.value}", depth)
            # A blank variable is set, and empty, as in a shell. A blank entry takes its defaults.
            if _is_text(kind.value_type, value) and _is_unset_text(value):
                continue
            self.lines[f"{where}.{name}"] = key.start_mark.line + 1
            result[name] = self.read(value, kind.value_type, f"{where}.{name}", depth)
        return result

    def struct(
        self, node: yaml.MappingNode, kind: types.StructType, where: str, depth: int
    ) -> dict[str, Any]:
        result = {}
        fields = {field.encode_name: field for field in kind.fields}
        for name, (key, value) in self.pairs(node, _field_name, depth).items():
            if not where and name.startswith(("x_", ".")):
                continue  # a place for anchors, as in Compose and GitLab CI
            if name in self.ignored:
                continue
            if name not in fields:
                hint = spelling_hint(name, fields) or f" The keys are: {', '.join(fields)}."
                raise self.fail(key, f"unknown key {quoted(key.value)}.{hint}")
            field = fields[name]
            self.lines[f"{where}.{name}"] = key.start_mark.line + 1
            if _is_unset(value, field):
                if field.required:
                    raise self.fail(key, f"{name} needs a value.")
                continue
            result[name] = self.read(value, field.type, f"{where}.{name}", depth)
        return result

    def scalar(self, node: yaml.ScalarNode, kind: types.Type, notes: dict[str, Any]) -> Any:
        text: str = node.value
        # Aliases can repeat a long text as cheaply as a short one.
        self.values += len(text) // 100
        text = _spelled(text, notes)
        if node.style in ("|", ">") and getattr(kind, "pattern", True):
            text = text.rstrip("\n")
        if isinstance(kind, types.StrType):
            if kind.pattern and not re.search(kind.pattern, text):
                wanted = notes.get("description", f"like {kind.pattern}")
                raise self.fail(node, f"{quoted(node.value)} is not {wanted}.")
            return text
        if isinstance(kind, types.LiteralType):
            allowed = {str(value).lower(): value for value in kind.values}
            if text.lower() not in allowed:
                raise self.fail(node, f"{quoted(text)} is not one of: {', '.join(allowed)}.")
            return allowed[text.lower()]
        if isinstance(kind, types.BoolType):
            if text.lower() not in _BOOLEANS:
                raise self.fail(node, f"{quoted(text)} is neither true nor false.")
            return _BOOLEANS[text.lower()]
        if isinstance(kind, types.IntType | types.FloatType):
            try:
                return int(text) if isinstance(kind, types.IntType) else float(text)
            except ValueError:
                raise self.fail(node, f"{quoted(text)} is not a number of that kind.") from None
        return text


def _unwrap(kind: types.Type, node: yaml.Node) -> tuple[types.Type, dict[str, Any]]:
    """Return the bare type and its annotations. Of a union, take the member with the node's
    shape."""
    notes: dict[str, Any] = {}
    while isinstance(kind, types.Metadata | types.UnionType):
        if isinstance(kind, types.Metadata):
            notes |= {**(kind.extra or {}), **(kind.extra_json_schema or {})}
            kind = kind.type
        else:
            members = [member for member in kind.types if not isinstance(member, types.NoneType)]
            fitting = (
                member for member in members if isinstance(node, _shape(_unwrap(member, node)[0]))
            )
            kind = next(fitting, members[0])
    return kind, notes


def _shape(kind: types.Type) -> type[yaml.Node]:
    if isinstance(kind, types.VarTupleType | types.ListType):
        return yaml.SequenceNode
    if isinstance(kind, types.StructType | types.DictType):
        return yaml.MappingNode
    return yaml.ScalarNode


def _field_name(key: str) -> str:
    return key.lower().replace("-", "_")


def _spelled(text: str, notes: dict[str, Any]) -> str:
    return text.strip().lower() if notes.get("any_case") else text


def _is_null(node: yaml.Node) -> bool:
    return node.tag == _NULL


def _is_text(kind: types.Type, node: yaml.Node) -> bool:
    return isinstance(_unwrap(kind, node)[0], types.StrType)


def _is_unset_text(node: yaml.Node) -> bool:
    return _is_null(node) and node.value in ("~", "null")


def _is_unset(node: yaml.Node, field: types.Field) -> bool:
    if not _is_null(node):
        return False
    kind, notes = _unwrap(field.type, node)
    if notes.get("verbatim"):
        return _is_unset_text(node)
    if isinstance(kind, types.StrType):
        if node.value in ("NULL", "Null") and not kind.pattern:
            return False  # free text, such as an anchor in C source
        return not field.required or bool(node.value)
    return not field.required or _shape(kind) is yaml.ScalarNode
