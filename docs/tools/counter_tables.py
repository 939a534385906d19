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


def whole(value: float) -> str:
    return f"{value:,.0f}"


def launches(report: Path, size: str, kernels: dict[str, str], columns: Columns) -> Table:
    """`kernels` has each row's name, and its kernel's name in the report."""
    return [["counted by Nsight Compute", *columns]] + [
        [f"`{name}`", *(text(counter(report, size, kernel, m)) for m, text in columns.values())]
        for name, kernel in kernels.items()
    ]


def conversion_traffic(report: Path) -> Table:
    kernels = [
        f"convert_{how}<{count}>" for how in ("interleaved", "consecutive") for count in (16, 128)
    ]
    columns: Columns = {"read, MB": (READ, millions), "written, MB": (WRITTEN, millions)}
    return launches(report, "128Mi", {kernel: kernel for kernel in kernels}, columns)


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
    kernels = {
        "plain tiles": "transpose_plain_tiles<64>",
        "aligned stores": "transpose_aligned_stores<64>",
    }
    metrics = {"sectors stored, millions": ("op_st.sum", 2), "read from memory, MB": (READ, 0)}
    return counted(report, "8191x8193", kernels, metrics)


def block_order(report: Path) -> Table:
    # The two steps launch the same kernel, with different grids.
    aligned, reordered = readings(report, "120001x515", "transpose_aligned_stores<64>", READ)
    return [
        ["counted at 120001x515", "aligned stores", "reordered blocks"],
        ["read from memory, MB", millions(aligned), millions(reordered)],
    ]


def empty_tiles(report: Path) -> Table:
    metrics = {
        "read from memory, MB": (READ, 0),
        "warp instructions executed, millions": ("inst_executed.sum", 0),
    }
    return counted(
        report,
        "16777259x3",
        {"plain tiles": "transpose_plain_tiles<64>", "tall": "transpose_tall<8>"},
        metrics,
    )


def sum_counters(report: Path) -> Table:
    steps = ("atomic", "tree", "shuffles", "vectorized", "tuned")
    columns: Columns = {
        "`atomicAdd` instructions": ("global_red.sum", whole),
        "shared memory instructions": ("op_shared.sum", whole),
        "all instructions": (INSTRUCTIONS, whole),
        "read, MB": (READ, millions),
        "memory throughput, of the theoretical bandwidth": (BUSY, percent_text),
    }
    return launches(report, "16Mi", {step: f"sum_{step}" for step in steps}, columns)


def slow_kernel_counters(report: Path) -> Table:
    rows = {"uncoalesced": "twice_uncoalesced", "atomics": "twice_with_atomics"}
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
    "block-order": ("09-counters-ncu", block_order),
    "empty-tiles": ("09-counters-ncu", empty_tiles),
    "slow-kernel-counters": ("12-counters-ncu", slow_kernel_counters),
    "sum-counters": ("16-counters-ncu", sum_counters),
}
