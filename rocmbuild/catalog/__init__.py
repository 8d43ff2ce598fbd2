"""Load what rocmbuild knows: ROCm releases, libraries, frameworks, fixes, GPUs and applications."""

from rocmbuild.catalog._applications import Application, shipped_applications
from rocmbuild.catalog._card_names import unserved_card
from rocmbuild.catalog._catalog import Catalog
from rocmbuild.catalog._diffs import read_diff
from rocmbuild.catalog._fixes import ROCM, Change, Check, Fix
from rocmbuild.catalog._full_check import (
    CaseFile,
    CheckFile,
    KnownFailure,
    case_files,
    load_check_file,
    suite_files,
)
from rocmbuild.catalog._gpus import GpuTable, shipped_gpus
from rocmbuild.catalog._load import load_catalog
from rocmbuild.catalog._placeholders import PLACEHOLDER
from rocmbuild.catalog._recipes import (
    BaseImage,
    Block,
    Buildable,
    Framework,
    HostFolder,
    Library,
    Note,
    Recipe,
    Release,
    Repository,
    Rocm,
    Slimming,
    Source,
    Step,
    StockLibrary,
)
from rocmbuild.catalog._scope import (
    BuildFacts,
    Scope,
    newest_first,
    numbers,
    selects,
    starts_with,
)
from rocmbuild.catalog._tables import Gfx
from rocmbuild.catalog._target import OVERRIDE, Target, split_targets
