"""Make docs/recipe-reference.md from the recipe models. ci/schemas.py writes it."""

import json
from pathlib import Path

import msgspec
from msgspec import inspect as types

from ci.field_docs import field_docs, models_in
from ci.support_table import table
from rocmbuild.catalog import CheckFile, Fix, Framework, Library, Rocm

PAGE = Path(__file__).parent.parent / "docs" / "recipe-reference.md"
MODELS = models_in(Framework, Rocm, Library, Fix, CheckFile)
PLAIN = {
    types.StrType: "text",
    types.BoolType: "true or false",
    types.IntType: "number",
    types.FloatType: "number",
}


def format_type(kind):
    if isinstance(kind, types.Metadata):
        return format_type(kind.type)
    if isinstance(kind, types.UnionType):
        members = (member for member in kind.types if not isinstance(member, types.NoneType))
        return " or ".join(map(format_type, members))
    if isinstance(kind, types.VarTupleType):
        return f"list of {format_type(kind.item_type)}"
    if isinstance(kind, types.DictType):
        return f"mapping to {format_type(kind.value_type)}"
    if isinstance(kind, types.StructType):
        return f"[{kind.cls.__name__}](#{kind.cls.__name__.lower()})"
    if isinstance(kind, types.LiteralType):
        return " or ".join(map(str, kind.values))
    return PLAIN[type(kind)]


def format_default(field):
    if field.required:
        return "required"
    if field.default in (msgspec.NODEFAULT, None, "", ()) or isinstance(
        field.default, msgspec.Struct
    ):
        return ""
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default)}`"


def section(model):
    docs = field_docs(model)
    rows = [
        (f"`{field.name}`", format_type(field.type), format_default(field), docs[field.name])
        for field in types.type_info(model).fields
        if not docs[field.name].startswith("Ignored:")
    ]
    about = " ".join(model.__doc__.split())
    return f"## {model.__name__}\n\n{about}\n\n{table(('Key', 'Type', 'Default', 'Meaning'), rows)}"


def page():
    head = (
        "# Recipe reference\n\n"
        "Every key of recipes and fixes; [recipes.md](recipes.md) shows how they are used.\n"
        "`python ci/schemas.py` generates this page from `rocmbuild/catalog`."
    )
    return "\n\n".join([head, *map(section, MODELS)]) + "\n"
