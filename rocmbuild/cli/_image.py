"""Parses how `run`, `smoke` and `bench` name an image and its cards."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from rocmbuild import _engine
from rocmbuild._paths import user_path
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._options import combined, from_options, setting, typed
from rocmbuild.cli._output import note
from rocmbuild.cli._select import for_host, request_from
from rocmbuild.container import BenchResult, DeviceRequest, best_local_plan, require_image
from rocmbuild.plan import Request, resolve
from rocmbuild.records import SmokeResult

_SELECTORS = ("rocm", "gfx", "framework", "python", "native")
# By status, the worst first.
EXIT_CODES = {
    "failed": 1,
    "no-gpu": 3,
    "inconclusive": 3,
    "self-test": 0,
    "emulated": 0,
    "passed": 0,
}

Result = TypeVar("Result", SmokeResult, BenchResult)


@dataclass(frozen=True)
class Choice:
    """Holds an image's name and, if a plan gave it, its targets and its build command."""

    name: str
    targets: tuple[str, ...] = ()
    build_command: str | None = None
    rocm: str | None = None

    def inspect(self) -> _engine.Image:
        """Return the local image, or raise."""
        return require_image(self.name, self.build_command)


def choose_image(image: str | None, options: dict[str, Any]) -> Choice:
    """Return the image that was named, or the one that the selectors lead to."""
    if image is not None:
        # With --emulate, --gfx says which card the software GPU emulates.
        selectors = [name for name in _SELECTORS if name != "gfx" or not options.get("emulate")]
        if clash := next(filter(typed, selectors), None):
            raise click.UsageError(f"Name an image or select one with --{clash}, not both.")
        return Choice(_engine.validate_reference(image))
    catalog = load_catalog(options["recipes"])
    request = for_host(request_from(options), catalog)
    # With a registry, `run` has just fetched the default.
    plan = None if options.get("registry") else best_local_plan(request, catalog)
    if plan:
        note(f"Using {plan.image}")
    plan = plan or resolve(request, catalog).plan
    assert plan.image is not None
    assert plan.framework is not None
    stack = Request(
        rocm=plan.rocm,
        gfx=",".join(plan.gfx),
        framework=f"{plan.framework.name}=={plan.framework.version}",
        python=plan.python,
        native=options["native"],
    )
    recipes = [
        word for folder in options["recipes"] for word in ("--recipes", str(user_path(folder)))
    ]
    command = shlex.join(["rocmbuild", "build", *stack.arguments(), *recipes])
    return Choice(plan.image, plan.gfx, command, plan.rocm)


def requested_targets(options: dict[str, Any]) -> list[str]:
    """Return the targets that a typed --gfx names, for a command whose code is already chosen."""
    if not typed("gfx"):
        return []
    return list(map(str, load_catalog(options["recipes"]).gpus.parse(",".join(options["gfx"]))))


def device_request(options: dict[str, Any], code_is_named: bool) -> DeviceRequest:
    """Return the devices that the flags ask for. --gfx is among them unless it selects the code."""
    targets = requested_targets(options) if code_is_named and options["emulate"] else ()
    return from_options(DeviceRequest, options | {"targets": targets})


def worst_of(results: Sequence[Result]) -> Result:
    return min(results, key=lambda result: list(EXIT_CODES).index(result.status))


def _parse_numbers(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> list[int]:
    words = [word.strip() for value in given for word in value.split(",")]
    if not all(re.fullmatch(r"[0-9]{1,4}", word) for word in words):
        raise click.BadParameter("write numbers from `rocmbuild doctor`, such as 0 or 0,2.")
    return list(map(int, words))


gpu_option = click.option(
    "--gpu",
    "gpus",
    multiple=True,
    callback=_parse_numbers,
    metavar="N[,N]",
    help="Use these cards alone, as `rocmbuild doctor` numbers them.",
)
emulate_options = combined(
    click.option(
        "--emulate",
        is_flag=True,
        help="Use the software GPU in place of a card. With an IMAGE, --gfx picks its target.",
    ),
    setting(
        "--mirror",
        "mirrors",
        multiple=True,
        metavar="FROM=TO",
        help="As for build. The first --emulate downloads a compiler from conda-forge.",
    ),
)
timeout_option = click.option(
    "--timeout",
    type=click.IntRange(1, 86400),
    default=600,
    show_default=True,
    metavar="SECONDS",
    help="Call it a hang when one step takes this long.",
)
