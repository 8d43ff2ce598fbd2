"""CuPy's products reach our kernels, and all else reaches the real rocBLAS behind them."""

import sysconfig
from pathlib import Path

import pytest

from rocmbuild import _engine, emulator

pytestmark = [pytest.mark.docker, pytest.mark.network]

INSIDE = Path(__file__).parents[1] / "kernels/inside"
# The image has no pytest, so it borrows this one, but none of the packages that it has itself.
PYTEST = "import sys; sys.path.append('/borrowed'); import pytest; sys.exit(pytest.main())"


def test_products(stock, gpu_library):
    container = _engine.Container(
        image=stock["image"],
        command=["python", "-c", PYTEST, "/inside/rocblas", "-m", "stock and not long"],
        mounts=[
            _engine.Mount(INSIDE, "/inside", read_only=True),
            _engine.Mount(Path(sysconfig.get_path("purelib")), "/borrowed", read_only=True),
        ],
        env=[
            "KERNELS_LIBRARY=librocblas.so.0",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
            "ROCMBUILD_EMULATE_RACES=1",
        ],
        network="none",
    )
    done = _engine.run_container(emulator.attach(container, "gfx803", gpu_library))
    assert done.returncode == 0, done.stdout + done.stderr[-1000:]
