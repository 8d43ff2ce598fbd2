from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from rocmbuild._text import spelling_hint
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._diagnose import in_words
from rocmbuild.cli._image import (
    EXIT_CODES,
    choose_image,
    emulate_options,
    gpu_option,
    requested_targets,
    timeout_option,
    typed,
    worst_of,
)
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import note, print_json, say
from rocmbuild.cli._select import select_options
from rocmbuild.errors import InputError

if TYPE_CHECKING:
    from rocmbuild.records import SmokeResult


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
@click.option("--local", is_flag=True, help="Test the installed wheel; --python may be a path.")
@click.option("--cpu", is_flag=True, help="Try the test itself on the CPU. This is never a pass.")
@click.option("--profiler", is_flag=True, help="Also check that its profiler records GPU kernels.")
@timeout_option
@output_options
def command(image: str | None, local: bool, as_json: bool, **options: Any) -> int:
    """Train MNIST on the GPU, and compare its arithmetic with the CPU's."""
    if sum(bool(options[name]) for name in ("cpu", "gpus", "all_gpus", "emulate")) > 1:
        raise click.UsageError("Give only one of --cpu, --gpu, --all-gpus and --emulate.")
    if local and (image or typed("rocm") or (typed("gfx") and not options["emulate"])):
        raise click.UsageError("--local tests what is installed: give no image, --rocm or --gfx.")
    if options["emulate"] and not typed("timeout"):
        from rocmbuild.container import EMULATED_TIMEOUT

        options["timeout"] = EMULATED_TIMEOUT
    if local:
        results = _test_local(options)
    elif options["emulate"]:
        results = _test_emulated(image, options)
    else:
        results = _test_image(image, options)
    worst = worst_of(results)
    if as_json:
        print_json({"schema": 1, **msgspec.structs.asdict(worst), "results": results})
    else:
        say("\n\n".join(map(result_in_words, results)))
    return EXIT_CODES[worst.status]


def _test_emulated(image: str | None, options: dict[str, Any]) -> Sequence["SmokeResult"]:
    from rocmbuild.container import emulated_smoke_test

    choice = choose_image(image, options)
    choice.inspect()
    return emulated_smoke_test(
        choice.name,
        targets=requested_targets(options) if image else (),
        data=options["data"],
        profiler=options["profiler"],
        timeout=options["timeout"],
        mirrors=options["mirrors"],
        progress=note,
    )


def _test_image(image: str | None, options: dict[str, Any]) -> Sequence["SmokeResult"]:
    from rocmbuild.container import compatible_gpus, no_gpu_error, no_gpu_result, smoke_test

    # Without a card, sending the user off to build the image would waste hours.
    if image is None and not options["cpu"] and not compatible_gpus(()):
        if options["gfx"]:
            choose_image(image, options)
        return [no_gpu_result(no_gpu_error(()))]
    choice = choose_image(image, options)
    choice.inspect()
    names = ("gpus", "all_gpus", "cpu", "data", "profiler", "timeout")
    given = {name: options[name] for name in names}
    return smoke_test(choice.name, progress=note, catalog=load_catalog(options["recipes"]), **given)


def _test_local(options: dict[str, Any]) -> Sequence["SmokeResult"]:
    from rocmbuild.container import SmokeOptions, emulated_smoke_test_local, smoke_test_local

    frameworks = load_catalog(options["recipes"]).frameworks
    known = {name: one.smoke for name, one in frameworks.items() if one.smoke}
    backends = sorted(set(known.values()))
    if typed("framework"):
        name = options["framework"].partition("==")[0].strip().lower()
        if name not in known:
            raise InputError(
                "unknown-framework",
                f"There is no smoke test for {name!r}.{spelling_hint(name, known)}",
                f"There is one for: {', '.join(sorted(known))}.",
            )
        backends = [known[name]]
    trial = SmokeOptions(
        **{name: options[name] for name in ("cpu", "data", "profiler", "timeout")}, progress=note
    )
    python = options["python"] if typed("python") else None
    if options["emulate"]:
        wanted = requested_targets(options)
        return emulated_smoke_test_local(backends, python, wanted, trial, options["mirrors"])
    return smoke_test_local(backends, python, options["gpus"], options["all_gpus"], trial)


def result_in_words(result: "SmokeResult") -> str:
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
        "log": None if good else result.log,
    }
    lines = [f"{name:<10} {value}" for name, value in rows.items() if value]
    lines += [f"{'wrong':<10} {one.library}: {one.detail}" for one in result.checks if not one.ok]
    lines += [f"{'skipped':<10} {one.name}: {one.reason}" for one in result.skipped]
    verdict = f"{result.status}: {result.message}\n{result.remedy}".rstrip()
    findings = in_words(result.findings, remedies=False)
    return "\n\n".join(filter(None, ("\n".join(lines), findings, verdict)))
