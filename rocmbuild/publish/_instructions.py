"""The commands and notes that users copy. Every word is quoted for a shell."""

import shlex
import textwrap
from collections.abc import Iterable

from rocmbuild.plan import Request
from rocmbuild.plan._evidence import IN_WORDS
from rocmbuild.plan._targets import OVERRIDE
from rocmbuild.publish._release import Release
from rocmbuild.records import Record

NOTE_FILE = "INSTALL.txt"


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
    words += ["--native"] * request.native + ["--no-slim"] * (not request.slim)
    words += ["--allow-unsupported"] * request.allow_unsupported
    return shlex.join([*words, *more])


def pull_line(release: Release, registry: str, *, fixed: bool = False) -> str:
    tag = release.fixed_tag if fixed else release.tag
    return shlex.join(["rocmbuild", "pull", tag, "--registry", registry])


def install_note(record: Record, release: Release) -> str:
    """What the image would have taken care of."""
    plan = record.plan
    needs = [f"ROCm {plan.rocm}, installed on the host", f"a GPU that runs {', '.join(plan.gfx)}"]
    needs += [f"Python {plan.python}"] * bool(plan.python)
    needs += [f"a Linux no older than {record.lock.base_image}, which it was built on"]
    needs += [f"a CPU with {', '.join(release.cpu_flags)}"] * bool(release.cpu_flags)
    sections = [
        (f"{plan.name}, of {record.created[:10]}: {IN_WORDS[record.evidence]}.", []),
        ("It needs:", needs),
    ]
    if record.wheels:
        wheels = (f"./{wheel.name}" for wheel in record.wheels)
        line = shlex.join([f"python{plan.python}", "-m", "pip", "install", *wheels])
        sections.append(("In this folder, install the wheels:", [line]))
    if record.libraries:
        lines = [shlex.join(["sudo", *_UNPACK, one.name]) for one in record.libraries]
        sections.append((_LIBRARIES, [*lines, "sudo ldconfig"]))
    if plan.env:
        lines = [f"export {name}={shlex.quote(value)}" for name, value in plan.env.items()]
        sections.append(("Set these, as the image does; adapt paths to your ROCm:", lines))
    if plan.overrides and OVERRIDE not in plan.env:
        lines = [f"{card}: export {OVERRIDE}={value}" for card, value in plan.overrides.items()]
        sections.append(("With the other cards hidden by ROCR_VISIBLE_DEVICES, set:", lines))
    if plan.warnings:
        sections.append(("Warnings:", [" ".join(text.split()) for text in plan.warnings]))
    sections.append(("Then test it on the card:", ["rocmbuild smoke --local"]))
    return "\n".join(
        textwrap.fill(head, 100) + "\n" + "".join(f"    {line}\n" for line in lines)
        for head, lines in sections
    )


_UNPACK = ("tar", "--keep-directory-symlink", "--no-overwrite-dir", "-C", "/", "-xf")
_LIBRARIES = (
    "These ROCm libraries were rebuilt for the card, and the release's own copies will not do. "
    "Move those copies away (`tar -tf FILE` shows the names), since the loader may prefer them, "
    "and unpack:"
)
