"""Resolve a request to a frozen plan. Nothing here needs Docker or the network."""

from rocmbuild.plan._alternatives import alternatives_for
from rocmbuild.plan._context import context_files
from rocmbuild.plan._dockerfile import dockerfile_text, templates
from rocmbuild.plan._evidence import (
    EMULATED_LABELS,
    EVIDENCE_LABELS,
    FULL_CHECK_LABEL,
    Summary,
    format_stale,
    shipped_summaries,
)
from rocmbuild.plan._full_check import (
    CoverageSummary,
    FullCheckSummary,
    Share,
    format_full_check,
    is_fully_checked,
)
from rocmbuild.plan._offers import Offer, offers
from rocmbuild.plan._plan import (
    Alternative,
    Cost,
    EvidenceLevel,
    HostNeeds,
    OtherStack,
    Plan,
    Reason,
    StaleEvidence,
)
from rocmbuild.plan._quoting import stage_name
from rocmbuild.plan._request import Request
from rocmbuild.plan._resolve import Resolution, find_cpu_level, resolve
from rocmbuild.plan._selectors import read_selectors
from rocmbuild.plan._source_trees import tree_entries
from rocmbuild.plan._spec import PROGRAMS, LibrarySpec, Spec
