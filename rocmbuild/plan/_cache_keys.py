"""Name a changed compiler. Caches know a compiler by its program's file or its version, and a fix
to its library changes neither."""

import hashlib
from collections.abc import Iterable

import msgspec

from rocmbuild.plan._spec import FixSpec, Spec, Stage


def compiler_id(spec: Spec) -> str:
    """Return ccache's namespace, which is empty for the stock compiler."""
    # Plain values, so that a new field of a model does not empty every cache.
    inputs: list[object] = []
    for compiler in spec.compilers:
        for source in compiler.sources:
            inputs.append(source.local or (source.origin and source.origin.sha256) or source.origin)
            inputs += _changes(source.fixes)
        inputs += [compiler.stage.env, *_commands(compiler.stage)]
    return _hash(inputs)


def fixes_id(spec: Spec) -> str:
    """Return the key for kernels that are compiled at run time, which also depend on ROCm's and
    the framework's headers. It is empty where nothing is fixed."""
    inputs: list[object] = [*filter(None, [compiler_id(spec)]), *_changes(spec.sdk_fixes)]
    inputs += _commands(spec.sdk_fix_steps)
    if spec.image:
        inputs += _commands(spec.image.runtime_fixes)
    for component in spec.components:
        for source in component.sources:
            inputs += _changes(source.fixes)
    return _hash(inputs)


def _changes(fixes: Iterable[FixSpec]) -> list[object]:
    return [
        change.diff.encode(errors="backslashreplace").decode() if change.diff else change
        for fix in fixes
        for change in fix.changes
    ]


def _commands(stage: Stage) -> list[object]:
    return [(step.run, step.file) for step in stage.steps]


def _hash(parts: list[object]) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16] if parts else ""
