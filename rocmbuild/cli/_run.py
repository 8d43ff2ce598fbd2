import shlex
import sys
from contextlib import suppress
from typing import Any

import click

from rocmbuild import _engine, _labels, emulator
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.cli._image import (
    Choice,
    choose_image,
    emulate_options,
    gpu_option,
    requested_targets,
)
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import note, print_json
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._registry import registry_option
from rocmbuild.cli._select import resolve_options, select_options
from rocmbuild.cli._takes_command import TakesCommand
from rocmbuild.container import (
    GpuSelection,
    image_results,
    image_targets,
    require_no_failure,
    run_in_foreground,
    select_gpus,
    session_container,
    targets_to_emulate,
    with_software_gpu,
)
from rocmbuild.errors import MachineError, NoEngineError
from rocmbuild.host import require_supported_kernel
from rocmbuild.records import unresolved_failures


@click.command("run", cls=TakesCommand)
@click.argument("image", required=False)
@select_options
@registry_option
@gpu_option
@click.option("--no-gpu", is_flag=True, help="Start the container without any card.")
@emulate_options
@click.option("--races", is_flag=True, help="With --emulate: stop at a race between waves.")
@click.option(
    "--bounds", is_flag=True, help="With --emulate: stop at an access just outside an array."
)
@click.option(
    "--allow-failed", is_flag=True, help="Start an image that is known to fail on the card."
)
@click.option(
    "-p",
    "--publish",
    multiple=True,
    metavar="[ADDRESS:]HOST:PORT",
    help="As in docker run, but the default address is 127.0.0.1.",
)
@click.option("-v", "--volume", multiple=True, metavar="PATH:PATH", help="As in docker run.")
@click.option("-e", "--env", multiple=True, metavar="NAME[=VALUE]", help="As in docker run.")
@click.option("--network", metavar="NAME", help="As in docker run.")
@click.option("--print", "only_print", is_flag=True, help="Show the docker command, and stop.")
@output_options
def command(
    image: str | None, gpus: list[int], no_gpu: bool, only_print: bool, **options: Any
) -> int:
    """Open a shell, or run a command, in an image with the GPU attached."""
    if sum(map(bool, (gpus, no_gpu, options["emulate"]))) > 1:
        raise click.UsageError("Give only one of --gpu, --no-gpu and --emulate.")
    if (options["races"] or options["bounds"]) and not options["emulate"]:
        raise click.UsageError("--races and --bounds need the software GPU: add --emulate.")
    if image is None and options["registry"] and not only_print:
        _fetch(options)
    choice = choose_image(image, options)
    if not only_print:
        choice.inspect()
    selection = None
    if not no_gpu and not options["emulate"]:
        catalog = load_catalog(options["recipes"])
        selection = _select_gpus(choice, gpus, only_print, catalog)
        if not options["allow_failed"]:
            _require_no_failure(choice, selection, catalog)
    session = _engine.Container(
        image=choice.name,
        command=options["words"],
        ports=options["publish"],
        volumes=options["volume"],
        env=options["env"],
        network=options["network"],
        terminal=sys.stdin.isatty() and sys.stdout.isatty(),
    )
    container = session_container(session, selection)
    if options["emulate"]:
        wanted = requested_targets(options) if image else []
        container = _with_emulator(container, choice, wanted, options)
    if not only_print:
        return run_in_foreground(container)
    line = _engine.command_line(container)
    if options["as_json"]:
        print_json({"schema": 1, "command": line})
    else:
        # Unescaped, because the line must run as it is printed.
        click.echo(shlex.join(line))
    return 0


def _select_gpus(
    choice: Choice, gpus: list[int], only_print: bool, catalog: Catalog
) -> GpuSelection:
    # A plan names its targets, so its command can be shown before the image is built.
    if only_print and choice.targets:
        targets, rocm = choice.targets, choice.rocm
    else:
        found = choice.inspect()
        targets, rocm = image_targets(found), found.labels.get(_labels.ROCM)
    try:
        selection = select_gpus(targets, gpus, rocm, catalog)
    except MachineError as error:
        if gpus or not only_print:
            hint = "--emulate uses the software GPU, and --no-gpu starts without a card."
            raise MachineError(error.id, error.message, f"{error.remedy} {hint}") from error
        note(f"{error.message} This line is for a machine that has the card.")
        return GpuSelection(())
    note(f"Using {', '.join(map(str, selection.gpus))}.")
    return selection


def _require_no_failure(choice: Choice, selection: GpuSelection, catalog: Catalog) -> None:
    # --print needs neither the image nor an engine.
    with suppress(NoEngineError):
        if found := _engine.inspect_image(choice.name):
            if selection.gpus:
                require_supported_kernel(choice.name, found.labels, catalog)
            require_no_failure(choice.name, found, selection)


def _with_emulator(
    base: _engine.Container, choice: Choice, wanted: list[str], options: dict[str, Any]
) -> _engine.Container:
    if len(wanted) > 1:
        raise click.UsageError("The software GPU emulates one card at a time: give --gfx one.")
    found = choice.inspect()
    target = targets_to_emulate(image_targets(found), wanted)[0]
    library = emulator.library(options["mirrors"], note)
    note(f"Using the software GPU, as {target}.")
    for failure in unresolved_failures(image_results(found)):
        if failure.emulated_gfx == target:
            note(f"warning: this image failed its smoke test there: {failure.message}")
    emulated = with_software_gpu(base, found, target, library, options["races"])
    return emulator.checking_bounds(emulated) if options["bounds"] else emulated


def _fetch(options: dict[str, Any]) -> None:
    from rocmbuild.build import fetch_image

    resolution = resolve_options(options)
    options["gfx"] = resolution.plan.gfx
    with Progress() as progress:
        fetch_image(resolution, options["registry"], progress)
