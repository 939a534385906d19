"""The plots of a run. Each function returns None if the run does not have the data for its plot.

Tables and rows are found by their ids. A row's name is only ever used as a label.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from statistics import median

from ceilings import roofs, share
from charts import (
    LEFT,
    RIGHT,
    Axis,
    Bar,
    Guide,
    Scale,
    Series,
    bars,
    draw_labels,
    draw_legend,
    draw_series,
    draw_x_axis,
    draw_y_axis,
    drawable,
    scatter,
)
from results import Row, Run, ratio
from svg import BLACK, BLUE, GRAY, LINE_HEIGHT, ORANGE, WIDTH, Canvas, Point, wrap
from units import bytes_text, three_digits, time_text

Plot = Callable[[Run], "Canvas | None"]
COPY = "the speed of a device-to-device copy"
ROOFLINE = "the highest throughput that the roofline allows"


def measured_on(run: Run) -> str:
    return f"Measured on {run.gpu}." if run.gpu else "Measured on the CPU, without a GPU."


def sides(size: str) -> tuple[float, float]:
    """The rows and columns in a size such as "300x200". A single number is one column."""
    found = re.fullmatch(r"([0-9]+)(?:x([0-9]+))?", size)
    return (float(found[1]), float(found[2] or 1)) if found else (math.nan, math.nan)


def theoretical_bandwidth(run: Run) -> Guide:
    name = f"theoretical bandwidth of the GPU's memory: {run.peak_gbps:.0f} GB/s"
    return Guide(name, y=run.peak_gbps)


def warm_up(run: Run) -> Canvas | None:
    rows = [row for row in run.table("every-launch") if drawable(row.us)]
    kernels = [[row for row in rows if row.id == id_] for id_ in dict.fromkeys(r.id for r in rows)]
    kernels = [launches for launches in kernels if len(launches) > 1]
    if not kernels:
        return None
    canvas = Canvas("The first launch of a kernel, compared with later launches")
    canvas.paragraph(f"{measured_on(run)} Each bar is one launch.", GRAY)
    canvas.paragraph(
        "By default, a kernel is loaded onto the GPU at its first launch.", GRAY, gap=0
    )
    shown, top = 8, canvas.bottom + 90
    times = [row.us for launches in kernels for row in launches[:shown]]
    up = Scale(Axis("time to launch and synchronize (us)"), times, top + 200, top)
    draw_y_axis(canvas, up, canvas.bottom + 20, grid=False)
    canvas.line([(LEFT, up.start), (RIGHT, up.start)], GRAY)
    width = (RIGHT - LEFT) / len(kernels)
    for k, launches in enumerate(kernels):
        left, step = LEFT + k * width + 10, (width - 30) / shown
        for i, row in enumerate(launches[:shown]):
            x, y = left + i * step, up(row.us)
            canvas.box(x, y, 0.8 * step, up.start - y, BLUE if i else ORANGE)
            canvas.text(x + 0.4 * step, up.start + 12, str(i + 1), GRAY, "middle")
        name = wrap(f"launches of the kernel {launches[0].name}", width)
        canvas.text_lines(left + shown * step / 2, up.start + 24, name, "middle")
        canvas.bottom = max(canvas.bottom, up.start + 24 + LINE_HEIGHT * len(name))

        # The note goes above this kernel's tallest bar, with a line down to the first bar.
        first, later = launches[0].us, median(row.us for row in launches[1:shown])
        times_text = f"{first / later:.{0 if first > 10 * later else 1}f}"
        y = up(max(row.us for row in launches[:shown])) - 56
        canvas.line([(left, up(first)), (left, y - 8)], ORANGE, 2)
        canvas.text(left + 8, y, f"first launch: {time_text(first)}", bold=True)
        canvas.text(left + 8, y + 17, f"later launches: {time_text(later)} (median)")
        canvas.text(left + 8, y + 34, f"The first takes {times_text} times as long.", bold=True)
    return canvas


def warm_and_cold(run: Run) -> Canvas | None:
    rows = run.table("warm-or-cold")
    states = {
        "as-left": "warm cache: the previous launch used the same data",
        "after-a-read": "cold cache, flushed by reading another buffer",
        "after-memset": "cold cache, flushed by writing another buffer (memset)",
    }
    series = [
        Series(name, [(4 * sides(row.size)[0], row.gbps) for row in rows if row.id == state])
        for state, name in states.items()
    ]
    l2 = Guide(f"size of the L2 cache: {bytes_text(run.l2_bytes)}", x=run.l2_bytes)
    return scatter(
        "One kernel with a warm and a cold L2 cache",
        f"{measured_on(run)} Higher is faster.",
        Axis("size of the input", 2, bytes_text),
        Axis("effective bandwidth (GB/s)"),
        series,
        [l2, theoretical_bandwidth(run)],
    )


def transfers(run: Run) -> Canvas | None:
    def sweep(name: str, table_id: str, counted_times: int) -> Series:
        points = [(row.bytes / counted_times, row.gbps) for row in run.table(table_id)]
        best = max((gbps for _, gbps in points if gbps > 0), default=0)
        return Series(f"{name}: up to {three_digits(best)} GB/s", points)

    return scatter(
        "Effective bandwidth of small and large transfers",
        f"{measured_on(run)} Higher is faster.",
        Axis("size of the transfer", 32, bytes_text),
        Axis("effective bandwidth (GB/s)", 10),
        [
            sweep("device-to-device copy (bytes read + bytes written)", "device-copies", 2),
            sweep("host-to-device transfer from pinned memory", "pinned-uploads", 1),
        ],
        [theoretical_bandwidth(run)],
    )


def break_even(table_id: str, operation: str) -> Plot:
    names = {
        "CPU": "CPU: one core or all cores, whichever is faster",
        "round trip": "GPU, round trip: transfers to and from the GPU for every kernel",
        "kept": "GPU, data kept on the GPU: many kernels share the transfers",
    }

    def plot(run: Run) -> Canvas | None:
        rows = run.table(table_id)
        return scatter(
            f"{operation} on the CPU and on the GPU",
            f"{measured_on(run)} Lower is faster.",
            Axis("size n of the n x n matrices", 2),
            Axis("time", 10, time_text),
            [
                Series(name, [(sides(row.id)[0], row.detail(heading)) for row in rows])
                for heading, name in names.items()
            ],
        )

    return plot


def step_bars(run: Run, rows: list[Row]) -> list[Bar]:
    return [
        Bar(f"{row.name} (NVIDIA's library)", share(run, row)[0], GRAY)
        if row.id in ("cub", "cublas")
        else Bar(row.name, share(run, row)[0])
        for row in sorted(rows, key=lambda row: row.id in ("cub", "cublas"))
        if row.id != "memcpy"
    ]


def steps(table_ids: list[str], operation: str, baseline: str) -> Plot:
    """Plots the first of these tables that the run has."""

    def plot(run: Run) -> Canvas | None:
        rows = next((run.table(table_id) for table_id in table_ids if run.table(table_id)), [])
        if not rows:
            return None
        subtitle = f"{measured_on(run)} Size {rows[0].size}. Longer is faster."
        groups = [("", step_bars(run, rows))]
        return bars(f"{operation}: the speed of each step", subtitle, baseline, groups)

    return plot


matmul_steps = steps(["matmul-steps"], "Matrix multiplication", ROOFLINE)


def any_shape_steps(run: Run) -> Canvas | None:
    groups = [
        (f"{copy.size} matrix", step_bars(run, run.table(copy.table_id)))
        for copy in run.rows
        if copy.id == "memcpy"
    ]
    subtitle = f"{measured_on(run)} Longer is faster."
    return bars("Transposes of different shapes: the speed of each step", subtitle, COPY, groups)


def large_transposes(run: Run, row_id: str = "tuned") -> list[Row]:
    tables = ("named", "random", "boundaries", "huge", "one")
    return [row for row in run.rows if row.id == row_id and row.table_id in tables]


def shapes(run: Run) -> Canvas | None:
    def aspect_ratio(tick: float) -> str:
        power = round(math.log10(tick))
        return "square" if power == 0 else f"10^{power}:1" if power > 0 else f"1:10^{-power}"

    def kernel(row_id: str, name: str) -> Series:
        rows = large_transposes(run, row_id)
        return Series(name, [(ratio(*sides(r.size)), share(run, r)[0]) for r in rows], joined=False)

    return scatter(
        "Large transposes of many shapes",
        f"{measured_on(run)} Each point is one matrix. Higher is faster.",
        Axis(
            "rows : columns (wide matrices on the left, tall ones on the right)", 10, aspect_ratio
        ),
        Axis("speed (% of a device-to-device copy)"),
        [kernel("tuned", "tuned (lesson 09)"), kernel("cublas", "cublas (NVIDIA's library)")],
        [Guide("device-to-device copy of the same size", y=100)],
    )


def draw_roofs(canvas: Canvas, across: Scale, up: Scale, gbps: float, gflops: float) -> None:
    """Draws both roofs, and shades the two regions below them. The labels go above the roofs."""
    ridge = gflops / gbps
    x, y, bottom = across(ridge), up(gflops), up.start
    lowest = max(10**across.low, 10**up.low / gbps)  # Where the memory roof enters the plot.
    start = (across(lowest), up(lowest * gbps))
    canvas.polygon([(start[0], bottom), start, (x, y), (x, bottom)], "#e8f3fb")
    canvas.box(x, y, RIGHT - x, bottom - y, "#fdf1e3")
    canvas.line([start, (x, y), (RIGHT, y)], BLACK, 2)
    canvas.line([(x, y), (x, bottom)], GRAY, dashed=True)
    canvas.text(RIGHT, y - 18, f"compute roof: {gflops:.0f} GFLOP/s", anchor="end", bold=True)
    canvas.text(x - 2, y - 18, f"ridge point: {three_digits(ridge)} FLOP per byte", anchor="end")
    middle = (0.4 * start[0] + 0.6 * x - 14, 0.4 * start[1] + 0.6 * y - 8)
    canvas.text(middle[0], middle[1] - LINE_HEIGHT, "memory roof:", anchor="end", bold=True)
    canvas.text(*middle, f"{gbps:.0f} GB/s", anchor="end", bold=True)
    canvas.text(x - 10, bottom - 14, "memory-bound", anchor="end", bold=True)
    canvas.text(x + 10, bottom - 14, "compute-bound", bold=True)


def roofline(run: Run) -> Canvas | None:
    def point(row: Row) -> Point:
        return ratio(row.gflops, row.gbps), row.gflops

    sweep, elementwise, matmul = (
        [row for row in run.table(table_id) if drawable(*point(row))]
        for table_id in ("sweep", "elementwise", "matmul-steps")
    )
    points = [point(row) for row in sweep + elementwise + matmul]
    if len(points) < 2:
        return None
    names = [
        "one kernel with more and more arithmetic per element (it measures the roofs)",
        "elementwise kernels",
        "matrix multiplication kernels",
    ]
    series = [
        Series(name, [point(row) for row in rows], joined=False)
        for name, rows in zip(names, (sweep, elementwise, matmul))
    ]
    canvas = Canvas("The roofline: the limit at each arithmetic intensity")
    canvas.paragraph(f"{measured_on(run)} Higher is faster.", GRAY)
    draw_legend(canvas, series)

    # Space is left for labels: above the points, below them, and on their right.
    top, heights = canvas.bottom + 52, [y for _, y in points]
    up = Scale(Axis("throughput (GFLOP/s)", 10), [*heights, min(heights) / 3], top + 310, top)
    x_axis = Axis("arithmetic intensity (FLOP per byte)", 10)
    across = Scale(x_axis, [x for x, _ in points], LEFT, RIGHT - 150)
    draw_y_axis(canvas, up, canvas.bottom + 20, grid=False)
    ridge_x, (gbps, gflops) = WIDTH / 2, roofs(run)
    if sweep and drawable(gbps, gflops):
        draw_roofs(canvas, across, up, gbps, gflops)
        ridge_x = across(gflops / gbps)
    draw_x_axis(canvas, across, up.start)
    for rows, right in ((elementwise, max(ridge_x, 240)), (matmul, RIGHT)):
        labels = [((across(point(row)[0]), up(row.gflops)), row.name) for row in rows]
        # No label starts much above its points, so the labels stay below both roofs.
        highest = min((y for (_, y), _ in labels), default=0) - 4
        draw_labels(canvas, labels, right, max(highest, up(max(heights)) + 4), up.start - 24)
    draw_series(canvas, series, across, up)
    return canvas


# The plots of each program. The report has them all, and docs/pictures/ has those that a page shows.
PLOTS: dict[str, dict[str, Plot]] = {
    "04-warmup-repeats": {"warm-up": warm_up, "warm-and-cold": warm_and_cold},
    "05-bandwidth-limits": {"transfers": transfers},
    "06-cpu-vs-gpu": {
        "break-even-add": break_even("add-sizes", "Matrix addition"),
        "break-even-matmul": break_even("multiply-sizes", "Matrix multiplication"),
    },
    "07-memory-bound-copy": {
        "steps-convert": steps(["steps-large", "steps-small"], "Converting char to float", COPY)
    },
    "08-transpose": {"steps-transpose": steps(["steps"], "Transpose", COPY)},
    "09-transpose-any-shape": {"steps-any-shape": any_shape_steps},
    "bench-09": {"shapes": shapes},
    # Stored files of lesson 11 also have the matrix multiplication.
    "11-roofline": {"steps-matmul": matmul_steps, "roofline": roofline},
    "17-matrix-multiplication": {"steps-matmul": matmul_steps},
}
