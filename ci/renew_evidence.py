"""Builds, fully checks and records the nightly's cells that are no trials, where evidence/ is not
current, and rewrites docs/support.md. Run it again to go on: what has finished is not repeated."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from rocmbuild.catalog import load_catalog
from rocmbuild.container import cases_version, emulatable_targets, has_full_check
from rocmbuild.matrix import read_matrix
from rocmbuild.plan import Request, Summary, format_full_check, resolve

ROOT = Path(__file__).parent.parent
EVIDENCE = ROOT / "evidence"
NAME = re.compile(r"(.+?)-([\d.]+)-rocm(.+?)(?:-py([\d.]+))?-(gfx[0-9a-f]+)(-rehearsal)?")
# A rehearsal needs its stand-ins, which these tests set up. TensorFlow's earn no evidence, since
# their recipe pins a stand-in for Bazel.
REHEARSALS = {
    "pytorch-2.9.1-rocm7.2.4-py3.12-gfx900-rehearsal": "test_pytorch_with_rocblas_rebuilt"
}
# A check of older cases still holds for its image, so only --force repeats it.
FINISHED = ("current", "older cases")


def known_names():
    """The nightly's cells in its order, and then whatever else has a summary."""
    cells = read_matrix(ROOT / "ci/matrix.yaml").cells
    shipped = sorted(file.stem for file in EVIDENCE.glob("*.json") if NAME.fullmatch(file.stem))
    return list(dict.fromkeys([*(cell.plan.name for cell in cells if not cell.trial), *shipped]))


def selectors(name):
    """The flags of the stock build that has this name, without their dashes."""
    what, version, rocm, python, gfx, _ = NAME.fullmatch(name).groups()
    if python is None:
        return {"rocm": rocm, "gfx": gfx, "library": what}
    return {"rocm": rocm, "gfx": gfx, "framework": f"{what}=={version}", "python": python}


def summary_of(name):
    file = EVIDENCE / f"{name}.json"
    return msgspec.json.decode(file.read_bytes(), type=Summary) if file.is_file() else None


def state(name):
    if (summary := summary_of(name)) is None:
        return "new"
    plan = resolve(Request(**selectors(name), native=True)).plan
    if summary.digest != plan.digest:
        return "stale image" if summary.compile_digest == plan.compile_digest else "stale"
    if (version := todays_cases(name, plan)) is None:
        return "current"
    if not summary.full_checks:
        return "unchecked"
    (check,) = summary.full_checks
    if not check.ok:
        return "FAILED"
    return "current" if check.cases_version == version else "older cases"


def todays_cases(name, plan):
    """The version of the cases of its full check, or None if it can have no such check."""
    catalog = load_catalog()
    if name in REHEARSALS or not (has_full_check(plan, catalog) and emulatable_targets(plan.gfx)):
        return None
    return cases_version(catalog.frameworks[plan.framework.name])


def keep(summary, name):
    """A run on a card cannot be renewed without the card, so its summary stays, under its date."""
    file = EVIDENCE / f"{name}.json"
    earlier = json.loads(file.read_text()) if file.is_file() else {}
    if earlier.get("level") == "gpu-tested" != json.loads(summary.read_text())["level"]:
        file.rename(EVIDENCE / f"{name}.{earlier['date']}.json")
    shutil.copyfile(summary, file)


def rocmbuild(*words):
    """Returns the command's JSON, or None if it failed."""
    command = [sys.executable, "-m", "rocmbuild", words[0], "--json", *words[1:]]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    answer = json.loads(done.stdout or "{}")
    if done.returncode:
        said = answer.get("error", answer)
        print(said.get("message", ""), said.get("remedy", ""), sep="\n", file=sys.stderr)
    return None if done.returncode else answer


def rehearse(name):
    test = f"tests/rehearsal/test_rehearsals.py::{REHEARSALS[name]}"
    environment = os.environ | {"KEEP_EVIDENCE": str(EVIDENCE)}
    subprocess.run([sys.executable, "-m", "pytest", "-q", test], cwd=ROOT, env=environment)
    return state(name) == "current"


def renew(name, options, build_arguments):
    """Returns whether it worked. `build` reuses a finished image, with its results."""
    if name in REHEARSALS:
        return rehearse(name)
    flags = [f"--{key}={value}" for key, value in selectors(name).items()]
    jobs = [f"--jobs={options.jobs}"] if options.jobs else []
    if (record := rocmbuild("build", "--native", *flags, *jobs, *build_arguments)) is None:
        return False
    if record["plan"]["name"] != name:
        print(f"These options build {record['plan']['name']}, not {name}.", file=sys.stderr)
        return False
    summary = Path(record["folder"], "evidence.json")
    keep(summary, name)
    finished = ("current",) if options.force else FINISHED
    if options.build_only or state(name) in finished:
        return True
    rocmbuild("smoke", record["image"], "--full", "--emulate", *jobs)
    # Also after a failure, which the evidence must not hide.
    keep(summary, name)
    return state(name) == "current"


def write_support_table():
    """In a process of its own, since this one has read the summaries as they were."""
    subprocess.run([sys.executable, ROOT / "ci" / "support_table.py"], check=True)


def show(name):
    print(f"{state(name):<12} {name}", flush=True)
    summary = summary_of(name)
    for check in summary.full_checks if summary and "stale" not in state(name) else ():
        unexplained = check.coverage.unexplained if check.coverage else 0
        print(f"{'':<12} {format_full_check(check)}; {unexplained} unexplained", flush=True)


def main(arguments):
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="What follows -- goes to `rocmbuild build`."
    )
    parser.add_argument(
        "names", nargs="*", help="globs of builds, or the whole name of one to add; by default all"
    )
    parser.add_argument("--list", action="store_true", help="only show the state of each")
    parser.add_argument("--build-only", action="store_true", help="leave the full checks for later")
    parser.add_argument("--jobs", type=int, help="parallel compiles, and parallel cases")
    parser.add_argument(
        "--force",
        action="store_true",
        help="also renew finished ones, with today's cases",
    )
    split = [*arguments, "--"].index("--")
    options = parser.parse_args(arguments[:split])

    known, globs = known_names(), options.names or ["*"]
    added = [glob for glob in globs if not any(fnmatchcase(name, glob) for name in known)]
    if unknown := [glob for glob in added if not NAME.fullmatch(glob)]:
        parser.error(f"{unknown[0]} matches nothing, and is not the name of a build")
    names = [name for name in known if any(fnmatchcase(name, glob) for glob in globs)] + added
    finished = (*FINISHED, "unchecked") if options.build_only else FINISHED
    failed = []
    for name in names:
        show(name)
        if not options.list and (options.force or state(name) not in finished):
            if not renew(name, options, arguments[split + 1 :]):
                failed.append(name)
            show(name)
            write_support_table()
    if failed:
        sys.exit(f"Not renewed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
