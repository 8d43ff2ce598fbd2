"""From a request to a frozen plan. Nothing here needs Docker or the network."""

from rocmbuild.plan._alternatives import alternatives_for as alternatives_for
from rocmbuild.plan._context import context_files as context_files
from rocmbuild.plan._dockerfile import archive_names as archive_names
from rocmbuild.plan._dockerfile import dockerfile_text as dockerfile_text
from rocmbuild.plan._dockerfile import templates as templates
from rocmbuild.plan._evidence import EMULATED_LABELS as EMULATED_LABELS
from rocmbuild.plan._evidence import EVIDENCE_LABELS as EVIDENCE_LABELS
from rocmbuild.plan._evidence import Summary as Summary
from rocmbuild.plan._evidence import format_stale as format_stale
from rocmbuild.plan._evidence import shipped_summaries as shipped_summaries
from rocmbuild.plan._offers import Offer, offers
from rocmbuild.plan._plan import (
    Alternative,
    Cost,
    EvidenceLevel,
    OtherStack,
    Plan,
    Reason,
    Software,
    StaleEvidence,
)
from rocmbuild.plan._plan import HostNeeds as HostNeeds
from rocmbuild.plan._quoting import stage_name as stage_name
from rocmbuild.plan._request import Request
from rocmbuild.plan._resolve import Needs as Needs
from rocmbuild.plan._resolve import Resolution, resolve
from rocmbuild.plan._resolve import find_cpu_level as find_cpu_level
from rocmbuild.plan._selectors import Selectors as Selectors
from rocmbuild.plan._selectors import find_framework as find_framework
from rocmbuild.plan._selectors import read_selectors as read_selectors
from rocmbuild.plan._source_trees import tree_entries as tree_entries
from rocmbuild.plan._spec import PROGRAMS as PROGRAMS
from rocmbuild.plan._spec import LibrarySpec as LibrarySpec
from rocmbuild.plan._spec import SourceSpec as SourceSpec
from rocmbuild.plan._spec import Spec as Spec
from rocmbuild.plan._targets import OVERRIDE as OVERRIDE

__all__ = [
    "Alternative",
    "Cost",
    "EvidenceLevel",
    "Offer",
    "OtherStack",
    "Plan",
    "Reason",
    "Request",
    "Resolution",
    "Software",
    "StaleEvidence",
    "offers",
    "resolve",
]
