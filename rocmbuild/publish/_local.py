"""Finds the result on this machine that is to be pushed."""

import shlex
from functools import reduce
from itertools import chain
from pathlib import Path

from msgspec import structs

from rocmbuild import _engine
from rocmbuild._paths import user_path
from rocmbuild.errors import InputError
from rocmbuild.plan import Plan
from rocmbuild.publish._verdicts import with_emulated_runs
from rocmbuild.records import (
    RECORD_FILE,
    Record,
    find_record,
    known_results,
    local_records,
    read_record,
    record_for_image,
    with_smoke_result,
)


def record_by_name(name: str) -> Record:
    """Return the record of a folder of results, a record's file, or an image."""
    path = user_path(name)
    if path.exists():
        if path.is_dir() and not (path / RECORD_FILE).exists():
            inside = sorted(str(file.parent) for file in path.glob(f"[!.]*/{RECORD_FILE}"))
            raise InputError(
                "no-result",
                f"{path} holds no {RECORD_FILE}.",
                "\n  ".join(["Name the folder of one build.", *inside]),
            )
        return with_latest_results(read_record(path / RECORD_FILE if path.is_dir() else path))
    image = _engine.inspect_image(name) if _engine.is_reference(name) else None
    if image and (record := record_for_image(image.id)):
        return record
    raise InputError(
        "no-result",
        f"{name} is neither a folder of results nor an image that has a record here.",
        "Name the folder that `rocmbuild build` wrote.",
    )


def record_for_plan(plan: Plan, out: Path, build_line: str) -> Record:
    """Return the plan's result, also one that cannot be pushed, to explain its refusal."""
    beside = [find_record(out / plan.name)]
    unfit = [find_record(out / "rejected" / plan.name), find_record(out / f"{plan.name}-rehearsal")]
    found = [
        record
        for record in chain(beside, local_records(), unfit)
        if record and record.plan.name == plan.name
    ]
    if same := [record for record in found if record.plan.digest == plan.digest]:
        return with_latest_results(min(same, key=lambda record: record.rehearsal))
    remedy = f"Make it with `{build_line}`."
    if found:
        line = shlex.join(["rocmbuild", "push", found[0].folder])
        remedy += f" One from other recipes is here; `{line}` sends that."
    raise InputError("no-result", f"{plan.name} has not been built here.", remedy)


def with_latest_results(record: Record) -> Record:
    """Add the later smoke results, which a moved or copied folder lacks."""
    known = known_results(record.image_id) if record.image_id else []
    record = with_emulated_runs(record, (result for result in known if result.emulated_gfx))
    later = [result for result in known if not result.emulated_gfx and result not in record.smoke]
    if not later:
        return record
    results = sorted([*record.smoke, *later], key=lambda result: result.date)
    return reduce(with_smoke_result, results, structs.replace(record, smoke=()))
