"""List the ``{{name}}`` words that recipes and fixes may use."""

import re

PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z_][\w.-]*) *\}\}")
NAMES = frozenset(
    {
        "args",
        "cpu_flags",
        "file",
        "gfx",
        "gfx_names",
        "gfx_quoted",
        "gfx_semicolons",
        "jobs",
        "lookup",
        "memory_mb",
        "out",
        "prefix",
        "programs",
        "python",
        "rocm",
        "shard",
        "version",
    }
)


def first_unknown(text: str) -> re.Match[str] | None:
    for found in PLACEHOLDER.finditer(text):
        if found[1] not in NAMES and not found[1].startswith("values."):
            return found
    return None
