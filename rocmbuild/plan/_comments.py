"""Strip comments from scripts, so that editing one moves no digest and keeps Docker's layers.

Text is only ever cut out, never printed anew, so every host Python gives the same bytes.
"""

import ast
import io
import re
import shlex
import tokenize
from collections.abc import Iterator
from functools import cache

_HEREDOC = re.compile(r"(?<!<)<<(?!<)(-?)\s*['\"\\]?([\w.-]*)")
_ENCODING = re.compile(r"#.*coding[:=]")
_DOCSTRING_READERS = re.compile(r"""[."']__doc__|\b(?:getdoc|doctest|ply)\b""")


@cache
def strip_python(text: str) -> str:
    """Return the code without comments, docstrings and blank lines. Docstrings that it may read
    stay, and so does the whole of a text that cannot be parsed."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return text
    lines = dict(enumerate(text.split("\n"), 1))
    for token in _tokens_outside_strings(text):
        number = token.start[0]
        is_directive = number <= 2 and (token.string[:2] == "#!" or _ENCODING.match(token.string))
        if token.type == tokenize.COMMENT and not is_directive:
            lines[number] = lines[number].removesuffix(token.string).rstrip()
        elif token.type == tokenize.NL and not lines[number].strip():
            del lines[number]
    code = "\n".join(lines.values())
    if not _DOCSTRING_READERS.search(code):
        for node in ast.walk(tree):
            is_read = node is tree and "__doc__" in code
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and not is_read:
                _drop_docstrings(node, lines)
    return "\n".join(lines[number] for number in sorted(lines))


def _tokens_outside_strings(text: str) -> Iterator[tokenize.TokenInfo]:
    """Skip the inside of f-strings, which only Python 3.12 and later take apart."""
    depth = 0
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        depth += kind.endswith("STRING_START") - kind.endswith("STRING_END")
        if not depth:
            yield token


def _drop_docstrings(
    node: ast.Module | ast.ClassDef | ast.FunctionDef, lines: dict[int, str]
) -> None:
    """Remove the statements that are only a string and have their lines to themselves."""
    remaining = len(node.body)
    for statement in node.body:
        value = statement.value if isinstance(statement, ast.Expr) else None
        if not (isinstance(value, ast.Constant) and isinstance(value.value, str)):
            continue
        first, last = statement.lineno, statement.end_lineno or 0
        indent = lines[first].encode()[: statement.col_offset]
        if indent.strip() or lines[last].encode()[statement.end_col_offset :].strip():
            continue
        for number in range(first, last + 1):
            lines.pop(number, None)
        remaining -= 1
        if not remaining and not isinstance(node, ast.Module):
            lines[first] = indent.decode() + "pass"


@cache
def strip_shell(text: str) -> str:
    """Return the script without its blank lines and the comments that fill a line. From the first
    line on that may leave a quote open, all stays."""
    lines = iter(text.split("\n"))
    kept = [next(lines)] if text.startswith("#!") else []
    is_continued = False
    for line in lines:
        if not is_continued and line.lstrip(" \t")[:1] in ("", "#"):
            continue
        kept.append(line)
        is_continued = line.endswith("\\")
        heredocs = _HEREDOC.findall(line)
        if len(heredocs) > 1 or _may_open_quote(line.removesuffix("\\")):
            kept += lines
        for dash, end in heredocs:
            for inner in lines:
                kept.append(inner)
                if end and end == (inner.lstrip("\t") if dash else inner):
                    break
    return "\n".join(kept).removesuffix("\n") + "\n"


def _may_open_quote(line: str) -> bool:
    try:
        words = shlex.split(line)
    except ValueError:
        return True
    # Quotes start anew inside "$(...)" and "${...}", which shlex does not know.
    quoted = " ".join(words) if '"' in line else ""
    unclosed = quoted.count("$(") > quoted.count(")") or quoted.count("${") > quoted.count("}")
    return unclosed or line.count("`") % 2 == 1
