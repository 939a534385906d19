"""The pages' Markdown tables, made from the recorded files. The first row of each is its headings."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean, median

from repository import EXPERIMENTS

from counter_tables import COUNTER_TABLES, Table
from recordings import recorded, recorded_text
from results import Row, Run
from units import percent_text, three_digits, time_text

MATMUL, TENSOR_CORES = "17-matrix-multiplication", "18-tensor-cores"


def versus(run: Run, row: Row, other: str) -> float:
    """Returns the row's speed as a percentage of the row `other` of the same table and size."""

    def us(row_id: str) -> float:  # Some benchmarks measure a row twice.
        rows = [run.beside(row, one) for one in (row_id, f"{row_id}-again")]
        return geometric_mean([one.us for one in rows if one] or [math.nan])

    return 100 * us(other) / us(row.id)


@dataclass(frozen=True)
class Headline:
    """A row of the README's table."""

    kernel: str
    lesson: str
    baseline: str
    row_id: str = "tuned"

    def speeds(self) -> dict[str, float]:
        """The lowest speed at each size that any program of the lesson has recorded."""
        programs = [name for name in EXPERIMENTS if name.startswith(self.lesson)]
        programs.append(f"bench-{self.lesson}")
        lowest: dict[str, float] = {}
        for run in map(recorded, programs):
            for row in run.rows:
                if row.id == self.row_id and run.beside(row, self.baseline):
                    speed = versus(run, row, self.baseline)
                    lowest[row.size] = min(speed, lowest.get(row.size, speed))
        return lowest


HEADLINES = [
    Headline("char to float", "07", "cub"),
    Headline("transpose", "09", "memcpy"),
    Headline("transpose", "09", "cublas"),
    Headline("float sum", "16", "cub"),
    Headline("row softmax", "16", "memcpy", row_id="fused"),
    Headline("fp32 matrix multiplication", "17", "cublas"),
    Headline("bf16 matrix multiplication", "18", "cublas"),
]
BASELINE_NAMES = {"cub": "CUB", "cublas": "cuBLAS", "memcpy": "`cudaMemcpy`"}


def goals() -> Table:
    table = [["kernel", "compared with", "sizes", "median speed", "worst speed", "at size"]]
    for one in HEADLINES:
        speeds = one.speeds()
        worst = min(speeds, key=speeds.__getitem__)
        percents = map(percent_text, (median(speeds.values()), speeds[worst]))
        table.append([one.kernel, BASELINE_NAMES[one.baseline], str(len(speeds)), *percents, worst])
    return table


def steps(program: str, table_id: str) -> Table:
    run = recorded(program)
    rows = run.table(table_id)
    table = [[f"at {rows[0].size}", "time", "GFLOP/s", "speedup over the row above", "of cuBLAS"]]
    for above, row in zip([None, *rows], rows):
        speedup = f"{above.us / row.us:.2f}x" if above else ""
        of_cublas = percent_text(versus(run, row, "cublas"))
        table.append([row.name, time_text(row.us), f"{row.gflops:.0f}", speedup, of_cublas])
    return table


def cells_of(row: Row) -> dict[str, str]:
    """The heading and the text of each column in which this row has a value."""
    speeds = {"GB/s": row.gbps, "GFLOP/s": row.gflops}
    cells = {"": row.name, "size": row.size, "cache": row.cache}
    if row.us > 0:
        cells |= {"time": time_text(row.us), "spread": percent_text(row.spread_percent)}
    cells |= {unit: three_digits(speed) for unit, speed in speeds.items() if speed > 0}
    cells |= {heading: f"{value:.1f}" for heading, value in row.details.items()}
    cells["note"] = row.note
    return {heading: text for heading, text in cells.items() if text}


def measurements(program: str, table_id: str) -> Table:
    rows = [cells_of(row) for row in recorded(program).table(table_id)]
    if not rows:
        raise LookupError(f"the recorded run of {program} has no table {table_id}")
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    return [headings, *([row.get(heading, "") for heading in headings] for row in rows)]


def claims(*programs: str) -> Table:
    table = [["goal", "result", "measured"]]
    found = {(one.id, one.occurrence): one for name in programs for one in recorded(name).claims}
    for claim in found.values():
        result = "held" if claim.held else "**not held**"
        table.append([claim.text, result if claim.applies else "does not apply", claim.evidence])
    return table


def scorecard() -> Table:
    """The totals, such as "library: 0 of 52 missed"."""
    text = recorded_text("scorecard").read_text(encoding="utf-8")
    table = [["timer", "mistakes", "correct programs"]]
    for timer in ("timer.cuh", "library"):
        totals = re.findall(rf"(?m)^  {re.escape(timer)}: (\d+ of .*)", text)
        if len(totals) != 2:
            raise LookupError(f"the recorded scorecard does not have two totals for {timer}")
        table.append([timer, *totals])
    return table


TABLES: dict[str, Callable[[], Table]] = {
    "goals-h100": goals,
    "huge-transposes": partial(measurements, "bench-09", "huge-summary"),
    "named-shapes": partial(measurements, "bench-09", "named-summary"),
    "matmul-steps": partial(steps, MATMUL, "matmul-steps"),
    "tensor-core-steps": partial(steps, TENSOR_CORES, "tensor-core-steps"),
    "tensor-sizes": partial(measurements, "bench-18", "tensor-sizes-summary"),
    "later-steps": partial(measurements, MATMUL, "later-steps-summary"),
    "square-matrices": partial(measurements, "bench-17", "sizes-summary"),
    "against-cupti": partial(measurements, "bench-10", "against-cupti"),
    "scorecard": scorecard,
    **{f"goal-{n}": partial(measurements, f"bench-{n}", "goal") for n in ("07", "08", "17")},
    **{
        f"claims-{n}": partial(claims, f"bench-{n}")
        for n in ("07", "08", "09", "10", "13", "16", "18")
    },
    "claims-11-and-17": partial(claims, "bench-11", "bench-17"),
    **{
        name: partial(table, recorded_text(report))
        for name, (report, table) in COUNTER_TABLES.items()
    },
}


def files_behind(name: str) -> list[str]:
    """The recorded files that a table reads, other than the programs' usual result files."""
    if name in COUNTER_TABLES:
        report, _ = COUNTER_TABLES[name]
        return [f"{report}.txt"]
    return ["scorecard.txt"] if name == "scorecard" else []


def markdown(name: str) -> str:
    headings, *rows = TABLES[name]()
    lines = ["| " + " | ".join(cells) + " |\n" for cells in (headings, *rows)]
    return "".join([lines[0], "|---" * len(headings) + "|\n", *lines[1:]])
