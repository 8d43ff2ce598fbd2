"""A local image, streamed from a container that is created but never started."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from rocmbuild import _engine
from rocmbuild.audit import _tar
from rocmbuild.audit._archive import read_layer
from rocmbuild.audit._limits import Budget
from rocmbuild.audit._stream import CHUNK, Cursor
from rocmbuild.audit._tree import Tree


class _EnoughError(Exception):
    """Leaves a stream without reading the rest of it."""


def read_image(name: str, image: _engine.Image) -> Tree:
    container = _engine.call(
        "create", "--network=none", "--entrypoint=/never-started", image.id
    ).strip()
    try:
        with _output("export", container) as cursor:
            layer = read_layer(
                name, cursor, lambda member, _: partial(_copied, container, member), Budget()
            )
    finally:
        _engine.attempt("rm", "--volumes", container)
    return Tree("image", layer.merged_into({}), image.env)


@contextmanager
def _output(*arguments: str) -> Iterator[Cursor]:
    with _engine.streaming(*arguments) as stream:
        yield Cursor(iter(partial(stream.read, CHUNK), b""))


@contextmanager
def _copied(container: str, member: tarfile.TarInfo) -> Iterator[Cursor]:
    with suppress(_EnoughError), _output("cp", f"{container}:/{member.name}", "-") as cursor:
        next(_tar.members(cursor, Budget()))
        yield Cursor(cursor.chunks(member.size))
        raise _EnoughError
