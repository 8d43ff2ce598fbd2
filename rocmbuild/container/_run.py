"""Makes the container for a user's shell or command."""

import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path

from rocmbuild import _engine
from rocmbuild._paths import state_dir
from rocmbuild.container._options import base_container, real_user
from rocmbuild.container._ports import published_port
from rocmbuild.container._selection import GpuSelection
from rocmbuild.errors import InputError

_HOME = "/home/user"
_WORKSPACE = "/workspace"


def _home_of(image: str) -> Path:
    """Return the home folder of an image name, which keeps kernel caches and pip's packages."""
    readable = re.sub(r"[^\w.-]+", "-", image)[-100:]
    home = state_dir() / "homes" / f"{readable}-{hashlib.sha256(image.encode()).hexdigest()[:8]}"
    made = [home]
    if not home.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        made.append(home / ".bashrc")
        # The stock prompt would read "I have no name!".
        made[-1].write_text("PS1='$USER@rocmbuild:\\w\\$ '\n")
    if os.getuid() == 0:
        user = real_user()
        for path in made:
            os.chown(path, user.uid, user.gid, follow_symlinks=False)
    return home.absolute()


def _volume(typed: str) -> str:
    """Make the source absolute, as Docker 20.10 needs. It would create a missing one as root."""
    source, colon, rest = typed.partition(":")
    if not colon or not (source.startswith((".", "~")) or "/" in source):
        return typed
    path = os.path.abspath(os.path.expanduser(source))
    if not os.path.exists(path):
        raise InputError("bad-path", f"{path} does not exist.", "Create it, or correct --volume.")
    return f"{path}:{rest}"


def session_container(
    session: _engine.Container, selection: GpuSelection | None
) -> _engine.Container:
    """Complete the container that the user asked for. Without a ``selection`` it gets no GPU."""
    image = _engine.validate_reference(session.image)
    volumes = [_volume(volume) for volume in session.volumes]
    taken = {os.path.normpath(volume.split(":")[:2][-1]) for volume in volumes}
    mounts = [_engine.Mount(Path.cwd(), _WORKSPACE), _engine.Mount(_home_of(image), _HOME)]
    base = base_container(image, selection)
    return replace(
        base,
        command=session.command,
        interactive=True,
        terminal=session.terminal,
        mounts=[mount for mount in mounts if mount.target not in taken],
        workdir=_WORKSPACE,
        network=session.network or None,
        ports=[published_port(port, session.network) for port in session.ports],
        volumes=volumes,
        env=[*base.env, f"HOME={_HOME}", *session.env],
    )
