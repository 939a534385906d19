"""The pages' Markdown tables, made from the recorded files. The first row of each is its headings."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

from counter_tables import COUNTER_TABLES, Table
from plots import large_transposes
from recordings import recorded, recorded_text
from results import Row, Run, ratio
from units import percent_text, three_digits, time_text

HUGE_SHAPES = ["28001x30001", "40001x50001"]  # bench-09 is also recorded with these sizes.


def versus(run: Run, row: Row, other: str) -> float:
    """Returns the row's speed as a percentage of the row `other` of the same table and size."""
    baseline = run.beside(row, other)
    return 100 * ratio(baseline.us, row.us) if baseline else math.nan


def tuned_versus(run: Run, other: str) -> str:
    return percent_text(versus(run, next(row for row in run.rows if row.id == "tuned"), other))


ENGLISH = [
    "kernel",
    "speed compared with a device-to-device copy",
    "speed compared with NVIDIA's library",
    "char to float, 2^28 elements",
    "transpose, 8192 x 8192",
    "transpose, {} large shapes: worst case",
    "transpose, {} large shapes: geometric mean",
    "transpose, {} small shapes: worst case",
    "fp32 matrix multiplication, {} sizes from 512 to 8192: worst case",
    "fp32 matrix multiplication, {} sizes from 512 to 8192: geometric mean",
    "float sum, {} sizes from 2^10 to 2^30: worst case",
    "row softmax, {} row lengths from 128 to 32,768: worst case",
]
CHINESE = [
    "核函数",
    "相对于设备内拷贝的速度",
    "相对于 NVIDIA 库的速度",
    "char 转 float，2^28 个元素",
    "矩阵转置，8192 x 8192",
    "矩阵转置，{} 种大尺寸：最差情况",
    "矩阵转置，{} 种大尺寸：几何平均",
    "矩阵转置，{} 种小尺寸：最差情况",
    "fp32 矩阵乘法，512 到 8192 的 {} 种尺寸：最差情况",
    "fp32 矩阵乘法，512 到 8192 的 {} 种尺寸：几何平均",
    "float 求和，2^10 到 2^30 的 {} 种长度：最差情况",
    "按行 softmax，128 到 32,768 的 {} 种行长：最差情况",
]


# A goal's number of sizes, and its speed compared with a copy and with NVIDIA's library.
Goal = tuple[int, str, str]


def copy_and_transpose_goals() -> list[Goal]:
    convert, square, shapes = (recorded(f"bench-{n}") for n in ("07", "08", "09"))
    large = large_transposes(shapes)
    small = [versus(shapes, row, "cublas") for row in shapes.table("small") if row.id == "tuned"]
    of_copy = [versus(shapes, row, "memcpy") for row in large]
    of_cublas = [versus(shapes, row, "cublas") for row in large]
    return [
        (1, tuned_versus(convert, "memcpy"), f"{tuned_versus(convert, 'cub')} (CUB)"),
        (1, tuned_versus(square, "memcpy"), f"{tuned_versus(square, 'cublas')} (cuBLAS)"),
        *(
            (len(large), percent_text(summary(of_copy)), f"{summary(of_cublas):.1f}% (cuBLAS)")
            for summary in (min, geometric_mean)
        ),
        (len(small), "", f"{min(small):.1f}% (cuBLAS)"),
    ]


def all_goals() -> list[Goal]:
    matmul, reduction = recorded("bench-11"), recorded("bench-16")
    sizes = [versus(matmul, row, "cublas") for row in matmul.table("sizes") if row.id == "tuned"]
    sums, softmaxes = (
        [row.detail("percent") for row in reduction.table(f"{name}-summary")]
        for name in ("sum", "softmax")
    )
    return [
        *copy_and_transpose_goals(),
        *((len(sizes), "", f"{one(sizes):.1f}% (cuBLAS)") for one in (min, geometric_mean)),
        (len(sums), "", f"{min(sums):.1f}% (CUB)"),
        (len(softmaxes), percent_text(min(softmaxes)), ""),
    ]


def goals(labels: list[str]) -> Table:
    return [labels[:3]] + [
        [label.format(count), *cells] for label, (count, *cells) in zip(labels[3:], all_goals())
    ]


def huge_transposes() -> Table:
    rows = [[size, tuned_versus(recorded(f"bench-09-{size}"), "memcpy")] for size in HUGE_SHAPES]
    return [["size", "speed of `tuned` compared with `memcpy`"], *rows]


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


def claims(program: str) -> Table:
    table = [["goal", "result", "measured"]]
    for claim in recorded(program).claims:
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
    "goals-h100": lambda: goals(ENGLISH),
    "goals-h100-zh": lambda: goals(CHINESE),
    "huge-transposes": huge_transposes,
    "named-shapes": partial(measurements, "bench-09", "named-summary"),
    "square-matrices": partial(measurements, "bench-11", "sizes-summary"),
    "against-cupti": partial(measurements, "bench-10", "against-cupti"),
    "scorecard": scorecard,
    **{f"goal-{n}": partial(measurements, f"bench-{n}", "goal") for n in ("07", "08", "11")},
    **{f"claims-{n}": partial(claims, f"bench-{n}") for n in ("07", "08", "09", "10", "11", "16")},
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
    if name == "huge-transposes":
        return [f"bench-09-{size}.json" for size in HUGE_SHAPES]
    return ["scorecard.txt"] if name == "scorecard" else []


def markdown(name: str) -> str:
    headings, *rows = TABLES[name]()
    lines = ["| " + " | ".join(cells) + " |\n" for cells in (headings, *rows)]
    return "".join([lines[0], "|---" * len(headings) + "|\n", *lines[1:]])
