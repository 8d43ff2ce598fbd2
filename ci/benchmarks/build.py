"""rocmbuild beside a plain Dockerfile, for CuPy on 5.7-debian. It takes about 40 minutes on two
cores, which must be otherwise idle. Run `rocmbuild setup` first."""

import argparse
import contextlib
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
import zlib
from pathlib import Path

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild._network import ca_bundle
from rocmbuild.build import Options, Reporter, build, ensure_base_image
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve

BASELINE = "rocmbuild-benchmark/baseline"
STACK = {"rocm": "5.7-debian", "framework": "cupy", "gfx": "gfx803"}
# A compiler cache of its own makes the first build cold, and leaves the user's alone.
COLD = "{format: 1, name: cupy, extends: cupy, build: [{env: {CCACHE_DIR: /cache/ccache/%s}}]}"
HOST_PATCH = """\
--- a/cupy/_util.pyx
+++ b/cupy/_util.pyx
@@ -1,2 +1,3 @@
 # distutils: language = c++
+BENCHMARK = 1
 
"""  # noqa: W293


class Stopwatch(Reporter):
    """Times the step that runs `pip wheel`, as the baseline's is timed."""

    started = seconds = None

    def step(self, title):
        if title == "cupy: Compile":
            self.started = time.monotonic()
        elif self.started and self.seconds is None:
            self.seconds = time.monotonic() - self.started


def baseline(base_image, run_id):
    spec = resolve(Request(**STACK)).spec
    packages = {*spec.runtime.packages, *spec.sdk.packages} - {"ccache"}
    packages |= {"ca-certificates", "python3-dev", "python3-venv"}
    values = {"BASE_IMAGE": base_image, "PACKAGES": " ".join(sorted(packages)), "RUN_ID": run_id}
    arguments = [f"--build-arg={name}={value}" for name, value in values.items()]
    arguments += ["--progress=plain", f"--secret=id=ca-bundle,src={ca_bundle()}", "-t", BASELINE]
    with (
        Path(__file__).with_name("baseline.Dockerfile").open() as file,
        _client.start(["build", *arguments, "-"], stdin=file, stderr=subprocess.PIPE) as client,
    ):
        log = client.communicate()[1].decode()
    if client.returncode:
        sys.exit(log[-4000:])
    step = re.search(r"^(#\d+) .*RUN pip wheel", log, re.MULTILINE)[1]
    return float(re.findall(rf"^{step} DONE ([\d.]+)s", log, re.MULTILINE)[-1])


def gzipped_size(image):
    """As a push compresses its layers: gzip's default level."""
    total = 0
    with (
        _client.streaming("save", image) as stream,
        tarfile.open(fileobj=stream, mode="r|") as saved,
    ):
        for member in filter(tarfile.TarInfo.isfile, saved):
            file, packer = saved.extractfile(member), zlib.compressobj()
            while block := file.read(1 << 20):
                total += len(packer.compress(block))
            total += len(packer.flush())
    return total


def report(case, ours, theirs, unit, target=None):
    verdict = "" if target is None else f"{'met' if ours / theirs <= target else 'MISSED'} {target}"
    print(
        f"{case:<22}{ours:>9.1f} {unit:<2}{theirs:>9.1f} {unit:<2}{ours / theirs:>8.3f}  {verdict}"
    )
    sys.stdout.flush()


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    run_id = f"benchmark-{os.urandom(4).hex()}"
    base_image = ensure_base_image(load_catalog().rocm["5.7-debian"].base, False, Reporter())
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as cleanup:
        folder = Path(scratch)
        os.environ["ROCMBUILD_STATE_DIR"] = str(folder / "state")
        (folder / "recipes/frameworks").mkdir(parents=True)
        (folder / "recipes/frameworks/cold.yaml").write_text(COLD % run_id)
        (folder / "host.diff").write_text(HOST_PATCH)
        catalog = load_catalog([folder / "recipes"])
        plain = baseline(base_image, run_id)
        cleanup.callback(_engine.untag, BASELINE)
        print(f"{'':<22}{'rocmbuild':>12}{'baseline':>12}{'ratio':>8}  target")

        def timed(case, target, **change):
            watch = Stopwatch()
            options = Options(out=folder / "dist", base_image=base_image, smoke=False)
            start = time.monotonic()
            record = build(resolve(Request(**STACK | change), catalog), options, watch)
            whole = time.monotonic() - start
            cleanup.callback(_engine.untag, record.image)
            report(case, watch.seconds, plain, "s", target)
            report("  the whole command", whole, plain, "s")
            print("  by phase:", *record.seconds.values())
            return record

        first = timed("cold compile", 0.70)
        timed("second target", 0.50, gfx="gfx1010")
        timed("second Python", 0.40, python="3.11")
        timed("one-file patch", 0.10, patches=(str(folder / "host.diff"),))

        offline = ["unshare", "--net", *(["--map-current-user"] if os.getuid() else [])]
        flags = STACK | {"recipes": folder / "recipes", "out": folder / "dist"}
        command = [
            sys.executable,
            "-m",
            "rocmbuild",
            "build",
            "--no-smoke",
            f"--base-image={base_image}",
        ]
        command += [f"--{flag}={value}" for flag, value in flags.items()]
        start = time.monotonic()
        subprocess.run([*offline, *command], check=True, capture_output=True)
        report("nothing changed", time.monotonic() - start, plain, "s", 0.005)

        report(
            "image on disk",
            first.image_size / 1e6,
            _engine.inspect_image(BASELINE).size / 1e6,
            "MB",
        )
        report(
            "image to pull",
            gzipped_size(first.image) / 1e6,
            gzipped_size(BASELINE) / 1e6,
            "MB",
            0.20,
        )


if __name__ == "__main__":
    main()
