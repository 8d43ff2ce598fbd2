"""Runs images on this machine's cards or on the software GPU, and tests and measures them there."""

from rocmbuild.container._bench import BenchResult, bench, emulated_bench, no_gpu_bench
from rocmbuild.container._emulation import emulatable_targets, targets_to_emulate, with_software_gpu
from rocmbuild.container._local import emulated_smoke_test_local, smoke_test_local
from rocmbuild.container._program import ProgramResult, program_on_card, program_on_software_gpu
from rocmbuild.container._refusals import (
    blocking_failures,
    emulation_failed_error,
    image_results,
    remove_tag,
    require_no_failure,
    unverified_targets,
)
from rocmbuild.container._result import no_gpu_result
from rocmbuild.container._run import Session, run_in_foreground, session_container
from rocmbuild.container._selection import (
    GpuSelection,
    compatible_gpus,
    image_targets,
    no_gpu_error,
    select_gpus,
)
from rocmbuild.container._smoke import emulated_smoke_test, smoke_test, with_smoke_result
from rocmbuild.container._stock import best_local_plan
from rocmbuild.container._watch import EMULATED_TIMEOUT, Measurement, SmokeOptions
