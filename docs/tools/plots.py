"""The plots of a run. Each gives None if the run lacks its data, as one without a GPU mostly does."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

from ceilings import roofs, share
from charts import Axis, Guide, Series, bars, scatter
from results import Row, Run, ratio
from svg import Canvas
from units import bytes_text, time_text

Plot = Callable[[Run], "Canvas | None"]
TIME = Axis("time", 10, time_text)


def card(run: Run) -> str:
    return run.card or "the host alone, with no GPU"


def sides(size: str) -> tuple[float, float]:
    found = re.fullmatch(r"([0-9]+)(?:x([0-9]+))?", size)
    return (float(found[1]), float(found[2] or 1)) if found else (math.nan, math.nan)


def warm_up(run: Run) -> Canvas | None:
    rows = run.table("every-launch")
    series = [
        Series(name, list(enumerate([row.us for row in rows if row.name == name][:10], 1)))
        for name in dict.fromkeys(row.name for row in rows)
    ]
    return scatter("Two kernels' first launches", card(run), Axis("launch"), TIME, series)


def warm_and_cold(run: Run) -> Canvas | None:
    rows = run.table("warm-or-cold")
    scale, unit = (
        (100 / run.peak_gbps, "% of the memory's peak") if run.peak_gbps > 0 else (1, "GB/s")
    )
    states = {
        "as-left": "warm",
        "after-a-read": "cold, by reading",
        "after-memset": "cold, by memset",
    }
    series = [
        Series(name, [(4 * sides(r.size)[0], r.gbps * scale) for r in rows if r.id == state])
        for state, name in states.items()
    ]
    guides = [Guide("the L2", [(run.l2_bytes, None), (run.l2_bytes, None)])]
    x, y = Axis("input", 2, bytes_text), Axis(unit)
    return scatter("Warm against cold", card(run), x, y, series, guides)


def transfers(run: Run) -> Canvas | None:
    series = [
        Series("copies on the card", [(r.bytes / 2, r.gbps) for r in run.table("device-copies")]),
        Series("pinned uploads", [(r.bytes, r.gbps) for r in run.table("pinned-uploads")]),
    ]
    guides = [Guide("the memory's peak", [(None, run.peak_gbps), (None, run.peak_gbps)])]
    x, y = Axis("size of the transfer", 32, bytes_text), Axis("GB/s", 10)
    return scatter("The rate of a transfer, by its size", card(run), x, y, series, guides)


def break_even(table: str, title: str) -> Plot:
    def plot(run: Run) -> Canvas | None:
        columns = {"CPU": "CPU", "round trip": "GPU, round trip", "kept": "GPU, data kept"}
        series = [
            Series(name, [(sides(row.name)[0], row.detail(column)) for row in run.table(table)])
            for column, name in columns.items()
        ]
        return scatter(
            f"{title}: the lower line wins", card(run), Axis("side of the matrix", 2), TIME, series
        )

    return plot


def ladder(tables: list[str], title: str, ceiling: str) -> Plot:
    """The first of these tables that the run has."""

    def plot(run: Run) -> Canvas | None:
        rows = next((run.table(table) for table in tables if run.table(table)), [])
        groups = [(row.name, [share(run, row)[0]]) for row in rows if row.id != "memcpy"]
        return (
            bars(title, f"{card(run)}, size {rows[0].size}", ceiling, [""], groups)
            if rows
            else None
        )

    return plot


def any_shape_ladder(run: Run) -> Canvas | None:
    names = ["plain tiles", "whole sectors", "across", "tuned", "cublas"]
    copies = [row for row in run.rows if row.id == "memcpy"]

    def percent(copy: Row, name: str) -> float:
        row = run.beside(copy, name.replace(" ", "-"))
        return share(run, row)[0] if row else math.nan

    groups = [(copy.size, [percent(copy, name) for name in names]) for copy in copies]
    return bars("Any shape, step by step", card(run), "a plain copy", names, groups)


def large_transposes(run: Run, name: str = "tuned") -> list[Row]:
    return [row for row in run.rows if row.id == name and row.table_id != "small"]


def shapes(run: Run) -> Canvas | None:
    def aspect(tick: float) -> str:
        return f"1e{math.log10(tick):.0f}" if tick != 1 else "square"

    series = [
        Series(
            name,
            [(ratio(*sides(r.size)), share(run, r)[0]) for r in large_transposes(run, name)],
            joined=False,
        )
        for name in ("tuned", "cublas")
    ]
    x, y = (
        Axis("rows for each column: wide on the left, tall on the right", 10, aspect),
        Axis("% of a plain copy"),
    )
    return scatter("Large transposes of every shape", card(run), x, y, series)


def roofline(run: Run) -> Canvas | None:
    gbps, gflops = roofs(run)
    sweep = [(row.detail("ops/byte"), row.gflops) for row in run.table("sweep")]
    kernels = run.table("elementwise") + run.table("matmul-steps")
    spots = [(ratio(row.gflops, row.gbps), row.gflops) for row in kernels]
    least = min((x for x, _ in spots + sweep if x > 0), default=math.nan)
    roof = Guide(
        "the roofs", [(least, least * gbps), (ratio(gflops, gbps), gflops), (None, gflops)]
    )
    series = [
        Series("more and more multiply-adds", sweep, joined=False),
        Series("kernels", spots, joined=False, labels=[row.name for row in kernels]),
    ]
    return scatter(
        "The roofline",
        card(run),
        Axis("operations a byte", 10),
        Axis("GFLOP/s", 10),
        series,
        [roof],
    )


# For each program, its plots by the names of their files.
PLOTS: dict[str, dict[str, Plot]] = {
    "04-warmup-repeats": {"warm-up": warm_up, "warm-and-cold": warm_and_cold},
    "05-bandwidth-limits": {"transfers": transfers},
    "06-cpu-vs-gpu": {
        "break-even-add": break_even("add-sizes", "Adds of each size"),
        "break-even-product": break_even("multiply-sizes", "Products of each size"),
    },
    "07-memory-bound-copy": {
        "ladder-convert": ladder(
            ["steps-large", "steps-small"], "Char to float, step by step", "a plain copy"
        )
    },
    "08-transpose": {
        "ladder-transpose": ladder(["steps"], "The transpose, step by step", "a plain copy")
    },
    "09-transpose-any-shape": {"ladder-any-shape": any_shape_ladder},
    "bench-09": {"shapes": shapes},
    "11-roofline": {
        "ladder-product": ladder(["matmul-steps"], "The product, step by step", "its roof"),
        "roofline": roofline,
    },
}
