"""Lists the cells of the nightly matrix, runs them, and reports on a night."""

from rocmbuild.matrix._cells import Matrix, read_matrix
from rocmbuild.matrix._file import MatrixFile
from rocmbuild.matrix._freshness import parse_duration
from rocmbuild.matrix._outcome import Outcome
from rocmbuild.matrix._render import render_markdown, require_own_files, write_report
from rocmbuild.matrix._report import REPORT_FILE, Report, make_report, read_report
from rocmbuild.matrix._run import RunOptions, run_cells
