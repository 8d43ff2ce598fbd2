"""Read the descriptions of a model's fields: the texts that stand under them in its source."""

import ast
import inspect
from itertools import pairwise
from typing import get_args

import msgspec


def field_docs(model):
    """Return each field's description, inherited fields included."""
    docs = {}
    for owner in reversed(model.__mro__):
        if not owner.__module__.startswith("rocmbuild."):
            continue
        body = ast.parse(inspect.getsource(owner)).body[0].body
        for field, after in pairwise(body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                docs[field.target.id] = " ".join(after.value.value.split())
    return docs


def models_in(*roots):
    """Return the roots, and every model that one of them can hold."""
    models = list(roots)
    for model in models:
        hints = [field.type for field in msgspec.structs.fields(model)]
        for hint in hints:
            hints += get_args(hint)
            if isinstance(hint, type(msgspec.Struct)) and hint not in models:
                models.append(hint)
    return models
