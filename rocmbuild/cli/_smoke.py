from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from rocmbuild import container
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._diagnose import in_words
from rocmbuild.cli._full_text import case_rows, coverage_rows
from rocmbuild.cli._image import (
    EXIT_CODES,
    choose_image,
    device_request,
    emulate_options,
    gpu_option,
    timeout_option,
    worst_of,
)
from rocmbuild.cli._options import from_options, output_options, typed
from rocmbuild.cli._output import note, print_json, say
from rocmbuild.cli._select import select_options
from rocmbuild.container import smoke_report
from rocmbuild.errors import InputError
from rocmbuild.plan import Request, read_selectors
from rocmbuild.records import SmokeResult, format_report


@click.command("smoke")
@click.argument("image", required=False)
@select_options
@gpu_option
@click.option("--all-gpus", is_flag=True, help="Test each card that the image serves, in turn.")
@emulate_options
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Train on the full MNIST set in DIR, to at least 97%.",
)
@click.option("--full", is_flag=True, help="Then compare the framework's operators with the CPU.")
@click.option(
    "--only",
    multiple=True,
    metavar="GLOB",
    help="With --full: run just the cases of such names. This is no full check.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="With --full: how many cases run at once. Default: by cores and memory.",
)
@click.option("--fresh", is_flag=True, help="With --full: do not go on with an interrupted run.")
@click.option("--online", is_flag=True, help="With --full: add the cases that download something.")
@click.option("--local", is_flag=True, help="Test the installed wheel; --python may be a path.")
@click.option("--cpu", is_flag=True, help="Try the test itself on the CPU. This is never a pass.")
@click.option("--profiler", is_flag=True, help="Also check that its profiler records GPU kernels.")
@click.option("--report", is_flag=True, help="Print the result as an issue, with nothing personal.")
@timeout_option
@output_options
def command(image: str | None, local: bool, as_json: bool, **options: Any) -> int:
    """Train MNIST on the GPU, and compare its arithmetic with the CPU's."""
    if sum(bool(options[name]) for name in ("cpu", "gpus", "all_gpus", "emulate")) > 1:
        raise click.UsageError("Give only one of --cpu, --gpu, --all-gpus and --emulate.")
    if local and (image or typed("rocm") or (typed("gfx") and not options["emulate"])):
        raise click.UsageError("--local tests what is installed: give no image, --rocm or --gfx.")
    if options["report"] and options["profiler"]:
        raise click.UsageError("A report is about arithmetic: give --report without --profiler.")
    if not options["full"] and any(options[name] for name in ("only", "jobs", "fresh", "online")):
        raise click.UsageError("--only, --jobs, --fresh and --online go with --full.")
    if options["full"] and (local or options["cpu"] or options["profiler"]):
        raise click.UsageError("--full cannot go with --local, --cpu or --profiler.")
    if options["only"] and (options["report"] or options["data"]):
        raise click.UsageError("--only leaves out the smoke test: give no --report or --data.")
    results = _test(image, local, options)
    worst = worst_of(results)
    if options["report"]:
        _print_report(results, image, as_json)
    elif as_json:
        print_json({"schema": 1, **msgspec.structs.asdict(worst), "results": results})
    else:
        say("\n\n".join(map(_format_result, results)))
    return EXIT_CODES[worst.status]


def _print_report(results: Sequence[SmokeResult], image: str | None, as_json: bool) -> None:
    report = smoke_report(results, image)
    note("\n\n".join(map(_format_result, results)) + "\n")
    if as_json:
        print_json(report)
    else:
        say(format_report(report))
        note('Paste the report into a new issue of the project, as a "Result from a card".')


def _test(image: str | None, local: bool, options: dict[str, Any]) -> Sequence[SmokeResult]:
    request = device_request(options, local or bool(image))
    settings = container.SmokeOptions(
        data=options["data"],
        profiler=options["profiler"],
        full=from_options(container.FullOptions, options) if options["full"] else None,
        timeout=options["timeout"] if typed("timeout") else None,
        progress=note,
    )
    if local:
        python = options["python"] if typed("python") else None
        return container.smoke_test_local(_backends(options), python, request, settings)
    # Without a card, sending the user off to build the image would waste hours.
    if not (image or request.cpu or request.emulate or container.compatible_gpus(())):
        if options["gfx"]:
            choose_image(image, options)
        return [container.unavailable_result(container.no_gpu_error(()), request)]
    choice = choose_image(image, options)
    choice.inspect()
    return container.smoke_test(choice.name, request, settings, load_catalog(options["recipes"]))


def _backends(options: dict[str, Any]) -> list[str]:
    catalog = load_catalog(options["recipes"])
    known = {name: recipe.smoke for name, recipe in catalog.frameworks.items() if recipe.smoke}
    if not typed("framework"):
        return sorted(set(known.values()))
    name = read_selectors(catalog, Request(framework=options["framework"])).framework
    if name not in known:
        raise InputError(
            "unknown-framework",
            f"There is no smoke test for {name!r}.",
            f"There is one for: {', '.join(sorted(known))}.",
        )
    return [known[name]]


def _format_result(result: SmokeResult) -> str:
    card, good = result.card, result.status in ("passed", "emulated", "self-test")
    # The software GPU's speed says nothing of the card's.
    speed = None if result.emulated_gfx else result.images_per_second
    rows = {
        "framework": result.framework,
        "card": f"{card.name}, at {card.pci_address}" if card else None,
        "target": card.gfx if card else result.emulated_gfx and f"{result.emulated_gfx}, emulated",
        "override": result.override,
        "kernel": None if result.emulated_gfx else result.kernel,
        "accuracy": None if result.accuracy is None else f"{result.accuracy:.2%}",
        "drift": None if result.drift is None else f"{result.drift:.1e}",
        "speed": speed and f"{speed:,.0f} images a second",
        "log": None if good and not result.full else result.log,
    }
    lines = [f"{name:<10} {value}" for name, value in rows.items() if value]
    lines += [
        f"{'wrong':<10} {item.library}: {item.detail}" for item in result.checks if not item.ok
    ]
    lines += [f"{'skipped':<10} {item.name}: {item.reason}" for item in result.skipped]
    more = [*case_rows(result.full)] if result.full else []
    more += coverage_rows(result.coverage) if result.coverage else ()
    lines += [f"{name:<10} {value}" for name, value in more]
    verdict = f"{result.status}: {result.message}\n{result.remedy}".rstrip()
    findings = in_words(result.findings, remedies=False)
    return "\n\n".join(filter(None, ("\n".join(lines), findings, verdict)))
