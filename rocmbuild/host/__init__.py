"""Read this machine's GPUs and processor from sysfs and procfs. ROCm need not be installed."""

from rocmbuild.host._access_checks import require_device_access
from rocmbuild.host._doctor import DoctorReport, run_doctor
from rocmbuild.host._goals import GoalStep, Published
from rocmbuild.host._gpus import HostGpu, default_targets, detect_gpus
from rocmbuild.host._kernel_limits import kernel_warning, require_supported_kernel
from rocmbuild.host._rules import Problem
from rocmbuild.host._system import cpu_flags, default_sysroot, read, read_pairs
