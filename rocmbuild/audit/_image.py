"""Stream a local image from a container that is created but never started."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from rocmbuild import _engine
from rocmbuild.audit import _tar
from rocmbuild.audit._archive import read_layer
from rocmbuild.audit._limits import Budget
from rocmbuild.audit._stream import CHUNK, Cursor
from rocmbuild.audit._tree import Tree


class _EnoughError(Exception):
    """Leaves a stream without reading the rest of it."""


def read_image(name: str, image: _engine.Image) -> Tree:
    with _engine.stopped_container(image.id) as container, _engine.export(container) as stream:
        layer = read_layer(
            name, _cursor(stream), lambda member, _: partial(_copied, container, member), Budget()
        )
    return Tree("image", layer.merged_into({}), image.env)


def _cursor(stream: IO[bytes]) -> Cursor:
    return Cursor(iter(partial(stream.read, CHUNK), b""))


@contextmanager
def _copied(container: str, member: tarfile.TarInfo) -> Iterator[Cursor]:
    with suppress(_EnoughError), _engine.copy_from(container, f"/{member.name}") as stream:
        cursor = _cursor(stream)
        next(_tar.members(cursor, Budget()))
        yield Cursor(cursor.chunks(member.size))
        raise _EnoughError
