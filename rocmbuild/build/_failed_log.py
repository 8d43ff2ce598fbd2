"""Keep the log of a failed build beside the results, where users keep files too."""

import re
from contextlib import suppress
from functools import partial
from itertools import chain, count
from pathlib import Path

from rocmbuild._files import copy_atomic, sha256_of
from rocmbuild._outputs import Download, folder_key, remove_tracked, update_tracked
from rocmbuild._reporter import Reporter
from rocmbuild.errors import InputError
from rocmbuild.records import process_lock


def save_failed_log(log: Path, folder: Path, reporter: Reporter) -> Path:
    """Copy it to FOLDER.failed.log, or to FOLDER.1.failed.log if a user's file has that name."""
    file = Download(sha256_of(log), partial(copy_atomic, log))
    stems = chain([folder.name], (f"{folder.name}.{number}" for number in count(1)))
    while True:
        name = f"{next(stems)}.failed.log"
        with suppress(InputError), process_lock(f"files-{folder_key(folder.parent)}"):
            update_tracked(folder.parent, {name: file}, {}, (), reporter)
            return folder.with_name(name)


def remove_failed_logs(folder: Path, reporter: Reporter) -> None:
    remove_tracked(folder.parent, rf"{re.escape(folder.name)}(\.\d+)?\.failed\.log", reporter)
