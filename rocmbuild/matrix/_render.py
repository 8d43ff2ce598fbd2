"""Renders a night's report as Markdown and as an HTML grid."""

import re
from collections import defaultdict
from pathlib import Path

from rocmbuild._outputs import Checksums, Update, current_checksums
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild._text import format_duration, printable
from rocmbuild.matrix._report import BAD, REPORT_FILE, Report, Row
from rocmbuild.plan import EMULATED_LABELS
from rocmbuild.publish import require_no_secret, template_environment
from rocmbuild.records import encode_json

# How each file begins when rocmbuild wrote it.
_SUMMARY = r"\. (There is no earlier night to compare with|Compared with [\d-]+)\."
_OWN_FILES = {
    "index.html": rf"<title>Matrix of [\d-]+</title>.*<p>[^<]*{_SUMMARY}</p>",
    "report.md": rf"\A# Matrix of [\d-]+\n\n[^\n]*{_SUMMARY}\n",
    REPORT_FILE: r'\A\{\s*"schema": 1,\s*"date": "[^"]*",\s*"compared_with": ',
}
MEANINGS = {
    "built": "compiled and audited, but not run on a card",
    "gpu-tested": "passed the smoke test on a card in this run",
    "skipped": "nothing was done, since its inputs have not changed",
    "failed": "did not build, pass its audit or tests, or get pushed",
    "missing": "left no result",
}


def require_own_files(folder: Path) -> None:
    """Raise if a report in ``folder`` would replace a file that is not a report's."""
    Update(folder, _written(folder), dict.fromkeys(_OWN_FILES, b"report"))


def write_report(report: Report, folder: str | Path) -> None:
    """Write index.html, report.md, and report.json for the next night to compare with."""
    folder = user_path(folder)
    files = {
        "index.html": as_html(report).encode(),
        "report.md": render_markdown(report).encode(),
        REPORT_FILE: encode_json(report),
    }
    require_no_secret(Secrets(), files)
    Update(folder, _written(folder), files).apply(Reporter())


def _written(folder: Path) -> Checksums:
    """Recognise a report by its text, since it travels between machines without any list."""
    return {
        name: checksum
        for name, checksum in current_checksums(folder, _OWN_FILES).items()
        if re.search(_OWN_FILES[name].encode(), (folder / name).read_bytes(), re.DOTALL)
    }


def _failure_groups(report: Report) -> dict[str, list[Row]]:
    bad = [row for row in report.cells if row.outcome.status in BAD]
    counted = [row for row in bad if not row.outcome.trial]
    groups = {
        "Broke since the night before": [row for row in counted if row.change == "broke"],
        "Failing": [row for row in counted if row.change != "broke"],
        "Trials, which do not fail the night": [row for row in bad if row.outcome.trial],
    }
    return {title: rows for title, rows in groups.items() if rows}


def _summary(report: Report) -> str:
    counts = ", ".join(f"{count} {status}" for status, count in report.counts.items())
    if trials := sum(row.outcome.trial and row.outcome.status in BAD for row in report.cells):
        counts += f" (trials among those that did not succeed: {trials})"
    if report.compared_with is None:
        return f"{counts or 'No cells'}. There is no earlier night to compare with."
    return f"{counts or 'No cells'}. Compared with {report.compared_with[:10]}."


def as_html(report: Report) -> str:
    grid: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in report.cells:
        grid[row.outcome.stack][" + ".join(row.outcome.gfx)].append(row)
    columns = {column for line in grid.values() for column in line}
    template = template_environment(Path(__file__).parent / "templates").get_template("report.html")
    return template.render(
        report=report,
        summary=_summary(report),
        grid=dict(sorted(grid.items())),
        columns=sorted(columns, key=lambda column: (len(column), column)),
        failure_groups=_failure_groups(report),
        meanings=MEANINGS,
        emulated_label=EMULATED_LABELS,
    )


def _text(text: str) -> str:
    """Return one line, in which nothing is markup, a link or a mention."""
    line = re.sub(r"[\\`*_\[\]<>|#&~!$]", r"\\\g<0>", printable(" ".join(text.split())))
    # GitHub links bare addresses and mentions, unless a zero-width space divides them.
    return re.sub(r"(?i)@|:(?=//)|www(?=\.)", r"\g<0>&#8203;", line)


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text)}\n{fence}"


def render_markdown(report: Report) -> str:
    parts = [f"# Matrix of {_text(report.date[:10])}", _text(_summary(report))]
    for title, rows in _failure_groups(report).items():
        parts.append(f"## {title}")
        for row in rows:
            failure = row.outcome.failure
            parts += [f"### {_text(row.outcome.name)}", _block(row.outcome.message)]
            if row.change == "still failing":
                parts.append(f"Failing since {_text(row.failing_since or '')}.")
            for finding in failure.findings if failure else ():
                advice = _text(f"{finding.message} {finding.remedy}")
                parts.append(f"Diagnosis, **{_text(finding.id)}**: {advice}")
            if failure and failure.remedy:
                parts.append(f"Remedy, **{_text(failure.id)}**: {_text(failure.remedy)}")
    table = ["| Cell | Status | Emulated | Change | Time | Details |", "|---|---|---|---|---|---|"]
    for row in report.cells:
        outcome = row.outcome
        status = f"**{outcome.status}**" if outcome.status in BAD else outcome.status
        details = _text(outcome.message.partition("\n")[0])
        emulated, seconds = "yes" if outcome.emulated else "no", format_duration(outcome.seconds)
        cells = (_text(outcome.name), status, emulated, row.change, seconds, details)
        table.append(f"| {' | '.join(cells)} |")
    parts += ["## Cells", "\n".join(table)]
    legend = [f"- {status}: {MEANINGS[status]}." for status in report.counts]
    parts.append("\n".join([*legend, f"- emulated: {EMULATED_LABELS}."]))
    if report.dropped:
        lines = (f"- Entry {_text(entry.label)}: {_text(entry.reason)}" for entry in report.dropped)
        parts += ["## Dropped as impossible", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"
