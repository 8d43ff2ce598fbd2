"""Print an audit's report for people."""

import posixpath
from collections import defaultdict
from itertools import groupby

from rocmbuild._text import printable_line
from rocmbuild.audit import File, Report, sort_targets
from rocmbuild.cli._output import note, print_table, say

_FOLDED_FROM = 8


def print_report(report: Report) -> None:
    if not report.gfx:
        _print_files(report.files)
    for remedy, problems in groupby(report.problems, lambda problem: problem.remedy):
        for problem in problems:
            say(printable_line(f"{problem.severity}: {problem.message}"))
            if problem.symptom:
                verb = "would" if problem.severity == "fail" else "might"
                say(printable_line(f"  You {verb} see: {problem.symptom}"))
        if remedy:
            say(printable_line(f"  Remedy: {remedy}"))
        say()
    if report.gfx:
        for file in report.files:
            if not file.loaded:
                say(printable_line(f"{file.path} is {file.note}."))
        say(printable_line(_conclusion(report)))


def print_warnings(report: Report, strict: bool) -> None:
    for warning in report.warnings:
        note(printable_line(f"warning: {warning}"))
    if report.verdict == "unknown" and not strict:
        note("warning: The verdict is unknown, which is not a pass; --strict makes it exit 1.")


def _conclusion(report: Report) -> str:
    where = ", ".join(report.gfx) + (f" with ROCm {report.rocm}" if report.rocm else "")
    if report.verdict == "fail":
        return f"Verdict: fail. {report.subject} will not work on {where}."
    if report.verdict == "unknown":
        return f"Verdict: unknown. The audit cannot tell whether {report.subject} loads on {where}."
    if report.warnings:
        return f"Verdict: ok. {report.subject} lacks no GPU code that it must have on {where}."
    return f"Verdict: ok. The GPU code in {report.subject} serves {where}."


def _print_files(files: tuple[File, ...]) -> None:
    if not files:
        say("No AMD GPU code was found.")
        return
    rows = []
    for label, group in _rows(files).items():
        whole = {name for file in group for name in file.targets}
        partial = {name for file in group for name in file.partial_targets} - whole
        held = (f"~{name}" if name in partial else name for name in sort_targets(whole | partial))
        rows.append([label + (f" ({group[0].note})" if group[0].note else ""), " ".join(held)])
    print_table(("FILE", "CODE FOR"), rows)
    is_partial = any("~" in row[1] for row in rows)
    say("\n~: in only some of its bundles\n" if is_partial else "")


def _rows(files: tuple[File, ...]) -> dict[str, list[File]]:
    """Group the files into rows. Loose code objects come by the thousand, and share one."""
    folders = defaultdict(list)
    for file in files:
        folders[file.path if file.kind == "library" else posixpath.dirname(file.path)].append(file)
    rows = {}
    for folder, group in folders.items():
        if len(group) >= _FOLDED_FROM:
            rows[f"{folder or '.'}/ ({len(group)} files together)"] = group
        else:
            rows |= {file.path: [file] for file in group}
    return rows
