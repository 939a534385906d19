"""Builds the HTML page that shows the user's runs next to the recorded runs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from html import escape
from pathlib import Path

from ceilings import CEILING_NAMES, share
from charts import Bar, bars
from plots import PLOTS, sides
from results import Claim, Row, Run
from svg import BLUE, GRAY, Canvas
from sweeps import sweep_plots
from units import bytes_text, percent_text, three_digits, time_text

ANY_PROGRAM = ""  # For a table that more than one lesson has written.
# The groups of the first chart: a heading, the lesson, and the ids of the table and the row.
HEADLINES = [
    (
        "Device-to-device copy (100% = the theoretical bandwidth)",
        "05-bandwidth-limits",
        "device-memory",
        "memcpy",
    ),
    (
        "Converting char to float (100% = a device-to-device copy)",
        "07-memory-bound-copy",
        "steps-large",
        "tuned",
    ),
    ("Square transpose (100% = a device-to-device copy)", "08-transpose", "steps", "tuned"),
    (
        "Transpose with odd sizes (100% = a device-to-device copy)",
        "09-transpose-any-shape",
        "odd",
        "tuned",
    ),
    (
        "Transpose of a tall matrix (100% = a device-to-device copy)",
        "09-transpose-any-shape",
        "tall",
        "tuned",
    ),
    ("Matrix multiplication (100% = the roofline)", ANY_PROGRAM, "matmul-steps", "tuned"),
    ("Tensor cores (100% = their measured limit)", "18-tensor-cores", "tensor-core-steps", "tuned"),
    ("Sum of an array (100% = a device-to-device copy)", "16-reduction", "steps-large", "tuned"),
    ("Row softmax (100% = a device-to-device copy)", "16-reduction", "softmax", "fused"),
]
# How a report begins, in this release and in the earlier ones.
FIRST_LINES = r'<!doctype html>\s*<html lang="en">(\s*<meta [^>]*>)*\s*<title>CUDA Stopwatch: your '
INTRODUCTION = (
    "Each lesson below shows your results next to results that were recorded for the course."
    " The sections named 'bench' have the speed goals of the lesson with that number."
    " A claim is a statement that a lesson tests on each GPU: it held, did not hold, or does not apply to that GPU."
    " The unit 'us' means microseconds."
)


@dataclass(frozen=True)
class Column:
    label: str  # For example, "Yours: Tesla T4".
    run: Run
    is_recorded: bool


def tag(name: str, inside: str, css_class: str = "") -> str:
    """`inside` must be HTML. For text from a file, use `text`, which escapes it."""
    return (
        f'<{name} class="{css_class}">{inside}</{name}>'
        if css_class
        else f"<{name}>{inside}</{name}>"
    )


def text(name: str, words: str, css_class: str = "") -> str:
    return tag(name, escape(words), css_class)


def table(headings: list[str], rows: list[list[str]]) -> str:
    head = tag("tr", "".join(text("th", heading) for heading in headings))
    body = "\n".join(tag("tr", "".join(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", head + body), "scrolls")


def machines(columns: list[Column]) -> str:
    rows = []
    for label in dict.fromkeys(column.label for column in columns):
        runs = [column.run for column in columns if column.label == label]
        first = runs[0]
        no_peak = "unknown" if first.gpu else ""
        facts = [
            label,
            f"{first.peak_gbps:.0f} GB/s" if first.peak_gbps > 0 else no_peak,
            bytes_text(first.l2_bytes) if first.l2_bytes > 0 else "",
            f"CUDA {first.cuda}" + (", Debug build" if any(run.debug for run in runs) else ""),
        ]
        rows.append([escape(fact) for fact in facts])
    return table(["run", "theoretical bandwidth", "L2 cache", "built with"], rows)


def notices(columns: list[Column], failures: list[str]) -> str:
    yours = [column.run for column in columns if not column.is_recorded]
    causes = dict.fromkeys(run.no_gpu_cause or "none was found" for run in yours if not run.gpu)
    notes = [
        f"You ran without a GPU: {cause}. Results marked 'no GPU' were measured on your CPU."
        " Results marked 'Recorded' come with the course and were not measured on your machine."
        for cause in causes
    ]
    notes += [
        f"WRONG: '{row.name}' in {run.path.name} has no time, because its result is incorrect: {row.fault}."
        for run in yours
        for row in run.rows
        if row.fault
    ]
    if not any(column.is_recorded for column in columns):
        notes.append("No recorded runs were found, so this page shows only your results.")
    return "".join(text("p", note, "notice") for note in failures + notes)


def misses(columns: list[Column], links: dict[str, str]) -> str:
    """Lists the claims that did not hold, under the label of their runs. The user's come first."""
    parts = []
    for label in dict.fromkeys(column.label for column in columns):
        runs = [column.run for column in columns if column.label == label]
        tested = sum(claim.applies for run in runs for claim in run.claims)
        missed = [
            tag(
                "li",
                f"{links[run.lesson]}: {escape(claim.text)}"
                + text("small", f"Measured: {claim.evidence}" if claim.evidence else "")
                + text("small", f"Likely reason: {claim.reason}" if claim.reason else ""),
            )
            for run in runs
            for claim in run.claims
            if claim.failed
        ]
        count = f"{len(missed)} of {tested} claims and speed goals did not hold."
        if not missed:
            count = f"Every tested claim held ({tested})." if tested else "No claim was tested."
        parts.append(tag("p", text("b", f"{label}.") + " " + count))
        parts += [tag("ul", "".join(missed))] if missed else []
    return "".join(parts)


