"""Holds a row against its own card's ceiling, so that cards of any speed can be compared."""

from __future__ import annotations

import math

from results import Row, Run, ratio


def roofs(run: Run) -> tuple[float, float]:
    """Lesson 11's memory roof in GB/s and its arithmetic roof in GFLOP/s, or NaN."""
    sweep = run.table("sweep") if run.lesson in ("11-roofline", "bench-11") else []
    return (
        max((row.gbps for row in sweep if row.gbps > 0), default=math.nan),
        max((row.gflops for row in sweep if row.gflops > 0), default=math.nan),
    )


def share(run: Run, row: Row) -> tuple[float, str]:
    """The row in per cent of its ceiling, and the ceiling's name. NaN if it has none."""
    if not row.cache:  # A figure of the host's, or one that shows a wrong way to time.
        return math.nan, ""
    gbps, gflops = roofs(run)
    if row.gflops > 0 and row.gbps > 0 and gflops > 0:
        return 100 * max(row.gflops / gflops, ratio(row.gbps, gbps)), "its roof"
    if "% of limit" in row.details:
        return row.details["% of limit"], "its limit"
    if row.gflops > 0:  # Memory may not be its limit.
        return math.nan, ""
    copy = run.beside(row, "memcpy")
    if copy and copy is not row:
        return 100 * ratio(row.gbps, copy.gbps), "a copy"
    return 100 * ratio(row.gbps, run.peak_gbps), "the peak"


def versus(run: Run, row: Row, other: str) -> float:
    """The row's speed in per cent of that of the row `other`, in its table and at its size."""
    rival = run.beside(row, other)
    return 100 * ratio(rival.us, row.us) if rival else math.nan
