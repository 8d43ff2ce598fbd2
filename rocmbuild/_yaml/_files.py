"""Read a user's file, with a bound on its size and errors that name the line."""

from pathlib import Path

from rocmbuild._text import decode
from rocmbuild.errors import InputError

MAX_BYTES = 1 << 20


def file_error(path: Path, line: int, message: str, remedy: str = "") -> InputError:
    return InputError("bad-file", f"{path}:{line}: {message}", remedy or "Correct that line.")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(
            "unreadable-file", f"{path}: {error.strerror}.", "Check the path."
        ) from error
    if len(content) > limit:
        raise file_error(path, 1, f"the file is over {limit >> 20} MiB.", "Check the path.")
    return content


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    content = read_bytes(path, limit)
    try:
        return decode(content)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise file_error(path, line, "this is not UTF-8 text.", "Save it as UTF-8.") from error
