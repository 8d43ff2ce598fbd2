from tests.build.conftest import server, tiny_archive
from tests.publish.conftest import (
    _own_machine,
    address,
    built,
    command,
    keys,
    registry_folder,
    registry_host,
    repository,
)

__all__ = [
    "_own_machine",
    "address",
    "built",
    "command",
    "keys",
    "registry_folder",
    "registry_host",
    "repository",
    "server",
    "tiny_archive",
]
