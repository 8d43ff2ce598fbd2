"""The host's settings as a build's steps get them: as secrets, which stay in no layer."""

import shlex
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from rocmbuild import _engine, _network
from rocmbuild._network import Mirrors
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.build import _failure
from rocmbuild.build._transcript import Transcript
from rocmbuild.errors import DockerError

# Unlike a compile, these steps say little enough to print it all.
_ONLY_TITLES = """printf '::step - %s\\n' "$title"\n"""


def write_settings(scratch: Path, mirrors: Mirrors, others: Mapping[str, str]) -> None:
    settings = {"ROCMBUILD_MIRRORS": "\n".join(map(" ".join, mirrors.pairs.items())), **others}
    lines = (f"{name}={shlex.quote(value)}\n" for name, value in settings.items())
    (scratch / "settings").write_text("".join(lines))


def run_steps(build: _engine.Build, mirrors: Mirrors, secrets: Secrets, reporter: Reporter) -> None:
    """A short build that has no plan."""
    write_settings(build.folder, mirrors, {})
    (build.folder / "ca-bundle").write_bytes(_network.certificates())
    (build.folder / "progress").write_text(_ONLY_TITLES)
    arguments = {**build.arguments, **dict.fromkeys(_network.proxy_variables())}
    build = replace(build, arguments=arguments, secrets=("settings", "ca-bundle", "progress"))
    transcript, said = Transcript(reporter), []
    with suppress(DockerError), closing(_engine.run_build(build)) as output:
        for line in map(secrets.redact, output):
            transcript.read(line)
            if line.startswith("#") and " ERROR: " not in line[:12]:
                said.append(transcript.recent[-1])
        return
    raise _failure.explain(transcript.running_title, _failure.excerpt(said))
