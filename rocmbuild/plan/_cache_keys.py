"""Names for a changed compiler. Caches know a compiler by its program's file or its version, and a
fix to its library changes neither."""

import hashlib

import msgspec

from rocmbuild.plan._spec import Spec, Stage


def compiler_id(spec: Spec) -> str:
    """Return ccache's namespace, which is empty for the stock compiler."""
    # Plain values, so that a new field of a model does not empty every cache.
    inputs: list[object] = []
    for compiler in spec.compilers:
        for source in compiler.sources:
            inputs.append(source.local or (source.origin and source.origin.sha256) or source.origin)
            inputs += (change.diff or change for fix in source.fixes for change in fix.changes)
        inputs += [compiler.stage.env, *_commands(compiler.stage)]
    return _hash(inputs)


def fixes_id(spec: Spec) -> str:
    """Return the key for kernels that are compiled at run time, which also depend on ROCm's and
    the framework's headers. It is empty where nothing is fixed."""
    steps = _commands(spec.sdk_fix_steps)
    steps += _commands(spec.image.runtime_fixes) if spec.image else []
    steps += _commands(spec.sdk_fix_steps)
    own = [fix for one in spec.components for source in one.sources for fix in source.fixes]
    return _hash([*filter(None, [compiler_id(spec)]), *spec.sdk_fixes, *steps, *own])


def _commands(stage: Stage) -> list[object]:
    return [(step.run, step.file) for step in stage.steps]


def _hash(parts: list[object]) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16] if parts else ""
