"""Has a release write its own files and describe its interface; README.md gives the command."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from msgspec import structs

from rocmbuild import _engine
from rocmbuild._paths import DATA
from rocmbuild.offline import OfflineFolder
from rocmbuild.publish import Registry, attach, push
from rocmbuild.records import _store, read_record, with_emulated_result, with_smoke_result
from tests.audit import forge
from tests.compat import calls, interface
from tests.publish import builds, servers

HERE = Path(sys.argv[1]).absolute()
# Records hold absolute paths, so they are made in a place that says nothing of the machine.
WORK = Path("/tmp/example")


def run(*words, code=0, **options):
    done = subprocess.run(
        [sys.executable, "-m", "rocmbuild", *words], stdout=subprocess.PIPE, **options
    )
    assert code in (None, done.returncode), words
    return done


def outcome(done):
    printed = json.loads(done.stdout)
    error = printed.get("error", {}).get("id")
    return {"exit": done.returncode, "error": error, "json": interface.shape(printed)}


def source_archive():
    libraries = {
        f"kept-1.0/lib{gfx}.so": forge.library(gfx, soname="libkept.so.1")
        for gfx in ("gfx803", "gfx900")
    }
    texts = {"kept-1.0/note.txt": b"old\n", "kept-1.0/unused.txt": b"unused\n"}
    return forge.tar(libraries | texts)


def with_small_image(record):
    """The real image is too large to keep, so the published one has only its labels."""
    real = _engine.inspect_image(record.image_id).labels
    labels = [f"--change=LABEL {key}={json.dumps(value)}" for key, value in real.items()]
    layer = forge.tar({"note.txt": b"new\n"})
    image = subprocess.check_output(["docker", "import", *labels, "-"], input=layer)
    return structs.replace(record, image_id=image.decode().strip())


def shrink_fetched(path):
    """Keep only the stack's own source: the base image and the packages are large, and others'."""
    folder = OfflineFolder(path)
    contents = folder.read()
    own = {key: answer for key, answer in contents.answers.items() if "kept.tar" in answer.url}
    folder.finish(structs.replace(contents, base_image=folder.add([b"base"]), answers=own))


def write_files(registry, mirror):
    sources = ["--mirror", f"https://example.org/=http://{mirror}/", "--no-smoke"]
    reach = ["--network", "host", *sources]
    answers = {}
    library = ["--library", "keptlib", "--rocm", "5.7-kept", "--gfx", "gfx900"]
    run("build", "--recipes", "recipes", *library, *reach)
    run("push", next(WORK.glob("dist/keptlib-*/")), "--registry", registry)
    night = ["--file", "matrix.yaml", "--recipes", "recipes"]
    done = run("matrix", "run", *night, *reach, "--results", "results", "--json", code=1)
    answers["matrix run"] = outcome(done)
    run("matrix", "report", "results", *night, "--out", "report")
    answers["build"] = outcome(run("build", *calls.SELECT.split(), *reach, "--json"))
    record = read_record(f"dist/{calls.names(WORK).name}/record.json")
    answers["run"] = outcome(run("run", record.image, "--no-gpu", "--print", "--json"))
    # No card is at hand, and the GPU code is forged, so these three results are made up.
    emulated = builds.emulated_run(log=None)
    _store.update_record(record.image_id, lambda stored: with_emulated_result(stored, emulated))
    first, later = builds.smoke("failed", log=None), builds.smoke(date=record.created, log=None)
    record = _store.update_record(record.image_id, lambda stored: with_smoke_result(stored, first))
    record = _store.update_record(record.image_id, lambda stored: with_smoke_result(stored, later))
    small = with_small_image(record)
    with Registry(registry, writing=True) as target:
        push(structs.replace(small, smoke=(), evidence="built"), target)
        attach(small, target)
    subprocess.run(["docker", "image", "rm", small.image_id, record.image], check=True)
    run("index", "--registry", registry, "--out", "site")
    run("pull", *calls.SELECT.split(), "--registry", registry, "--wheels", "pulled-wheels")
    run("render", *calls.SELECT.split(), "--out", "rendered")
    answers["fetch"] = outcome(
        run("fetch", *calls.SELECT.split(), *sources, "--out", "fetched", "--json")
    )
    shrink_fetched(WORK / "fetched")
    for log in [*WORK.rglob("*.log"), *WORK.glob("state/running/*")]:
        if log.name != "failure.log":
            log.unlink()
    return answers


def pack(name, root, *folders):
    def anonymous(member):
        member.uname = member.gname = ""
        # MNIST's digits are left out, for their size.
        return None if "__pycache__" in member.name or member.size >= 100_000 else member

    with tarfile.open(HERE / name, "w:gz") as archive:
        for folder in folders:
            archive.add(root / folder, folder, filter=anonymous)


def save(name, value):
    """One entry to a line, so that a failure's entry can be found with grep."""
    lines = [f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items()]
    (HERE / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main():
    shutil.copytree(HERE / "files", WORK)
    os.chdir(WORK)
    os.environ["ROCMBUILD_STATE_DIR"] = str(WORK / "state")
    archive = source_archive()
    for recipe in WORK.glob("recipes/*/kept.yaml"):
        digest = hashlib.sha256(archive).hexdigest()
        recipe.write_text(recipe.read_text().replace("SOURCE-SHA256", digest))
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.registry(Path(scratch)) as host,
        servers.serving(lambda request: (200, {}, archive)) as mirror,
    ):
        os.environ["ROCMBUILD_CACHE_DIR"] = f"{scratch}/cache"
        answers = write_files(f"{host}/kept", mirror)
        pack("registry.tar.gz", Path(scratch), "data")
        pack("rendered.tar.gz", WORK, "rendered")
        shutil.rmtree(WORK / "rendered")
        shutil.copytree(WORK, HERE / "files", dirs_exist_ok=True)
        for at, call in enumerate(calls.CALLS):
            folder = Path(scratch, str(at))
            env = os.environ | calls.lay_out(HERE / "files", folder)
            done = run(*calls.words(call, f"{host}/kept", folder), code=None, cwd=folder, env=env)
            answers[call] = outcome(done)
    os.chdir(HERE)
    shutil.rmtree(WORK)
    pack("catalog.tar.gz", DATA, "recipes", "patches")
    shutil.copytree(DATA / "evidence", HERE / "evidence", dirs_exist_ok=True)
    save("answers.json", answers)
    save("commands.json", interface.commands())
    save("ids.json", interface.error_ids())


if __name__ == "__main__":
    main()
