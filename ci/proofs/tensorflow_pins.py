"""Resolves the pins of every TensorFlow release on each of its real Pythons, and trains with them
on the stock CPU wheels of the oldest, 2.2, a middle and the newest release.

    python -m ci.proofs.tensorflow_pins [VERSION...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from rocmbuild.catalog import load_catalog, numbers
from rocmbuild.plan import Request, resolve
from tests.conda import conda_package
from tests.rehearsal.packages import wheel_member

IMPORTED = {("1.15.0", "3.6"), ("2.2.0", "3.6"), ("2.9.1", "3.8"), ("2.19.1", "3.12")}
TRAIN = """
import numpy, tensorflow as tf
model = tf.keras.Sequential([tf.keras.layers.InputLayer((2,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
losses = [model.train_on_batch(numpy.eye(2), numpy.ones(2) * 9) for _ in range(20)]
assert losses[-1] < losses[0]
model.save("model.h5")
tf.keras.models.load_model("model.h5", compile=False)
"""


def passes(title, folder, *commands):
    for command in commands:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            print(f"FAILED {title}\n{done.stdout[-1500:]}{done.stderr[-1500:]}", flush=True)
            return False
    print(f"ok     {title}", flush=True)
    return True


def environment(python, folder):
    """As the templates make it."""
    subprocess.check_call([python, "-m", "venv", "--clear", folder])
    pip = [folder / "bin/python", "-m", "pip", "--quiet"]
    subprocess.check_call([*pip, "install", "--upgrade", "pip"])
    return pip


def proofs(scratch, versions):
    releases = load_catalog().frameworks["tensorflow"].releases
    releases = [release for release in releases if not versions or release.version in versions]
    pythons = dict.fromkeys(python for release in releases for python in release.python)
    for python in pythons:
        interpreter = conda_package(scratch, f"python {python}.* *_cp*") / "bin/python"
        pip = environment(interpreter, scratch / "resolver")
        resolved = {}
        for release in releases:
            if python not in release.python:
                continue
            framework = f"tensorflow=={release.version}"
            request = Request(
                rocm=release.rocm[0], gfx="gfx906", framework=framework, python=python
            )
            spec = resolve(request).spec
            # PyPI has no tensorflow-cpu before 1.15.
            name = "tensorflow" if numbers(release.version) < (1, 15) else "tensorflow-cpu"
            stock = f"{name}=={release.version}"
            wheel = release.prebuilt.requirement if release.prebuilt else stock
            lines = wheel_member(scratch, wheel, "*.dist-info/METADATA").splitlines()
            needs = [line.partition(": ")[2] for line in lines if line.startswith("Requires-Dist")]
            pins = spec.image.stage.requirements
            for stage, wanted in (
                ("build", spec.components[0].stage.requirements),
                ("image", (*(need for need in needs if "extra ==" not in need), *pins)),
            ):
                if (key := frozenset(wanted)) not in resolved:
                    download = [*pip, "download", "--prefer-binary", "--dest=files", *wanted]
                    title = f"{release.version} on Python {python}: the {stage}'s pins resolve"
                    resolved[key] = passes(title, scratch, download)
                    yield resolved[key]
            if (release.version, python) in IMPORTED:
                installer = environment(interpreter, scratch / "trainer")
                yield passes(
                    f"{stock} on Python {python} trains with the pins",
                    scratch,
                    [*installer, "install", "--prefer-binary", "--no-compile", stock, *pins],
                    [installer[0], "-c", TRAIN],
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        results = list(proofs(Path(folder), sys.argv[1:]))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    sys.exit(not results or not all(results))
