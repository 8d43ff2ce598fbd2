"""Resolves the pins of every PyTorch release on each of its real Pythons. For the oldest, a middle
and the newest release it also installs the stock wheels with them, and runs the image's own check
and a few steps of training on the CPU. The stock wheels bring CUDA along: allow 8 GB of disk.

    python -m ci.proofs.pytorch_pins [VERSION...]
"""

import re
import sys
import tempfile
from pathlib import Path

from ci.proofs.tensorflow_pins import environment, passes
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve
from tests.conda import conda_package
from tests.rehearsal.packages import wheel_member

IMPORTED = {("1.7.1", "3.6"), ("1.13.1", "3.8"), ("2.9.1", "3.12")}
# A wheel that is built from source does not ask for these.
CUDA_ONLY = re.compile(r"nvidia-|triton|torch\b|.*extra ==")
TRAIN = """
import runpy, sys, torch, torch.utils.cpp_extension, torchvision
from PIL import Image
try:
    runpy.run_path(sys.argv[1])
except SystemExit as stop:
    assert stop.code == "This PyTorch was not built for ROCm.", stop.code
else:
    sys.exit("The check took a stock wheel for a ROCm build.")
images = torchvision.transforms.ToTensor()(Image.new("L", (8, 8), 200))[None]
model = torch.nn.Conv2d(1, 1, 3)
optimiser = torch.optim.SGD(model.parameters(), 0.01)
losses = []
for _ in range(20):
    optimiser.zero_grad()
    loss = (model(images) - 9).pow(2).mean()
    loss.backward()
    optimiser.step()
    losses.append(loss.item())
assert losses[-1] < losses[0] / 2
"""


def needs(scratch, wheel):
    lines = wheel_member(scratch, wheel, "*.dist-info/METADATA").splitlines()
    wanted = (line.partition(": ")[2] for line in lines if line.startswith("Requires-Dist"))
    return [need for need in wanted if not CUDA_ONLY.match(need)]


def proofs(scratch, versions):
    releases = load_catalog().frameworks["pytorch"].releases
    for python in dict.fromkeys(python for release in releases for python in release.python):
        chosen = [
            release
            for release in releases
            if python in release.python and (not versions or release.version in versions)
        ]
        if not chosen:
            continue
        interpreter = conda_package(scratch, f"python {python}.* *_cp*") / "bin/python"
        pip = environment(interpreter, scratch / "resolver")
        for release in chosen:
            framework = f"pytorch=={release.version}"
            request = Request(
                rocm=release.rocm[0], gfx="gfx906", framework=framework, python=python
            )
            spec = resolve(request).spec
            stock = [f"torch=={release.version}", f"torchvision=={release.values['vision']}"]
            asked = [need for wheel in stock for need in needs(scratch, wheel)]
            built_with = spec.components[0].stage.requirements
            pins = spec.image.stage.requirements
            # torchvision is built in an environment that holds both.
            for stage, wanted in (("build", built_with), ("image", pins)):
                download = [*pip, "download", "--prefer-binary", "--dest=files", *asked, *wanted]
                title = f"{release.version} on Python {python}: the {stage}'s pins resolve"
                yield passes(title, scratch, download)
            if (release.version, python) in IMPORTED:
                (scratch / "check.py").write_text(spec.files[spec.image.stage.steps[0].file])
                with tempfile.TemporaryDirectory() as folder:
                    installer = environment(interpreter, Path(folder))
                    install = [*installer, "install", "--prefer-binary", "--no-cache-dir"]
                    yield passes(
                        f"{' and '.join(stock)} on Python {python} train with the pins",
                        scratch,
                        [*install, "--no-compile", *stock, *pins, *built_with],
                        [installer[0], "-c", TRAIN, "check.py"],
                    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_folder:
        results = list(proofs(Path(scratch_folder), sys.argv[1:]))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    sys.exit(not results or not all(results))
