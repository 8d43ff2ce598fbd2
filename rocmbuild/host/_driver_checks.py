"""Check that the driver has made its device files. Commands are only ever printed."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from rocmbuild.host._gpus import HostGpu, has_compute_driver
from rocmbuild.host._rules import Distribution, Problem, host_rules
from rocmbuild.host._system import read

_BLACKLISTED = r"^\s*blacklist\s+amdgpu\s*$"


def driver_problems(gpus: Sequence[HostGpu], sysroot: Path) -> Iterator[Problem]:
    if (sysroot / "dev/dxg").exists() and not gpus:
        yield Problem(
            "wsl",
            "fatal",
            "This is WSL, which hides the card and has no /dev/kfd.",
            "Builds work if you name the card with --gfx. `run` and `smoke` need Linux itself, "
            "and no rebuild is known to make a card older than gfx1030 work under WSL.",
        )
        return
    if not gpus:
        remedy = "You can still build for another machine's card: name it with --gfx."
        yield Problem("no-gpu", "fatal", "No AMD GPU was found in this machine.", remedy)
    # No driver helps a card that is too old.
    if (sysroot / "dev/kfd").exists() or (gpus and all(gpu.old_generation for gpu in gpus)):
        return
    if not gpus:
        remedy = "The amdgpu driver creates it once there is a card."
        yield Problem("kfd-missing", "fatal", "There is no /dev/kfd either.", remedy)
    elif has_compute_driver(sysroot):
        message = "There is no /dev/kfd, although the driver is loaded."
        remedy = "In a container, pass --device=/dev/kfd --device=/dev/dri."
        yield Problem("kfd-missing", "fatal", message, remedy)
    else:
        yield _unloaded_driver(gpus, sysroot)


def _unloaded_driver(gpus: Sequence[HostGpu], sysroot: Path) -> Problem:
    # AMD's installer writes a blacklist, and leaves it behind when its driver fails to compile.
    blacklists = [
        f"/{file.relative_to(sysroot)}"
        for file in sorted(sysroot.glob("etc/modprobe.d/*.conf"))
        if re.search(_BLACKLISTED, read(file), re.MULTILINE)
    ]
    nomodeset = "nomodeset" in read(sysroot / "proc/cmdline").split()
    message = "There is no /dev/kfd: the amdgpu driver is not loaded, or lacks its compute part."
    message += "".join(f" {file} blacklists it." for file in blacklists)
    if nomodeset:
        message += " This machine was booted with `nomodeset`, which disables it."
    remedy = (
        "Load it, and read its messages in `sudo dmesg`. It needs your distribution's firmware "
        "package, a kernel with CONFIG_HSA_AMD, and no `nomodeset` at boot."
    )
    command = None if nomodeset or any(gpu.driver for gpu in gpus) else "sudo modprobe amdgpu"
    # No package helps a card that is already bound to a driver.
    if all(gpu.driver for gpu in gpus) or not (distribution := _distribution(sysroot)):
        return Problem("kfd-missing", "fatal", message, remedy, command)
    commands = (
        *distribution.install_driver,
        *(f"sudo sed -Ei '/{_BLACKLISTED}/d' {shlex.quote(file)}" for file in blacklists),
        *(distribution.drop_nomodeset if nomodeset else ()),
        distribution.rebuild_initramfs,
        "sudo reboot",
    )
    remedy = f"{remedy} {distribution.note}".rstrip()
    return Problem("kfd-missing", "fatal", message, remedy, command, commands)


def _distribution(sysroot: Path) -> Distribution | None:
    """Return the distribution, or its nearest known parent."""
    release = dict(re.findall(r"^(\w+)=(.*)", read(sysroot / "etc/os-release"), re.MULTILINE))
    names = re.findall(r"[\w.-]+", f"{release.get('ID', '')} {release.get('ID_LIKE', '')}")
    known = host_rules().distributions
    return next((known[name] for name in names if name in known), None)