def is_comparable(row: Row, label: str) -> bool:
    """False if the run used --cache warm, or a --size with another shape than the label says."""
    rows, cols = sides(row.size)
    return row.cache == "cold" and (rows == cols or not label.startswith("Square"))


def summary_chart(columns: list[Column]) -> str:
    colors = {c.label: GRAY if c.is_recorded else BLUE for c in columns if c.run.gpu}

    def percent(label: str, what: str, lesson: str, table_id: str, row_id: str) -> float:
        runs = [
            c.run for c in columns if c.label == label and lesson in (ANY_PROGRAM, c.run.lesson)
        ]
        rows = [
            (run, row)
            for run in runs
            for row in run.table(table_id)
            if row.id == row_id and is_comparable(row, what)
        ]
        return share(*rows[0])[0] if rows else math.nan

    groups = [
        (what, [Bar(label, percent(label, what, *where), color) for label, color in colors.items()])
        for what, *where in HEADLINES
    ]
    subtitle = "Each GPU is compared with its own limits. Longer is better."
    chart = bars("Summary: the tuned kernels on each GPU", subtitle, "the GPU's own limit", groups)
    return tag("figure", chart.svg()) if chart else ""


def figure(column: Column, canvas: Canvas) -> str:
    inside = text("figcaption", column.label) + canvas.svg()
    return tag("figure", inside, "" if column.is_recorded else "yours")


def plots(columns: list[Column]) -> str:
    panels = [
        [figure(column, canvas) for column in columns if (canvas := plot(column.run))]
        for plot in PLOTS.get(columns[0].run.lesson, {}).values()
    ]
    sweeps = [figure(column, canvas) for column in columns for canvas in sweep_plots(column.run)]
    panels += [sweeps] if sweeps else []
    return "".join(tag("div", "".join(figures), "beside") for figures in panels)


def claims(columns: list[Column]) -> str:
    by_key = {
        column.run: {(claim.id, claim.occurrence): claim for claim in column.run.claims}
        for column in columns
    }

    def verdict(column: Column, first: Claim) -> str:
        claim = by_key[column.run].get((first.id, first.occurrence))
        if claim is None:
            found = text("span", "not tested", "soft")
        else:
            found = text("b", "held", "good") if claim.held else text("b", "NOT HELD", "bad")
            if not claim.applies:
                found = text("b", "does not apply here", "soft")
            found += " " + escape(claim.evidence)
            found += (
                text("small", f"Worded in this run as: {claim.text}")
                if claim.text != first.text
                else ""
            )
            label = "Likely reason: " if claim.applies else ""
            found += text("small", label + claim.reason) if claim.reason else ""
        return tag(
            "div", text("small", column.label) + found, "" if column.is_recorded else "yours"
        )

    firsts: dict[tuple[str, int], Claim] = {}
    for claim in (claim for column in columns for claim in column.run.claims):
        firsts.setdefault((claim.id, claim.occurrence), claim)
    return "".join(
        text("p", first.text, "claim")
        + tag("div", "".join(verdict(c, first) for c in columns), "beside verdicts")
        for first in firsts.values()
    )


