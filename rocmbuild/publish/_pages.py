"""Renders HTML pages. Values are escaped, and a page runs and loads nothing but its own parts."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from rocmbuild._paths import PACKAGE
from rocmbuild._text import format_duration, format_size, printable


def _policy_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _prose(text: str) -> Markup:
    """Turn the backticks of a message into code elements."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


@cache
def template_environment(*folders: Path) -> jinja2.Environment:
    """Load the templates of ``folders``, which can extend page.html."""
    loader = jinja2.FileSystemLoader([*folders, PACKAGE / "publish" / "templates"])
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "prose": _prose,
        "size": format_size,
        "time": format_duration,
        "policy_hash": _policy_hash,
        "source": lambda name: loader.get_source(environment, name)[0],
    }
    return environment
