from typing import TYPE_CHECKING, Any

import click

from rocmbuild.catalog import load_catalog
from rocmbuild.cli._image import (
    EXIT_CODES,
    choose_image,
    device_request,
    emulate_options,
    gpu_option,
    timeout_option,
    worst_of,
)
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import note, print_json, print_table, say
from rocmbuild.cli._select import select_options

if TYPE_CHECKING:
    from rocmbuild.container import BenchResult, Measurement


@click.command("bench")
@click.argument("image", required=False)
@select_options
@gpu_option
@click.option("--all-gpus", is_flag=True, help="Measure each card that the image serves, in turn.")
@emulate_options
@timeout_option
@output_options
def command(image: str | None, as_json: bool, **options: Any) -> int:
    """Time matrix products and a small CNN, after checking their results."""
    if sum(bool(options[name]) for name in ("gpus", "all_gpus", "emulate")) > 1:
        raise click.UsageError("Give only one of --gpu, --all-gpus and --emulate.")
    results = _measure(image, options)
    status = worst_of(results).status
    if as_json:
        print_json({"schema": 1, "status": status, "results": results})
    else:
        for result in results:
            _print_result(result)
    return EXIT_CODES[status]


def _measure(image: str | None, options: dict[str, Any]) -> list["BenchResult"]:
    from rocmbuild.container import SmokeOptions, bench, compatible_gpus, no_gpu_bench, no_gpu_error

    catalog = load_catalog(options["recipes"])
    if not options["emulate"] and not compatible_gpus(()):
        return [no_gpu_bench(no_gpu_error(()), catalog)]
    choice = choose_image(image, options)
    choice.inspect()
    settings = SmokeOptions(timeout=options["timeout"], progress=note)
    return bench(choice.name, device_request(options, bool(image)), settings, catalog)


def _row(one: "Measurement") -> tuple[str, ...]:
    share = f"{one.value / one.peak:.0%} of {one.peak:,.0f}" if one.peak else "-"
    return one.name, f"{one.value:,.1f} {one.unit}", share


def _print_result(result: "BenchResult") -> None:
    card = result.card
    place = f"{card.name}, at {card.pci_address}" if card else f"the software {result.emulated_gfx}"
    if card or result.emulated_gfx:
        say(f"{result.framework or 'The image'} on {place}")
    if result.measurements:
        print_table(("WORK", "SPEED", "OF THE PEAK"), list(map(_row, result.measurements)))
    if result.emulated_gfx:
        say("These figures are meaningless for speed: the CPU computed them, not a card.")
    for check in result.checks:
        if not check.ok:
            say(f"wrong: {check.name}: {check.detail}")
    say(f"{result.status}: {result.message}\n{result.remedy}".rstrip() + "\n")
