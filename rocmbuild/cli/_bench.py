from typing import Any

import click

from rocmbuild import _engine
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._bench_text import print_result
from rocmbuild.cli._image import (
    EXIT_CODES,
    choose_image,
    device_request,
    emulate_options,
    gpu_option,
    timeout_option,
    worst_of,
)
from rocmbuild.cli._options import output_options, typed
from rocmbuild.cli._output import note, print_json
from rocmbuild.cli._select import select_options
from rocmbuild.cli._takes_command import TakesCommand
from rocmbuild.container import (
    BenchResult,
    SmokeOptions,
    bench,
    bench_program,
    compatible_gpus,
    no_gpu_bench,
    no_gpu_error,
    session_container,
)


@click.command("bench", cls=TakesCommand)
@click.argument("image", required=False)
@select_options
@gpu_option
@click.option("--all-gpus", is_flag=True, help="Measure each card that the image serves, in turn.")
@emulate_options
@click.option(
    "--sample",
    type=click.IntRange(1, 1 << 30),
    metavar="N",
    help="With a COMMAND: run only N work-groups of each launch. Its results are then wrong.",
)
@click.option("-v", "--volume", multiple=True, metavar="PATH:PATH", help="As in docker run.")
@click.option("-e", "--env", multiple=True, metavar="NAME[=VALUE]", help="As in docker run.")
@timeout_option
@output_options
def command(image: str | None, as_json: bool, **options: Any) -> int:
    """Time matrix products and a small CNN, after checking their results.

    With --emulate, work out bounds instead: the most that a card could do with that work, or with
    each kernel of a COMMAND.
    """
    if sum(bool(options[name]) for name in ("gpus", "all_gpus", "emulate")) > 1:
        raise click.UsageError("Give only one of --gpu, --all-gpus and --emulate.")
    if options["words"] and not options["emulate"]:
        raise click.UsageError("Only the software GPU can count a command's work: give --emulate.")
    if options["words"] and typed("timeout"):
        raise click.UsageError("--timeout is for the built-in work, not for a command.")
    if not options["words"] and (options["sample"] or options["volume"] or options["env"]):
        raise click.UsageError("--sample, --volume and --env need a command, after --.")
    results = _count_program(image, options) if options["words"] else _measure(image, options)
    status = worst_of(results).status
    if as_json:
        print_json({"schema": 1, "status": status, "results": results})
    else:
        for result in results:
            print_result(result)
    return EXIT_CODES[status]


def _count_program(image: str | None, options: dict[str, Any]) -> list[BenchResult]:
    choice = choose_image(image, options)
    found = choice.inspect()
    session = _engine.Container(
        image=choice.name, command=options["words"], volumes=options["volume"], env=options["env"]
    )
    container, request = session_container(session, None), device_request(options, bool(image))
    return bench_program(container, found, request, options["sample"] or 0, note)


def _measure(image: str | None, options: dict[str, Any]) -> list[BenchResult]:
    catalog = load_catalog(options["recipes"])
    if not options["emulate"] and not compatible_gpus(()):
        return [no_gpu_bench(no_gpu_error(()), catalog)]
    choice = choose_image(image, options)
    choice.inspect()
    settings = SmokeOptions(timeout=options["timeout"], progress=note)
    return bench(choice.name, device_request(options, bool(image)), settings, catalog)
