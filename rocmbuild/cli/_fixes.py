import shlex
from typing import Any

import click
import msgspec

from rocmbuild._text import spelling_hint
from rocmbuild.catalog import Change, Fix, load_catalog
from rocmbuild.cli._options import output_options, setting
from rocmbuild.cli._output import print_json, print_table, say, say_wrapped
from rocmbuild.errors import InputError


@click.command("fixes")
@click.argument("name", metavar="[ID]", required=False)
@setting("--recipes", multiple=True, metavar="DIR", help="Add or replace recipes and fixes.")
@output_options
def command(name: str | None, recipes: tuple[str, ...], as_json: bool) -> None:
    """List the known fixes, or show one in full."""
    fixes = load_catalog(recipes).fixes
    if name is not None:
        name = name.strip().lower()
        if name not in fixes:
            raise InputError(
                "unknown-fix",
                f"There is no fix {name!r}.{spelling_hint(name, fixes)}",
                "`rocmbuild fixes` lists them.",
            )
        fixes = {name: fixes[name]}
    if as_json:
        listed = [{"id": key, **msgspec.to_builtins(fix)} for key, fix in fixes.items()]
        print_json({"schema": 1, "fixes": listed})
    elif name is not None:
        _print_fix(name, fixes[name])
    else:
        rows = [(key, fix.component, fix.title) for key, fix in fixes.items()]
        print_table(("ID", "COMPONENT", "WHAT IT DOES"), rows)


def _print_fix(name: str, fix: Fix) -> None:
    say(f"{name}: {fix.title}\n")
    touches_files = any(change.touches_files for change in fix.changes)
    for label, text in (
        ("component", fix.component),
        ("scope", str(fix.when)),
        ("symptom", fix.symptom.strip()),
        *(("source", link) for link in fix.links),
        ("rebuilds", ", ".join(fix.rebuilds)),
        ("replaces", ", ".join(fix.replaces)),
        ("warning", fix.warning),
        ("doubt", fix.doubt),
        ("incomplete", fix.incomplete),
        ("still wrong", fix.wrong_result),
        ("tried on", fix.tried_on or ("no real file was to be had" if touches_files else "")),
    ):
        if text:
            say_wrapped(text, f"{label:<11} ")
    for change in fix.changes:
        say(f"\n{_describe(change)}")
    for check in fix.checks:
        say(f"\ncheck:{_format_fields(check)}")


def _describe(change: Change) -> str:
    if change.diff:
        return change.diff.rstrip()
    if change.edit:
        return f"edit:{_format_fields(change.edit)}"
    if change.delete:
        return f"delete {' '.join(change.delete)}"
    if change.args:
        return f"configure with {' '.join(change.args)}"
    for step, purpose in (
        (change.rocm_step, "change ROCm before any compile"),
        (change.runtime_step, "change the image's ROCm"),
        (change.check_step, "check the image"),
    ):
        if step:
            script = f"\n  with the script {step.file}" if step.file else ""
            return f"{step.name}; to {purpose}, run {shlex.join(step.run)}{script}"
    when = "while building" if change.build_env else "in the image"
    variables = change.build_env | change.run_env
    return "\n".join(f"set {key}={value} {when}" for key, value in variables.items())


def _format_fields(model: Any) -> str:
    return "".join(
        f"\n  {key}: {' '.join(value) if isinstance(value, tuple) else repr(value)}"
        for key, value in msgspec.to_builtins(model).items()
    )
