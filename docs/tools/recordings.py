"""Reads the recorded runs, and the recorded reports of Nsight Compute."""

from __future__ import annotations

import re
from pathlib import Path

from repository import RECORDED, SHOWN_GPU

from results import Run, load

PREFIXES = {"Kbyte": 1e3, "Mbyte": 1e6, "Gbyte": 1e9}


def recorded(program: str) -> Run:
    return load(RECORDED / SHOWN_GPU / f"{program}.json")


def recorded_text(name: str) -> Path:
    return RECORDED / SHOWN_GPU / f"{name}.txt"


def readings(report: Path, size: str, kernel: str, metric: str) -> list[float]:
    """Returns a metric's value for each entry of the kernel, in the run with that --size.

    `size` is empty for a run without that flag.
    `metric` is the end of the metric's name. An entry is one launch. In a summary report, it is all
    launches that have the same grid, and its value is their mean, which is the last column.
    """
    flag = f"--size {re.escape(size)}" if size else ""
    run = re.search(rf"{flag}\n(?:(?: .*)?\n)*", report.read_text(encoding="utf-8"))
    heading = rf"\n  (?:void )?{re.escape(kernel)}\(.*\n"
    line = rf"(?:    .*\n)*?    \S*{re.escape(metric)} +(?:([^\d\s]+) +)?([\d., ]+)"
    found = re.findall(heading + line, run[0] if run else "")
    if not found:
        raise LookupError(f"{report} has no {metric} for {kernel} at {size}")
    return [PREFIXES.get(unit, 1) * float(row.split()[-1].replace(",", "")) for unit, row in found]


def counter(report: Path, size: str, kernel: str, metric: str) -> float:
    return readings(report, size, kernel, metric)[0]
