"""Lays the reader's runs out beside the recorded ones, as one HTML page."""

from __future__ import annotations

import math
from dataclasses import dataclass
from html import escape
from pathlib import Path

import svg
from ceilings import share
from charts import bars
from plots import PLOTS, sides
from results import Claim, Row, Run
from units import bytes_text, percent_text, three_digits, time_text

# What the first chart shows: its label, the lesson, and the ids of the table and the row.
HEADLINES = [
    ("a copy, of the peak", "05-bandwidth-limits", "device-memory", "memcpy"),
    ("char to float, of a copy", "07-memory-bound-copy", "steps-large", "tuned"),
    ("square transpose, of a copy", "08-transpose", "steps", "tuned"),
    ("odd transpose, of a copy", "09-transpose-any-shape", "odd", "tuned"),
    ("tall transpose, of a copy", "09-transpose-any-shape", "tall", "tuned"),
    ("product, of its roof", "11-roofline", "matmul-steps", "tuned"),
]


@dataclass(frozen=True)
class Column:
    label: str  # Whose run it is, and on what.
    run: Run
    is_recorded: bool


def tag(name: str, inside: str, look: str = "") -> str:
    """`inside` is HTML. Text from a file goes through `text`."""
    return f'<{name} class="{look}">{inside}</{name}>' if look else f"<{name}>{inside}</{name}>"


def text(name: str, words: str, look: str = "") -> str:
    return tag(name, escape(words), look)


