"""Command lines whose exit codes and JSON are frozen. They run in a copy of the frozen files."""

import shlex
import shutil
from types import SimpleNamespace

from tests.host.machines import machine, rx580

SELECT = "--recipes recipes --framework kept --gfx gfx803"
NO_ENGINE = {"DOCKER_HOST": "tcp://127.0.0.1:1"}

CALLS = (
    f"list {SELECT}",
    f"plan {SELECT}",
    "plan --gfx 'RX 580' --framework cupy==13.6 --rocm 5.7-debian",
    "plan --gfx gfx1031,gfx803 --framework cupy",
    "plan --recipes recipes --library keptlib --rocm 5.7-kept --gfx gfx900",
    f"render {SELECT} --out context",
    "fixes --recipes recipes",
    "fixes kept-diff --recipes recipes",
    "audit dist/{name}/{wheel} --gfx gfx803",
    "audit dist/{name}/{wheel} --gfx gfx1030",
    "doctor --sysroot rx580",
    "diagnose failure.log",
    "diagnose config.yaml",
    "matrix list --file matrix.yaml --recipes recipes",
    "matrix report results --previous report/report.json",
    "list --registry {registry}",
    "push dist/{library} --registry {registry}",
    f"pull {SELECT} --wheels wheels --registry {{registry}}",
    "pull {library} --out pulled --registry {registry}",
    "index dist --out new-site",
    "index --registry {registry} --out site",
    "smoke",
    # Each of these is an error.
    "plan --no-such-flag",
    "plan --gfx no-such-card",
    "plan --gfx gfx803 --framework no-such-framework",
    "plan --gfx gfx803 --framework cupy --rocm 3.5",
    "plan --gfx gfx803 --recipes no-such-folder",
    "fixes no-such-fix",
    "audit ./no-such-file.whl",
    f"build {SELECT} --out elsewhere",
    "cache",
    "pull --gfx gfx803",
    "pull --gfx gfx803 --registry 127.0.0.1:1",
    "pull --gfx gfx1100 --registry {registry}",
    "push recipes --registry {registry}",
    "index recipes --out new-site",
    "matrix list --file config.yaml",
    "matrix report recipes",
)


def names(files):
    """Return the names of the built stack, its wheel and the library, which hold digests."""
    (wheel,) = files.glob("dist/kept-*/*.whl")
    (library,) = files.glob("dist/keptlib-*/")
    return SimpleNamespace(name=wheel.parent.name, wheel=wheel.name, library=library.name)


def words(call, registry, files):
    return [*shlex.split(call.format(registry=registry, **vars(names(files)))), "--json"]


def lay_out(frozen, folder):
    """Copies the frozen files, and returns the variables of a machine without a card or engine."""
    shutil.copytree(frozen, folder, dirs_exist_ok=True)
    machine(folder / "rx580", rx580())
    return NO_ENGINE | {
        "ROCMBUILD_SYSROOT": str(machine(folder / "no-cards")),
        "ROCMBUILD_STATE_DIR": str(folder / "state"),
    }
