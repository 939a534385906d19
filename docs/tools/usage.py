"""Finds what the pages use: recorded files, pictures and tables. Nothing else is kept."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from repository import BENCHES, EXAMPLES, EXPERIMENTS, PICTURES, RECORDED, SHOWN_GPU

from diagrams import DIAGRAMS
from links import linked_files
from profilers import COUNTERS
from tables import TABLES, files_behind


@dataclass
class Usage:
    tables: set[str] = field(default_factory=set)
    files: set[Path] = field(default_factory=set)  # Linked, quoted, or read for a table.

    def shows_picture(self, name: str) -> bool:
        return PICTURES / f"{name}.svg" in self.files

    def recorded_files(self, gpu: str) -> set[str]:
        """The files that are read in that GPU's folder. They need not exist yet."""
        folder = RECORDED / gpu
        of_pages = {f.relative_to(folder).as_posix() for f in self.files if folder in f.parents}
        of_report_and_plots = {f"{program}.json" for program in EXPERIMENTS + BENCHES}
        # A new lesson's output must be recorded before its pages can show it.
        of_lessons = {f"{program}.txt" for program in EXAMPLES + EXPERIMENTS if gpu == SHOWN_GPU}
        return of_pages | of_report_and_plots | of_lessons


def usage_of(pages: list[Path]) -> Usage:
    usage = Usage()
    for page in pages:
        text = page.read_text(encoding="utf-8")
        tables = re.findall(r"(?m)^<!-- table: (\S+)", text)
        quoted = [f"{run}.txt" for run in re.findall(r"(?m)^<!-- output: (\S+)", text)]
        read = [file for table in tables for file in files_behind(table)]
        usage.tables.update(tables)
        usage.files.update(RECORDED / SHOWN_GPU / file for file in quoted + read)
        usage.files.update(linked_files(page))
    return usage


def unread_files(usage: Usage, recorded: Path) -> list[str]:
    return [
        f"{file}: nothing reads this file. Delete it"
        for gpu in sorted(recorded.iterdir())
        for file in sorted(gpu.rglob("*.*"))
        if file.relative_to(gpu).as_posix() not in usage.recorded_files(gpu.name)
    ]


def unused_code(usage: Usage) -> list[str]:
    read = usage.recorded_files(SHOWN_GPU)
    unused = {
        "diagrams.py": [name for name in DIAGRAMS if not usage.shows_picture(name)],
        "tables.py or counter_tables.py": [name for name in TABLES if name not in usage.tables],
        "profilers.py": [name for name in COUNTERS if f"{name}.txt" not in read],
    }
    return [
        f"no page uses {name}. Delete it from {source}"
        for source, names in unused.items()
        for name in names
    ]
