"""The software GPU: a library that, preloaded into a process, answers for the kernel's driver and
runs GPU code on the CPU. Its C++ source is in ``emulator/``."""

from rocmbuild.emulator._attach import TARGETS, attach
from rocmbuild.emulator._bound import Bound, Limit, bound, bounds_by_kernel
from rocmbuild.emulator._cards import ReferenceCard, reference_card
from rocmbuild.emulator._counts import Launch, counting, read_counts
from rocmbuild.emulator._library import cached_library, fingerprint, library
from rocmbuild.emulator._memory_pools import checking_bounds
from rocmbuild.emulator._stop import Stop, find_stop, read_stop
