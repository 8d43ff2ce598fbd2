import click

from rocmbuild.audit import audit
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._audit_text import print_report, print_warnings
from rocmbuild.cli._options import output_options, setting
from rocmbuild.cli._output import print_json


@click.command("audit")
@click.argument("subject", metavar="PATH|IMAGE")
@click.option(
    "--gfx", multiple=True, metavar="T", help="A target or card that must be served; repeatable."
)
@click.option("--rocm", metavar="V", help="The ROCm release that the binaries will run on.")
@click.option("--strict", is_flag=True, help="Exit 1 on the verdict 'unknown' too.")
@setting("--recipes", multiple=True, metavar="DIR", help="Add cards and ROCm releases.")
@output_options
def command(
    subject: str,
    gfx: tuple[str, ...],
    rocm: str | None,
    strict: bool,
    recipes: tuple[str, ...],
    as_json: bool,
) -> int:
    """Tell which GPUs a wheel, package, library, folder or image will load on.

    Without --gfx it prints the targets of each file. With it, it gives a verdict: ok (exit 0),
    fail (exit 1) or unknown (exit 0, with a warning). Nothing that is read is run or unpacked.
    """
    report = audit(subject, gfx, rocm, catalog=load_catalog(recipes))
    if as_json:
        print_json(report)
    else:
        print_report(report)
    print_warnings(report, strict)
    return int(report.verdict == "fail" or (strict and report.verdict == "unknown"))