def measurements_in(run: Run, row: Row | None, heading: str, title: str) -> str:
    if row is None:
        return ""
    if row.fault:
        return text("b", "WRONG", "bad") + text("small", row.fault)
    percent, ceiling = share(run, row)
    parts = [own for own, shown in ((row.table, title), (row.name, heading)) if own != shown]
    parts += [time_text(row.us)] if row.us >= 0 else []
    parts += [
        f"{three_digits(value)} {unit}"
        for value, unit in ((row.gbps, "GB/s"), (row.gflops, "GFLOP/s"))
        if value > 0
    ]
    parts += [f"{name}: {three_digits(v)}" for name, v in row.details.items() if not math.isnan(v)]
    settings = (row.size and f"size {row.size}", row.cache and f"{row.cache} cache", row.note)
    parts += [words for words in settings if words]
    lead = ""
    if percent > 0:
        lead = text("b", f"{percent_text(percent)} of {CEILING_NAMES[ceiling]}") + "<br>"
    notes = "".join(text("small", words) for words in row.causes + row.warnings)
    return lead + escape(", ".join(parts)) + notes


def measurements(columns: list[Column]) -> str:
    rows = [{row.key: row for row in column.run.rows} for column in columns]
    keys: dict[str, dict[tuple[str, str, int], None]] = {}  # Of each table, in order.
    titles: dict[str, str] = {}
    for row in (row for column in columns for row in column.run.rows):
        titles.setdefault(row.table_id, row.table)
        keys.setdefault(row.table_id, {})[row.key] = None

    def cells(key: tuple[str, str, int]) -> list[str]:
        name = next(one[key].name for one in rows if key in one)
        return [
            escape(name),
            *(
                measurements_in(c.run, one.get(key), name, titles[key[0]])
                for c, one in zip(columns, rows)
            ),
        ]

    headings = ["", *(column.label for column in columns)]
    tables = "".join(
        text("h4", title) + table(headings, [cells(key) for key in keys[table_id]])
        for table_id, title in titles.items()
    )
    # The tables start open only if the user has results that no plot shows.
    yours = [column.run for column in columns if not column.is_recorded]
    plotted = any(plot(run) for run in yours for plot in PLOTS.get(run.lesson, {}).values())
    only_sweeps = all(run.rows and all(row.axes for row in run.rows) for run in yours)
    opened = " open" if yours and not plotted and not only_sweeps else ""
    return f"<details{opened}><summary>All measurements</summary>{tables}</details>"


def section(number: int, columns: list[Column]) -> str:
    yours = [column.run for column in columns if not column.is_recorded]
    notes = [] if yours else [text("p", "You have no result file for this program.", "notice")]
    notes += [
        text(
            "p",
            f"Your results are from {run.path.name}."
            + (
                f" These parts were skipped because they need a GPU: {'; '.join(run.skipped)}."
                if run.skipped
                else ""
            ),
            "soft",
        )
        for run in yours
    ]
    heading = f'<h2 id="part-{number}">{escape(columns[0].run.lesson)}</h2>'
    return tag(
        "section",
        "\n".join([heading, *notes, plots(columns), claims(columns), measurements(columns)]),
    )


def page(columns: list[Column], failures: list[str]) -> str:
    """`failures` has one sentence for each of the user's runs that failed."""
    lessons = sorted({column.run.lesson for column in columns})
    links = {name: f'<a href="#part-{k}">{escape(name)}</a>' for k, name in enumerate(lessons)}
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            "<title>CUDA Stopwatch: your GPU compared with the recorded GPUs</title>",
            tag("style", style),
            "<h1>Your GPU compared with the recorded GPUs</h1>",
            "<h2>What did not hold</h2>",
            notices(columns, failures),
            misses(columns, links),
            "<h2>Overview</h2>",
            text("p", INTRODUCTION),
            machines(columns),
            summary_chart(columns),
            tag("nav", " ".join(links.values())),
            *(
                section(k, [c for c in columns if c.run.lesson == name])
                for k, name in enumerate(lessons)
            ),
            "</html>\n",
        ]
    )
