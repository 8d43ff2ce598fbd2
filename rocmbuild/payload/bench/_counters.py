"""Have the software GPU count one run of a piece of work, from a sample of its work-groups."""

import ctypes

from ._work import Work

SAMPLE = 16


def count_one_run(work: Work, label: str) -> None:
    """Leave the run's counts under the label. Its results are wrong."""
    software_gpu = ctypes.CDLL(None)
    work.wait()
    try:
        # The first run may also set libraries up, or try kernels out.
        for name, sample in ("", 1), (label, SAMPLE):
            software_gpu.rocmbuild_gpu_sample(sample)
            software_gpu.rocmbuild_gpu_label(name.encode())
            work.run()
            work.wait()
    finally:
        software_gpu.rocmbuild_gpu_label(b"")
        software_gpu.rocmbuild_gpu_sample(0)
