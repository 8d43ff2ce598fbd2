"""Describes builds and their test results, and stores this machine's records."""

from rocmbuild.records._failures import failure_on, unresolved_failures
from rocmbuild.records._folder import (
    artifacts_intact,
    find_record,
    recover_result_folder,
    replace_result_folder,
)
from rocmbuild.records._full_check import (
    CaseFailure,
    CaseGroup,
    Coverage,
    FullCheck,
    LibraryCoverage,
    RoutineCoverage,
    Unchecked,
)
from rocmbuild.records._full_results import (
    latest_full_checks,
    summarize_full_checks,
    without_lesser_passes,
)
from rocmbuild.records._install_note import (
    INSTALL_FILE,
    install_note,
    is_install_note,
    write_install_note,
)
from rocmbuild.records._record import (
    PROVENANCE_FILE,
    RECORD_FILE,
    SBOM_FILE,
    Artifact,
    Lock,
    Record,
    checksums_of,
    encode_json,
    read_record,
    relocate,
    utc_now,
)
from rocmbuild.records._report import (
    ReportedHost,
    ReportedImage,
    SmokeReport,
    format_report,
    read_report,
)
from rocmbuild.records._results import (
    emulation_failures,
    format_emulation,
    kind_of_test,
    with_emulated_result,
    with_smoke_result,
)
from rocmbuild.records._smoke import (
    Card,
    Check,
    SkippedCheck,
    SmokeResult,
    SmokeStatus,
    map_texts,
    passed_full_check,
    passing_cards,
)
from rocmbuild.records._store import (
    known_results,
    load_lock,
    local_records,
    process_lock,
    record_for_image,
    save_lock,
    save_record,
    save_smoke_result,
    update_record,
    write_record_files,
)
