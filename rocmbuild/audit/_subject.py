"""Find out what the subject is, by its content, and read it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rocmbuild.audit import _tar, _zip
from rocmbuild.audit._archive import read_archive, rereading
from rocmbuild.audit._compression import unwrapped
from rocmbuild.audit._content import Binary
from rocmbuild.audit._folder import opened, read_file, read_folder
from rocmbuild.audit._limits import Budget, DamageError, naming
from rocmbuild.audit._stream import Cursor
from rocmbuild.audit._tree import Tree, rooted
from rocmbuild.errors import InputError, MachineError

ARCHIVE_NAME = re.compile(r"\.(whl|zip|deb|tgz|tar(\.(gz|xz|zst|bz2))?)$")


def read_subject(subject: str | Path) -> Tree:
    path = Path(subject)
    with naming(str(subject)):
        if subject == "" or not os.path.lexists(path):
            return _read_image(subject)
        try:
            if path.is_dir():
                return read_folder(path)
            if path.is_file():
                return _read_single(path)
        except OSError as error:
            message = f"{error.filename or path}: {error.strerror}."
            raise InputError("unreadable-file", message, "Check the path.") from error
    raise InputError(
        "unreadable-file", f"{path} is neither a regular file nor a folder.", "Check the path."
    )


def _read_image(subject: str | Path) -> Tree:
    from rocmbuild import _engine
    from rocmbuild.audit._image import read_image

    name = str(subject)
    is_file_name = ":" not in name and re.search(r"\.(so[.\d]*|hsaco|co)$", name)
    is_file_name = is_file_name or ARCHIVE_NAME.search(name)
    if isinstance(subject, Path) or is_file_name or not _engine.is_reference(name):
        raise InputError("no-such-subject", f"There is no file {name!r}.", "Check the path.")
    try:
        image = _engine.inspect_image(name)
    except MachineError as error:
        message = f"There is no file {name!r}, and no way to look for an image. {error.message}"
        raise MachineError(error.id, message, error.remedy) from error
    if image:
        return read_image(name, image)
    raise InputError(
        "no-such-subject",
        f"There is no file and no local image named {name!r}.",
        "Check the name; `docker images` lists the local images, and `docker pull` fetches one.",
    )


def _read_single(path: Path) -> Tree:
    size = path.stat().st_size
    if size == 0:
        raise DamageError("it is empty")
    Budget().admit(path.name, size)

    @contextmanager
    def plain() -> Iterator[Cursor]:
        with opened(path) as cursor:
            is_deb = cursor.peek(len(_tar.DEB_MAGIC)) == _tar.DEB_MAGIC
            yield unwrapped(_tar.deb_data(cursor) if is_deb else cursor)

    with opened(path) as cursor:
        if cursor.peek(4) in _zip.MAGICS:
            return _zip.read_zip(path)
    with plain() as cursor:
        if _tar.is_tar(cursor.peek(512)):
            budget = Budget(size)
            return read_archive(str(path), cursor, rereading(plain, budget), budget)
    if ARCHIVE_NAME.search(path.name):
        raise DamageError("it is not the archive that its name says")
    name = rooted(path.name)
    content = read_file(path, name)
    if not isinstance(content, Binary):
        content = Binary("opaque", unread="it is in no format that the audit reads")
    return Tree("file", {name: content})