def table(headings: list[str], rows: list[list[str]]) -> str:
    head = tag("tr", "".join(text("th", heading) for heading in headings))
    body = "\n".join(tag("tr", "".join(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", head + body), "scrolls")


def machines(columns: list[Column]) -> str:
    rows = []
    for label in dict.fromkeys(column.label for column in columns):
        runs = [column.run for column in columns if column.label == label]
        first, held = runs[0], [claim.held for run in runs for claim in run.claims]
        no_peak = "unknown" if first.card else ""
        facts = [
            label,
            f"{first.peak_gbps:.0f} GB/s" if first.peak_gbps > 0 else no_peak,
            bytes_text(first.l2_bytes) if first.l2_bytes > 0 else "",
            f"CUDA {first.cuda}" + (", a debug build" if any(run.debug for run in runs) else ""),
            f"{sum(held)} of {len(held)}",
        ]
        rows.append([escape(fact) for fact in facts])
    return table(["run", "memory's peak", "L2", "built with", "claims held"], rows)


def notices(columns: list[Column]) -> str:
    yours = [column.run for column in columns if not column.is_recorded]
    causes = dict.fromkeys(run.no_gpu_cause or "none was found" for run in yours if not run.card)
    notes = [
        f"You ran without a GPU: {cause}. The figures marked 'no GPU' are your host's, and ours are marked 'Recorded'."
        for cause in causes
    ]
    notes += [
        f"WRONG: '{row.name}' in {run.path.name} has no figure, as {row.fault}."
        for run in yours
        for row in run.rows
        if row.fault
    ]
    return "".join(text("p", note, "notice") for note in notes)


def is_comparable(row: Row, label: str) -> bool:
    """False for a run with --cache warm, or with a --size that is not the shape in the label."""
    rows, cols = sides(row.size)
    return row.cache == "cold" and (rows == cols or not label.startswith("square"))


def at_a_glance(columns: list[Column]) -> str:
    labels = list(dict.fromkeys(column.label for column in columns if column.run.card))

    def percent(label: str, what: str, lesson: str, table_id: str, row_id: str) -> float:
        runs = [c.run for c in columns if (c.label, c.run.lesson) == (label, lesson)]
        rows = [
            (run, row)
            for run in runs
            for row in run.table(table_id)
            if row.id == row_id and is_comparable(row, what)
        ]
        return share(*rows[0])[0] if rows else math.nan

    groups = [
        (what, [percent(label, what, *where) for label in labels]) for what, *where in HEADLINES
    ]
    chart = bars("At a glance", "Each card against its own ceiling", "the ceiling", labels, groups)
    return tag("figure", chart.svg(with_style=False)) if chart else ""


def plots(columns: list[Column]) -> str:
    panels = ""
    for plot in PLOTS.get(columns[0].run.lesson, {}).values():
        figures = [
            tag(
                "figure",
                text("figcaption", column.label) + canvas.svg(with_style=False),
                "" if column.is_recorded else "yours",
            )
            for column in columns
            if (canvas := plot(column.run))
        ]
        panels += tag("div", "".join(figures), "beside")
    return panels


def claims(columns: list[Column]) -> str:
    def verdict(column: Column, first: Claim) -> str:
        claim = next(
            (c for c in column.run.claims if (c.id, c.turn) == (first.id, first.turn)), None
        )
        if claim is None:
            found = text("span", "not tested", "soft")
        else:
            found = text("b", "held", "good") if claim.held else text("b", "NOT HELD", "bad")
            found += " " + escape(claim.evidence)
            found += text("small", f"Its words: {claim.text}") if claim.text != first.text else ""
            found += text("small", f"Likely reason: {claim.reason}") if claim.reason else ""
        return tag(
            "div", text("small", column.label) + found, "" if column.is_recorded else "yours"
        )

    firsts: dict[tuple[str, int], Claim] = {}
    for claim in (claim for column in columns for claim in column.run.claims):
        firsts.setdefault((claim.id, claim.turn), claim)
    return "".join(
        text("p", first.text, "claim")
        + tag("div", "".join(verdict(c, first) for c in columns), "beside verdicts")
        for first in firsts.values()
    )


def figures_in(run: Run, row: Row | None, heading: str, title: str) -> str:
    if row is None:
        return ""
    if row.fault:
        return text("b", "WRONG", "bad") + text("small", row.fault)
    percent, ceiling = share(run, row)
    parts = [own for own, shown in ((row.table, title), (row.name, heading)) if own != shown]
    parts += [time_text(row.us)] if row.us >= 0 else []
    parts += [
        f"{three_digits(rate)} {unit}"
        for rate, unit in ((row.gbps, "GB/s"), (row.gflops, "GFLOP/s"))
        if rate > 0
    ]
    parts += [f"{name}: {three_digits(v)}" for name, v in row.details.items() if not math.isnan(v)]
    parts += [words for words in (row.size and f"size {row.size}", row.cache, row.note) if words]
    lead = text("b", f"{percent_text(percent)} of {ceiling}") + "<br>" if percent > 0 else ""
    return lead + escape(", ".join(parts)) + "".join(text("small", words) for words in row.warnings)


def figures(columns: list[Column]) -> str:
    rows = [{row.key: row for row in column.run.rows} for column in columns]
    keys = dict.fromkeys(key for one in rows for key in one)
    titles: dict[str, str] = {}
    for row in (row for column in columns for row in column.run.rows):
        titles.setdefault(row.table_id, row.table)

    def cells(key: tuple[str, str, int]) -> list[str]:
        name = next(one[key].name for one in rows if key in one)
        return [
            escape(name),
            *(
                figures_in(c.run, one.get(key), name, titles[key[0]])
                for c, one in zip(columns, rows)
            ),
        ]

    headings = ["", *(column.label for column in columns)]
    tables = "".join(
        text("h4", title) + table(headings, [cells(key) for key in keys if key[0] == table_id])
        for table_id, title in titles.items()
    )
    # They are folded if a plot shows the reader's figures, or if there are none.
    yours = [column.run for column in columns if not column.is_recorded]
    plotted = any(plot(run) for run in yours for plot in PLOTS.get(run.lesson, {}).values())
    opened = " open" if yours and not plotted else ""
    return f"<details{opened}><summary>Every figure</summary>{tables}</details>"


def section(number: int, columns: list[Column]) -> str:
    yours = [column.run for column in columns if not column.is_recorded]
    notes = [] if yours else [text("p", "You have no result file for this lesson.", "notice")]
    notes += [
        text(
            "p",
            f"From {run.path.name}."
            + (f" Skipped for want of a GPU: {'; '.join(run.skipped)}." if run.skipped else ""),
            "soft",
        )
        for run in yours
    ]
    heading = f'<h2 id="part-{number}">{escape(columns[0].run.lesson)}</h2>'
    return tag(
        "section", "\n".join([heading, *notes, plots(columns), claims(columns), figures(columns)])
    )


def page(columns: list[Column]) -> str:
    lessons = sorted({column.run.lesson for column in columns})
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8") + svg.STYLE
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            "<title>CUDA Stopwatch: your card beside ours</title>",
            tag("style", style),
            "<h1>Your card beside ours</h1>",
            notices(columns),
            machines(columns),
            at_a_glance(columns),
            tag(
                "nav",
                " ".join(
                    f'<a href="#part-{k}">{escape(name)}</a>' for k, name in enumerate(lessons)
                ),
            ),
            *(
                section(k, [c for c in columns if c.run.lesson == name])
                for k, name in enumerate(lessons)
            ),
            "</html>\n",
        ]
    )
