"""The host's settings as a build's steps get them: as secrets, which stay in no layer."""

import re
import shlex
import subprocess
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from rocmbuild import _engine, _network
from rocmbuild._network import Mirrors
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.build import _failure
from rocmbuild.build._transcript import Transcript
from rocmbuild.errors import DockerError, MachineError, RocmbuildError

# Unlike a compile, these steps say little enough to print it all.
_ONLY_TITLES = """printf '::step - %s\\n' "$title"\n"""
_STEP_OUTPUT = re.compile(r"#\d+ \d+\.\d+ (?!::step)")


def write_settings(scratch: Path, mirrors: Mirrors, others: Mapping[str, str]) -> None:
    settings = {"ROCMBUILD_MIRRORS": "\n".join(map(" ".join, mirrors.pairs.items())), **others}
    lines = (f"{name}={shlex.quote(value)}\n" for name, value in settings.items())
    (scratch / "settings").write_text("".join(lines))


def _removed_at_exit(path: Path) -> subprocess.Popen[bytes]:
    """Start a process that removes the file when its input ends, as it does after a kill."""
    command = ["sh", "-c", 'read -r _; rm -f "$0"', str(path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


def run_steps(
    build: _engine.Build,
    mirrors: Mirrors,
    settings: Mapping[str, str],
    secrets: Secrets,
    reporter: Reporter,
    explain: Callable[[str, str], RocmbuildError | None],
) -> None:
    """Run a short build that has no plan. ``explain`` gets a failure's output and its excerpt."""
    (build.folder / "ca-bundle").write_bytes(_network.certificates())
    (build.folder / "progress").write_text(_ONLY_TITLES)
    arguments = {**build.arguments, **dict.fromkeys(_network.proxy_variables())}
    build = replace(build, arguments=arguments, secrets=("settings", "ca-bundle", "progress"))
    transcript, said = Transcript(reporter), []
    with (
        _removed_at_exit(build.folder / "settings"),
        suppress(DockerError),
        closing(_engine.run_build(build)) as output,
    ):
        write_settings(build.folder, mirrors, settings)
        for line in map(secrets.redact, output):
            transcript.read(line)
            if _STEP_OUTPUT.match(line):
                said.append(transcript.recent[-1])
        return
    excerpt = _failure.excerpt(said or transcript.recent)
    error = _failure.explain(transcript.running_title, excerpt)
    if isinstance(error, MachineError):
        raise error
    raise explain("\n".join(said), excerpt.shown) or error
