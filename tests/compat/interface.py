"""Describes the public interface of the rocmbuild that is imported, as plain JSON values."""

import ast
from collections import defaultdict
from pathlib import Path

import click

import rocmbuild
from rocmbuild import errors
from rocmbuild.cli._main import group
from rocmbuild.diagnose._build_errors import _CLASSES
from rocmbuild.diagnose._rules import shipped_rules

PACKAGE = Path(rocmbuild.__file__).parent
# The keys of these objects are data.
MAPS = {
    "env",
    "run_env",
    "overrides",
    "commits",
    "mirrors",
    "sources",
    "packages",
    "seconds",
    "jobs",
    "images",
}


def commands(command=group, name="rocmbuild"):
    """For each command, its flags by every spelling, and its arguments by position."""
    context = click.Context(command)
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    options = [one for one in command.params if isinstance(one, click.Option)]
    found = {
        name: {
            **{
                f"argument {at}": {"required": one.required, "many": one.nargs == -1}
                for at, one in enumerate(arguments, 1)
            },
            **{
                flag: {
                    "required": one.required,
                    "many": one.multiple,
                    "takes_value": not one.is_flag,
                    "variable": one.envvar,
                }
                for one in options
                for flag in (*one.opts, *one.secondary_opts)
            },
        }
    }
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= commands(command.get_command(context, child), f"{name} {child}")
    return found


def error_ids():
    """Return the ids of errors with their exit codes, and those of diagnoses with none.

    An id counts only where the source gives it to an error class, or where a rule has it.
    """
    rules = shipped_rules()
    found = defaultdict(set, {name: set() for name in rules.causes})
    for name, rule in rules.build_errors.items():
        found[name].add(_CLASSES[rule.blame].exit_code)
    paths = [path for path in PACKAGE.rglob("*.py") if "payload" not in path.parts]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    codes = {name: kind.exit_code for name, kind in vars(errors).items() if name.endswith("Error")}
    for node in nodes:
        if isinstance(node, ast.ClassDef) and node.bases and node.name not in codes:
            base = ast.unparse(node.bases[0])
            codes |= {node.name: codes[base]} if base in codes else {}
    for node in nodes:
        if isinstance(node, ast.Call) and node.args and getattr(node.func, "id", "") in codes:
            for name in _possible_values(node.args[0]):
                found[name].add(codes[node.func.id])
    return {name: sorted(found[name]) for name in sorted(found)}


def _possible_values(node):
    if isinstance(node, ast.IfExp):
        return [*_possible_values(node.body), *_possible_values(node.orelse)]
    return [node.value] if isinstance(node, ast.Constant) else []


def shape(value, path="", found=None):
    """The JSON types at each path, such as ``.wheels[].path``."""
    found = {} if found is None else found
    kind = "number" if type(value) in (int, float) else type(value).__name__
    found[path] = sorted({*found.get(path, ()), kind})
    if isinstance(value, list):
        for item in value:
            shape(item, f"{path}[]", found)
    elif isinstance(value, dict) and path.rpartition(".")[2] not in MAPS:
        for key, item in value.items():
            shape(item, f"{path}.{key}", found)
    return found
