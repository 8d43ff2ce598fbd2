"""Describes the public interface of the rocmbuild that is imported, as plain JSON values."""

import ast
from collections import defaultdict
from pathlib import Path

import click

import rocmbuild
from rocmbuild import errors
from rocmbuild.cli._main import group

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


def source_trees():
    paths = (path for path in PACKAGE.rglob("*.py") if "payload" not in path.parts)
    return [ast.parse(path.read_bytes()) for path in paths]


def error_ids(trees):
    """The ids that the source gives to an error class, each with its exit codes."""
    found = defaultdict(set)
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            kind = getattr(errors, getattr(node.func, "id", ""), None)
            if hasattr(kind, "exit_code"):
                found[node.args[0].value].add(kind.exit_code)
    return {name: sorted(codes) for name, codes in sorted(found.items())}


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
