"""Runs images on this machine's cards or on the software GPU, and tests and measures them there."""

from rocmbuild.container._bench import bench, no_gpu_bench
from rocmbuild.container._bench_program import bench_program
from rocmbuild.container._bench_result import BenchResult, BoundMeasurement, KernelBound
from rocmbuild.container._device import DeviceRequest, select_devices
from rocmbuild.container._emulation import emulatable_targets, targets_to_emulate, with_software_gpu
from rocmbuild.container._foreground import run_in_foreground
from rocmbuild.container._full import cases_version, has_full_check
from rocmbuild.container._local import smoke_test_local
from rocmbuild.container._program import ProgramResult, run_program
from rocmbuild.container._refusals import (
    blocking_failures,
    emulation_failed_error,
    image_results,
    remove_tag,
    require_no_failure,
    unverified_targets,
)
from rocmbuild.container._report import smoke_report
from rocmbuild.container._result import unavailable_result
from rocmbuild.container._run import session_container
from rocmbuild.container._runner import smoke_test
from rocmbuild.container._selection import (
    GpuSelection,
    compatible_gpus,
    image_targets,
    no_gpu_error,
    require_image,
    select_gpus,
)
from rocmbuild.container._stock import best_local_plan
from rocmbuild.container._watch import FullOptions, Measurement, SmokeOptions
