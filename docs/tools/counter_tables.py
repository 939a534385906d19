"""The pages' tables of Nsight Compute's counters. The first row of each is its headings."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from profilers import BUSY, INSTRUCTIONS, READ, WRITTEN
from recordings import counter, readings, recorded
from units import percent_text

Table = list[list[str]]
Columns = dict[str, tuple[str, Callable[[float], str]]]  # Each heading, its metric and its format.


def millions(value: float, decimals: int = 0) -> str:
    return f"{value / 1e6:,.{decimals}f}"


def conversion_traffic(report: Path) -> Table:
    kernels = [
        f"convert_{how}<{count}>" for how in ("interleaved", "consecutive") for count in (16, 128)
    ]
    return [["kernel", "read, MB", "written, MB"]] + [
        [
            f"`{kernel}`",
            *(millions(counter(report, "128Mi", kernel, m)) for m in (READ, WRITTEN)),
        ]
        for kernel in kernels
    ]


def predicted_and_counted(report: Path) -> Table:
    counts = ("sectors per load", "sectors per store", "wavefronts per shared load")
    table = [["kernel", *(f"{count}: predicted, measured" for count in counts)]]
    for row in recorded("08-transpose").rows:
        if row.id not in ("naive", "coalesced", "padded", "tuned"):
            continue
        loads, stores, wavefronts, instructions = (
            counter(report, "2048", f"transpose_{row.id}", metric)
            for metric in ("op_ld.ratio", "op_st.ratio", "mem_shared_op_ld.sum", "op_shared_ld.sum")
        )
        table.append(
            [
                f"`{row.name}`",
                f"{row.detail('load'):g}, {loads:.2f}",
                f"{row.detail('store'):g}, {stores:.2f}",
                f"{row.detail('conflict'):g}, {wavefronts / instructions:.2f}"
                if instructions
                else "",
            ]
        )
    return table


def counted(
    report: Path, size: str, kernels: dict[str, str], metrics: dict[str, tuple[str, int]]
) -> Table:
    """Lesson 09's counters, in millions. A metric comes with its number of decimals."""
    return [[f"counted at {size}", *kernels]] + [
        [
            name,
            *(millions(counter(report, size, k, metric), decimals) for k in kernels.values()),
        ]
        for name, (metric, decimals) in metrics.items()
    ]


def split_sectors(report: Path) -> Table:
    kernels = {"plain tiles": "transpose_tiles<64, 0>", "aligned stores": "transpose_tiles<64, 8>"}
    metrics = {"sectors stored, millions": ("op_st.sum", 2), "read from memory, MB": (READ, 0)}
    return counted(report, "8191x8193", kernels, metrics)


def block_order(report: Path) -> Table:
    # Three steps launch this kernel equally often, in turn: aligned stores, reordered blocks, tuned.
    read = readings(report, "120001x515", "transpose_tiles<64, 8>", READ)
    return [
        ["counted at 120001x515", "aligned stores", "reordered blocks"],
        ["read from memory, MB", millions(read[0]), millions(read[len(read) // 2])],
    ]


def empty_tiles(report: Path) -> Table:
    metrics = {
        "read from memory, MB": (READ, 0),
        "warp instructions executed, millions": ("inst_executed.sum", 0),
    }
    return counted(
        report,
        "16777259x3",
        {"plain tiles": "transpose_tiles<64, 0>", "tall": "transpose_tall<8>"},
        metrics,
    )


def largest_transposes(report: Path) -> Table:
    table = [
        [
            "size",
            "read, MB",
            "written, MB",
            "memory throughput, as a percentage of the theoretical bandwidth",
        ]
    ]
    for size in ("8191x8193", "40001x50001"):
        read, written, busy = (
            counter(report, size, "transpose_tiles<64, 8>", m)
            for m in (READ, WRITTEN, "sustained_elapsed")
        )
        table.append([size, millions(read), millions(written), percent_text(busy)])
    return table


def short_kernels(report: Path) -> Table:
    rows = [row for row in recorded("bench-10").rows if row.cache == "cold"]
    # The report has the first launch with each grid: the shortest wait, and then each copy.
    names = [rows[0].name, *dict.fromkeys(row.name for row in rows if row.id.startswith("copies"))]
    profiled = [
        us
        for kernel in ("known_length", "copy_quads")
        for us in readings(report, "", kernel, "gpu__time_duration.sum")
    ]
    traced = [row for row in rows if row.table_id == "against-cupti"]
    us = {row.name: (row.us, row.detail("CUPTI")) for row in traced}
    return [["kernel, cold cache", "events, us", "CUPTI, us", "Nsight Compute, us"]] + [
        [name, *(f"{x:.2f}" for x in (*us[name], ncu))] for name, ncu in zip(names, profiled)
    ]


def whole(value: float) -> str:
    return f"{value:,.0f}"


def launches(report: Path, size: str, rows: dict[str, tuple[str, int]], columns: Columns) -> Table:
    """A row is a kernel, and the number of its entry in the report."""
    return [["counted by Nsight Compute", *columns]] + [
        [name, *(text(readings(report, size, kernel, m)[entry]) for m, text in columns.values())]
        for name, (kernel, entry) in rows.items()
    ]


def sum_counters(report: Path) -> Table:
    steps = ("atomic", "tree", "shuffles", "vectorized", "tuned")
    columns: Columns = {
        "`atomicAdd` instructions": ("global_red.sum", whole),
        "shared memory instructions": ("op_shared.sum", whole),
        "all instructions": (INSTRUCTIONS, whole),
        "read, MB": (READ, millions),
        "memory throughput, of the theoretical bandwidth": (BUSY, percent_text),
    }
    return launches(report, "16Mi", {f"`{s}`": (f"sum_{s}", 0) for s in steps}, columns)


def slow_kernel_counters(report: Path) -> Table:
    rows = {"`uncoalesced`": ("twice_uncoalesced", 0), "`atomics`": ("twice_with_atomics", 0)}
    columns: Columns = {
        "`sectors_per_request`, loads": ("op_ld.ratio", whole),
        "`op_red`": ("op_red.sum", whole),
        "`dram__bytes`, MB": ("dram__bytes.sum", millions),
    }
    return launches(report, "", rows, columns)


# Each table, the report of profilers.py that it reads, and its function.
COUNTER_TABLES: dict[str, tuple[str, Callable[[Path], Table]]] = {
    "conversion-traffic": ("07-traffic-ncu", conversion_traffic),
    "predicted-and-counted": ("08-counters-ncu", predicted_and_counted),
    "split-sectors": ("09-counters-ncu", split_sectors),
    "block-order": ("09-order-ncu", block_order),
    "empty-tiles": ("09-counters-ncu", empty_tiles),
    "largest-transposes": ("09-limit-ncu", largest_transposes),
    "short-kernels": ("10-durations-ncu", short_kernels),
    "slow-kernel-counters": ("12-counters-ncu", slow_kernel_counters),
    "sum-counters": ("16-counters-ncu", sum_counters),
}
