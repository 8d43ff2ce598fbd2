"""Read tar archives, Debian packages and saved images into a tree, in one pass."""

import re
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rocmbuild.audit import _tar
from rocmbuild.audit._compression import unwrapped
from rocmbuild.audit._content import read_content
from rocmbuild.audit._layers import Layer, SavedImage
from rocmbuild.audit._limits import TEXT_BYTES, Budget, naming
from rocmbuild.audit._stream import Cursor, Reopen
from rocmbuild.audit._tree import Link, Tree, escaped, rooted

IMAGE_PART = re.compile(
    r"/(blobs/\w+/[0-9a-f]+|[0-9a-f]{64}(/layer\.tar|\.json|\.tar)|manifest\.json|index\.json)"
)
# Going back in a tar stream means starting again, so more is held than for a wheel.
_HEAD_BYTES = 72 << 20

ReopenMember = Callable[[tarfile.TarInfo, int], Reopen]


def rereading(reopen: Reopen, budget: Budget) -> ReopenMember:
    """Return a function that reopens a member by reading its archive from the start."""

    @contextmanager
    def member_at(member: tarfile.TarInfo, offset: int) -> Iterator[Cursor]:
        budget.reread()
        with reopen() as cursor:
            cursor.skip_to(offset)
            yield _tar.data_of(member, cursor)

    return lambda member, offset: partial(member_at, member, offset)


def read_archive(name: str, cursor: Cursor, again: ReopenMember, budget: Budget) -> Tree:
    saved = SavedImage()
    files = read_layer(name, cursor, again, budget, saved)
    return saved.flattened(files) or Tree("package", files.merged_into({}))


def read_layer(
    name: str, cursor: Cursor, again: ReopenMember, budget: Budget, saved: SavedImage | None = None
) -> Layer:
    layer = Layer()
    for member in _tar.members(cursor, budget):
        path = rooted(member.name)
        if member.issym():
            layer.nodes[path] = Link(escaped(member.linkname))
        elif member.islnk():
            layer.add_hard_link(path, rooted(member.linkname))
        elif member.isdir():
            layer.folders.add(path)
        elif member.isreg():
            data, reopen = _tar.data_of(member, cursor), again(member, cursor.position)
            with naming(f"{path[1:]} in {name}"):
                if saved is not None and IMAGE_PART.fullmatch(path):
                    read_image_part(name, path, data, reopen, budget, saved)
                else:
                    layer.nodes[path] = read_content(path, member.size, data, reopen, _HEAD_BYTES)
        else:
            layer.nodes[path] = None
    return layer


def read_image_part(
    name: str, path: str, data: Cursor, reopen: Reopen, budget: Budget, saved: SavedImage
) -> None:
    """Read a layer or a JSON document, told apart by content: the manifest may come last."""

    @contextmanager
    def plain_again() -> Iterator[Cursor]:
        with reopen() as cursor:
            yield unwrapped(cursor)

    plain = unwrapped(data)
    head = plain.peek(512)
    if _tar.is_tar(head) or head == bytes(512):
        saved.layers[path] = read_layer(name, plain, rereading(plain_again, budget), budget)
    elif head.lstrip().startswith((b"{", b"[")):
        saved.add_document(path, plain.peek(TEXT_BYTES))
