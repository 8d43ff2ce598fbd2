"""The commands and notes that users copy. Every word is quoted for a shell."""

import shlex
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

from rocmbuild._text import printable, printable_line
from rocmbuild.catalog import OVERRIDE
from rocmbuild.plan import IN_WORDS, PROGRAMS, Request
from rocmbuild.publish._release import Release, emulation_in_words
from rocmbuild.records import Record

NOTE_FILE = "INSTALL.txt"
_LAST_LINE = "rocmbuild smoke --local"
_UNPACK = ("sudo", "tar", "--keep-directory-symlink", "--no-overwrite-dir", "-C", "/", "-xf")
_LIBRARIES = (
    "These ROCm libraries were rebuilt for the card, and the release's own copies will not do. "
    "Move those copies away (`tar -tf FILE` shows the names), since the loader may prefer them, "
    "and unpack:"
)


def command_line(command: str, request: Request, more: Iterable[str] = ()) -> str:
    words = ["rocmbuild", command]
    for flag in ("rocm", "gfx", "framework", "python", "library", "ref", "cpu_level"):
        if value := getattr(request, flag):
            words += [f"--{flag.replace('_', '-')}", value]
    for flag, values in (
        ("--rebuild", request.rebuild),
        ("--patch", request.patches),
        ("--source", request.sources),
        ("--wheel", request.wheels),
    ):
        words += [word for value in values for word in (flag, value)]
    switches = {
        "--native": request.native,
        "--no-slim": not request.slim,
        "--allow-unsupported": request.allow_unsupported,
    }
    words += [flag for flag, given in switches.items() if given]
    return shlex.join([*words, *more])


def pull_line(release: Release, registry: str, *, fixed: bool = False) -> str:
    tag = release.fixed_tag if fixed else release.tag
    return shlex.join(["rocmbuild", "pull", tag, "--registry", registry])


def docker_line(release: Release, registry: str, variables: Mapping[str, str]) -> str:
    """The image's user is root, who needs no group for the devices."""
    words = ["docker", "run", "--rm", "-it", "--device=/dev/kfd", "--device=/dev/dri"]
    words += ["--shm-size=16g", *(f"--env={name}={value}" for name, value in variables.items())]
    return shlex.join([*words, f"{registry.removeprefix('http://')}:{release.tag}"])


def install_note(record: Record, release: Release) -> str:
    """What the image would have taken care of."""
    plan = record.plan
    needs = [f"ROCm {plan.rocm}, installed on the host", f"a GPU that runs {', '.join(plan.gfx)}"]
    if plan.python:
        needs.append(f"Python {plan.python}")
    needs.append(f"a Linux no older than {record.lock.base_image}, which it was built on")
    if release.cpu_flags:
        needs.append(f"a CPU with {', '.join(release.cpu_flags)}")
    state = f"{IN_WORDS[record.evidence]}; {emulation_in_words(release)}"
    sections = [(f"{_title(record)}: {state}.", []), ("It needs:", needs)]
    if record.wheels:
        wheels = (f"./{wheel.name}" for wheel in record.wheels)
        line = shlex.join([f"python{plan.python}", "-m", "pip", "install", *wheels])
        sections.append(("In this folder, install the wheels into a virtual environment:", [line]))
    if release._programs:
        lines = [shlex.join([*_UNPACK, one.name]) for one in release._programs]
        lines.append(f'export PATH="{PROGRAMS}/bin:$PATH"')
        lines.append(
            f'export LD_LIBRARY_PATH="{PROGRAMS}/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"'
        )
        sections.append(("Unpack the programs:", lines))
    if libraries := [one for one in release.libraries if one not in release._programs]:
        lines = [shlex.join([*_UNPACK, one.name]) for one in libraries]
        sections.append((_LIBRARIES, [*lines, "sudo ldconfig"]))
    if plan.env:
        lines = [f"export {name}={shlex.quote(value)}" for name, value in plan.env.items()]
        sections.append(("Set these, as the image does; adapt paths to your ROCm:", lines))
    if plan.overrides and OVERRIDE not in plan.env:
        lines = [f"{card}: export {OVERRIDE}={value}" for card, value in plan.overrides.items()]
        sections.append(("With the other cards hidden by ROCR_VISIBLE_DEVICES, set:", lines))
    if plan.install_notes:
        sections.append(("Also:", list(plan.install_notes)))
    if plan.warnings:
        sections.append(("Warnings:", [" ".join(text.split()) for text in plan.warnings]))
    sections.append(("Then test it on the card:", [_LAST_LINE]))
    return "\n".join(
        printable(textwrap.fill(head, 100, break_long_words=False, break_on_hyphens=False))
        + "\n"
        + "".join(f"    {printable_line(line)}\n" for line in lines)
        for head, lines in sections
    )


def is_install_note(path: Path, record: Record) -> bool:
    """Whether the file begins and ends as the note of ``record`` does, in any version."""
    text = "".join(path.read_text(errors="replace").split()) if path.is_file() else ""
    start, end = ("".join(part.split()) for part in (_title(record), _LAST_LINE))
    return text.startswith(start) and text.endswith(end)


def _title(record: Record) -> str:
    return f"{record.plan.name}, of {record.created[:10]}"
