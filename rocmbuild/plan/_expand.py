"""Add up a recipe's blocks, and fill in their placeholders."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import structs

from rocmbuild._yaml import read_text
from rocmbuild.catalog import PLACEHOLDER, Block, Framework, Library, Recipe, Release, Step
from rocmbuild.errors import InputError
from rocmbuild.plan._combination import Combination
from rocmbuild.plan._comments import strip_python, strip_shell
from rocmbuild.plan._spec import PROGRAMS, Stage

T = TypeVar("T")

# Known only inside the build. They stay out of the plan, and so out of digests and cache keys.
_LATE = {"jobs": "@JOBS@", "memory_mb": "@MEMORY_MB@", "lookup": "@LOOKUP@", "shard": "@SHARD@"}


def _is_args(word: str) -> bool:
    return word.replace(" ", "") == "{{args}}"


def _without_comments(script: str, command: Sequence[str]) -> str:
    """Strip only a file that the command runs. One that is copied or read may need all its text."""
    if [word.replace(" ", "") for word in command[1:2]] == ["{{file}}"]:
        program = Path(command[0]).name
        if re.fullmatch(r"python[\d.]*", program):
            return strip_python(script)
        if program in ("sh", "bash"):
            return strip_shell(script)
    return script


class Expander:
    """The placeholders of one framework or library. Steps' files are gathered in ``files``."""

    def __init__(
        self,
        combination: Combination,
        version: str,
        recipes: Sequence[Recipe | Release],
        cpu_flags: str,
        files: dict[str, str],
    ) -> None:
        rocm, targets = combination.rocm, combination.targets
        self.files = files
        # A compiler's script is part of ccache's namespace, which must outlive this stripping.
        self._strips_comments = not any(
            isinstance(recipe, Library) and recipe.compiler for recipe in recipes
        )
        self.unused_args: list[str] = []
        self.values = {
            **_LATE,
            "cpu_flags": cpu_flags,
            "gfx": ",".join(map(str, targets.compiled)),
            "gfx_semicolons": ";".join(map(str, targets.compiled)),
            "gfx_names": ",".join(targets.names),
            "gfx_quoted": ", ".join(f'"{name}"' for name in targets.names),
            "out": "/out",
            "python": combination.python,
            "rocm": rocm.version or "",
            "version": version,
        }
        if any(isinstance(recipe, Framework) and recipe.programs for recipe in recipes):
            self.values["programs"] = PROGRAMS
        self.values["prefix"] = self.text(rocm.prefix or "")
        for recipe in (rocm, *recipes):
            self.values |= {f"values.{key}": self.text(text) for key, text in recipe.values.items()}

    def text(self, text: str, more: Mapping[str, str] | None = None) -> str:
        def value(found: re.Match[str]) -> str:
            if more and found[1] in more:
                return more[found[1]]
            if found[1] not in self.values:
                raise InputError(
                    "bad-recipe",
                    f"{found[0]} has no value in {text!r}.",
                    "Define it under `values`, or see docs/recipes.md for where it may stand.",
                )
            return self.values[found[1]]

        return PLACEHOLDER.sub(value, text) if "{{" in text else text

    def all(self, value: T) -> T:
        """Return ``value`` with every text inside it expanded."""
        item: Any = value
        if isinstance(item, str):
            item = self.text(item)
        elif isinstance(item, tuple):
            item = tuple(map(self.all, item))
        elif isinstance(item, dict):
            item = {key: self.all(inner) for key, inner in item.items()}
        elif isinstance(item, msgspec.Struct):
            item = structs.replace(item, **self.all(structs.asdict(item)))
        result: T = item
        return result

    def stage(
        self,
        blocks: Sequence[Block],
        packages: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
    ) -> Stage:
        """Add up the blocks. ``packages`` are added to the blocks', and ``env`` overrules
        theirs."""
        args = [self.text(word) for block in blocks for word in block.args]
        if not any(
            map(_is_args, (word for block in blocks for step in block.steps for word in step.run))
        ):
            self.unused_args += args
        named = (*packages, *(name for block in blocks for name in block.packages))
        requirements = (line for block in blocks for line in block.requirements)
        settings = {name: text for block in blocks for name, text in block.env.items()}
        return Stage(
            packages=tuple(sorted(set(self.all(named)))),
            requirements=tuple(dict.fromkeys(map(self.text, requirements))),
            env=self.all(settings | dict(env or {})),
            steps=tuple(self.step(step, args) for block in blocks for step in block.steps),
            fetch_steps=tuple(
                self.step(step, args) for block in blocks for step in block.fetch_steps
            ),
            shard_steps=tuple(
                self.step(step, args) for block in blocks for step in block.shard_steps
            ),
            wheel_requirements=tuple(
                self.text(line) for block in blocks for line in block.wheel_requirements
            ),
        )

    def step(self, step: Step, args: Sequence[str] = (), folder: str = "/rocmbuild") -> Step:
        """Expand a step. ``folder`` is where its script will be."""
        key = None
        if step.file:
            content = read_text(Path(step.file))
            if self._strips_comments:
                content = _without_comments(content, step.run)
            name = re.sub(r"[^\w.-]", "_", Path(step.file).name, flags=re.ASCII)
            key = f"{hashlib.sha256(content.encode()).hexdigest()[:8]}-{name}"
            self.files[key] = content
        more = {"file": f"{folder}/{key}"} if key else {}
        words = [
            part
            for word in step.run
            for part in (args if _is_args(word) else [self.text(word, more)])
        ]
        return structs.replace(step, name=self.text(step.name), run=tuple(words), file=key)
