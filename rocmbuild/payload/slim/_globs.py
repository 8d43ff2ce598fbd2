"""Match the patterns of ``--drop`` and ``--keep``."""

import fnmatch
import os
import re
from typing import Iterable, List, Sequence, Set


def matching(glob: str, paths: Iterable[str], roots: Sequence[str]) -> Set[str]:
    """Return the paths that the pattern names, with everything inside the folders that it names.

    A pattern that starts with a slash matches whole paths, under a root's given or real name. Any
    other matches the end of a path, below the root. ``*`` matches slashes too.
    """
    glob = glob.rstrip("/")
    forms = [glob] if glob.startswith("/") else ["/" + glob, "*/" + glob]
    pattern = re.compile("|".join(fnmatch.translate(f + end) for f in forms for end in ("", "/*")))
    found = set()
    for root in roots:
        real = os.path.realpath(root).rstrip("/")
        prefixes: List[str] = [real, os.path.abspath(root)] if glob.startswith("/") else [""]
        for path in paths:
            if path.startswith(real + "/") and any(
                pattern.match(prefix + path[len(real) :]) for prefix in prefixes
            ):
                found.add(path)
    return found
