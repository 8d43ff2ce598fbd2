"""Writes INSTALL.txt, a commented shell script that installs the wheels without the image."""

import shlex
import textwrap
from collections.abc import Iterator
from pathlib import Path

from rocmbuild._outputs import folder_key, update_tracked
from rocmbuild._reporter import Reporter
from rocmbuild._text import printable_line
from rocmbuild.catalog import OVERRIDE
from rocmbuild.errors import InputError
from rocmbuild.payload.build.conda import INSTALLER as CONDA_INSTALLER
from rocmbuild.plan import EVIDENCE_LABELS, PROGRAMS, HostNeeds
from rocmbuild.records._record import Record
from rocmbuild.records._results import format_emulation
from rocmbuild.records._store import process_lock

INSTALL_FILE = "INSTALL.txt"
_LAST_LINE = "rocmbuild smoke --local"
# Root needs no sudo, and on a plain Debian has none.
_AS_ROOT = "$(command -v sudo)"
_UNPACK = f"{_AS_ROOT} tar --keep-directory-symlink --no-overwrite-dir -C / -xf"
_LIBRARIES = (
    "These ROCm libraries were rebuilt for the card, and the release's own copies will not do. "
    "Move those copies away (`tar -tf FILE` shows the names), since the loader may prefer them, "
    "and unpack:"
)
_CARRIED = (
    "The wheels carry the image's fixes to ROCm. Their import uses those in place of the host's "
    "copies, or fails with the reason. The host's ROCm stays as it is."
)
# Mirrors seldom serve the sharded index. The installer's threads can crash a normal exit.
_INSTALL_PYTHON = (
    "import asyncio, os, rattler as r; run = asyncio.new_event_loop().run_until_complete; "
    "index = r.Gateway(default_config=r.SourceConfig(sharded_enabled=False)); "
    'found = run(r.solve(["conda-forge"], ["python %s.* *_cp*"], gateway=index, '
    "virtual_packages=r.VirtualPackage.detect())); "
    'run(r.install(found, os.path.abspath("python"))); os._exit(0)'
)
_WRAPPER = textwrap.TextWrapper(98, break_long_words=False, break_on_hyphens=False)

# A heading, and the lines under it.
_Section = tuple[str, list[str]]


def write_install_note(record: Record, reporter: Reporter) -> None:
    """Write INSTALL.txt beside the results, unless a file of the user's has that name."""
    folder, files = Path(record.folder), {INSTALL_FILE: install_note(record).encode()}
    unlisted = [INSTALL_FILE] if is_install_note(folder / INSTALL_FILE, record) else []
    with process_lock(f"files-{folder_key(folder)}"):
        try:
            update_tracked(folder, files, {}, unlisted, reporter)
        except InputError:
            reporter.note(f"{folder / INSTALL_FILE} is not as rocmbuild wrote it, so it stays.")


def install_note(record: Record) -> str:
    """Return the steps that the image would have taken care of."""
    return "\n".join(
        "".join(f"# {printable_line(line)}\n" for line in _WRAPPER.wrap(head))
        + "".join(f"    {printable_line(line)}\n" for line in lines)
        for head, lines in _sections(record)
    )


def _comments(*texts: str) -> list[str]:
    return [f"# {text}" for text in texts]


def _sections(record: Record) -> Iterator[_Section]:
    plan, host = record.plan, record.plan.host
    carried = bool(host and host.fixes_in_wheels)
    emulation = format_emulation(record.emulated, record.emulation)
    yield f"{_title(record)}: {EVIDENCE_LABELS[record.evidence]}; {emulation}.", []
    yield "It needs:", _comments(*_needs(record))
    if plan.install_notes:
        yield "Before you start:", _comments(*plan.install_notes)
    if host and host.packages:
        yield _packages(host)
    if record.wheels and host and host.installer_python:
        yield _python(host, f"{plan.python}")
    if record.wheels:
        yield _wheels(record)
    if programs := [file for file in record.libraries if file.holds_programs]:
        lines = [f"{_UNPACK} {shlex.quote(file.name)}" for file in programs]
        lines.append(f'export PATH="{PROGRAMS}/bin:$PATH"')
        lines.append(
            f'export LD_LIBRARY_PATH="{PROGRAMS}/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"'
        )
        yield "Unpack the programs:", lines
    if carried:
        yield _CARRIED, []
    elif libraries := [file for file in record.libraries if file not in programs]:
        lines = [f"{_UNPACK} {shlex.quote(file.name)}" for file in libraries]
        yield _LIBRARIES, [*lines, f"{_AS_ROOT} ldconfig"]
    if plan.env:
        lines = [f"export {shlex.quote(key)}={shlex.quote(text)}" for key, text in plan.env.items()]
        yield "Set these in each new shell, as the image does:", lines
    if plan.overrides and OVERRIDE not in plan.env:
        lines = [f"{card}: export {OVERRIDE}={value}" for card, value in plan.overrides.items()]
        yield "With the other cards hidden by ROCR_VISIBLE_DEVICES, set:", _comments(*lines)
    if plan.warnings:
        yield "Warnings:", _comments(*(" ".join(text.split()) for text in plan.warnings))
    yield "Where rocmbuild is installed, this then tests it on the card:", _comments(_LAST_LINE)


def _needs(record: Record) -> Iterator[str]:
    plan = record.plan
    yield f"ROCm {plan.rocm}, installed on the host"
    yield f"a GPU that runs {', '.join(plan.gfx)}"
    if plan.python:
        yield f"Python {plan.python}"
    yield f"a Linux no older than {plan.host.system if plan.host else record.lock.base_image}"
    if record.cpu_flags:
        yield f"a CPU with {', '.join(record.cpu_flags)}"


def _packages(host: HostNeeds) -> _Section:
    added = f", with apt set up for {' and '.join(host.repositories)}" if host.repositories else ""
    install = shlex.join(["apt-get", "install", "-y", "--no-install-recommends", *host.packages])
    lines = [f"{_AS_ROOT} apt-get update", f"{_AS_ROOT} {install}"]
    return f"On {host.system}{added}, install the packages:", lines


def _python(host: HostNeeds, version: str) -> _Section:
    pip = "installer/bin/python -m pip install --quiet"
    return f"{host.system} has no Python {version}. Without one of your own, take conda-forge's:", [
        f"if ! command -v python{version}; then",
        f"    {host.installer_python} -m venv installer",
        f"    {pip} --upgrade pip",
        f"    {pip} {CONDA_INSTALLER}",
        f"    installer/bin/python -c {shlex.quote(_INSTALL_PYTHON % version)}",
        '    PATH="$PATH:$PWD/python/bin"',
        "fi",
    ]


def _wheels(record: Record) -> _Section:
    plan = record.plan
    wheels = [f"./{wheel.name}" for wheel in record.wheels]
    requirements = plan.host.requirements if plan.host else ()
    return "In this folder, install the wheels into a virtual environment:", [
        shlex.join([f"python{plan.python}", "-m", "venv", "venv"]),
        ". venv/bin/activate",
        shlex.join(["python", "-m", "pip", "install", *wheels, *requirements]),
    ]


def is_install_note(path: Path, record: Record) -> bool:
    """Tell whether the file begins and ends as the note of ``record`` does, in any version."""
    text = "".join(path.read_text(errors="replace").split()) if path.is_file() else ""
    start, end = ("".join(part.split()) for part in (_title(record), _LAST_LINE))
    return text.replace("#", "").startswith(start) and text.endswith(end)


def _title(record: Record) -> str:
    return f"{record.plan.name}, of {record.created[:10]}"
