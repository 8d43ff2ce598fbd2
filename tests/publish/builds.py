"""Results to publish: real wheels and images of a few kilobytes, under real plans."""

import io
import os
import subprocess
import tarfile
import zipfile

from msgspec import structs

from rocmbuild import _engine, _labels
from rocmbuild.build import _results
from rocmbuild.plan import Request, resolve
from rocmbuild.records import (
    Card,
    CaseGroup,
    Coverage,
    FullCheck,
    LibraryCoverage,
    Lock,
    Record,
    RoutineCoverage,
    SmokeResult,
    Unchecked,
    _store,
)

NAME = "sample"
CREATED = "2026-01-02T03:04:05+00:00"


def plan_for(gfx="gfx803", **request):
    """CuPy's plan under another name, so that no real image is ever replaced."""
    plan = resolve(Request(**{"framework": "cupy", "gfx": gfx} | request)).plan
    return structs.replace(
        plan,
        name=plan.name.replace("cupy", NAME),
        image=plan.image.replace("cupy", NAME),
        framework=structs.replace(plan.framework, name=NAME),
    )


def smoke(status="passed", gfx="gfx803", date="2026-01-03T00:00:00+00:00", **changes):
    card = Card(name="Card", gfx=gfx, pci_id="1002:0", pci_address="0:3:0.0", unique_id="5e71a1")
    fields = {"message": f"It {status}.", "card": card, "log": "/home/someone/smoke.log"}
    return SmokeResult(status=status, date=date, **fields | changes)


def emulated_run(status="emulated", gfx="gfx803", **changes):
    return smoke(status, card=None, emulated_gfx=gfx, **changes)


def full_run(status="emulated", gfx="gfx803", partial=False, **changes):
    failed = int(status == "failed")
    full = FullCheck(
        cases_version="0" * 12,
        partial=partial,
        online=False,
        seed=1,
        cases=1200,
        passed=1195 - failed,
        failed=failed,
        cpu_seconds=1.0,
        known=(CaseGroup(reason="It is refused.", count=3, example="a::b"),),
        skipped=(CaseGroup(reason="It downloads.", count=2, example="a::c"),),
    )
    unused = Unchecked(name="unused", reason="Nothing calls it.")
    forgotten = Unchecked(name="forgotten", reason=None)
    core = LibraryCoverage(name="core", kernels=300, checked=298, unchecked=(unused, forgotten))
    routines = RoutineCoverage(
        name="rocBLAS", imported=10, called=9, uncalled=(forgotten,), kernels=50, launched=20
    )
    coverage = Coverage(
        kernels=300,
        checked=298,
        unchecked=("core: unused", "core: forgotten"),
        libraries=(core,),
        routines=(routines,),
    )
    return emulated_run(status, gfx, full=full, coverage=coverage, **changes)


def wheels_only(gfx="gfx803"):
    """A plan without an image, whose results are pushed and pulled without an engine."""
    plan = plan_for(gfx)
    return structs.replace(plan, framework=None, library=plan.framework, image=None)


def write_wheel(folder, version, note):
    path = folder / f"{NAME}_wheel-{version}-py3-none-any.whl"
    info = f"{NAME}_wheel-{version}.dist-info"
    # A ZipInfo has a fixed date, so that the same arguments give the same bytes.
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(zipfile.ZipInfo(f"{NAME}.py"), f"NOTE = {note!r}")
        metadata = f"Metadata-Version: 2.1\nName: {NAME}_wheel\nVersion: {version}\n"
        wheel.writestr(zipfile.ZipInfo(f"{info}/METADATA"), metadata)
        facts = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        wheel.writestr(zipfile.ZipInfo(f"{info}/WHEEL"), facts)
        wheel.writestr(zipfile.ZipInfo(f"{info}/RECORD"), "")
    return path


def import_image(plan, size, files=None):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in {"content": os.urandom(size), **(files or {})}.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    label = f"--change=LABEL {_labels.DIGEST}={plan.digest}"
    image = subprocess.check_output(["docker", "import", label, "-"], input=archive.getvalue())
    _engine.tag(image.decode().strip(), plan.image)
    return image.decode().strip()


def write_result(out, plan=None, image_bytes=0, library=b"library", **changes):
    """As `build` leaves it. Without ``image_bytes`` it needs no engine, and has no image."""
    plan = plan or plan_for()
    folder = out / plan.name
    folder.mkdir(parents=True, exist_ok=True)
    wheel = write_wheel(folder, plan.wheel_version, f"{plan.name} {changes.get('created', '')}")
    (folder / "rocrand-5.7.1.tar.gz").write_bytes(library)
    fields = {
        "rocmbuild": "0",
        "created": CREATED,
        "plan": plan,
        "lock": Lock(base_image="debian:13", base_id="sha256:0"),
        "image": plan.image,
        "image_id": import_image(plan, image_bytes) if image_bytes else None,
        "wheels": _results.artifacts([wheel]),
        "libraries": _results.artifacts([folder / "rocrand-5.7.1.tar.gz"]),
        "audit": {"verdict": "ok"},
        "evidence": "built",
        "folder": str(folder),
        "log": str(folder / "build.log"),
    }
    record = Record(**fields | changes)
    _store.write_record_files(record, folder)
    return record
