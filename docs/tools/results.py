"""Reads the lessons' result files. docs/result-format.md describes them."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ids

ROOT = Path(__file__).resolve().parents[2]
RECORDED = ROOT / "docs" / "results"
FORMAT = 1


class BadFile(Exception):
    """Its message names the file and the cause."""


@dataclass(frozen=True)
class Row:
    """A figure that is missing is NaN, and a text that is missing is empty."""

    table_id: str
    id: str
    turn: int  # 2 for the second row of its table that has this id.
    table: str
    name: str
    size: str
    cache: str
    note: str
    fault: str
    us: float
    floor_us: float
    bytes: float
    gbps: float
    gflops: float
    details: dict[str, float]
    warnings: list[str]

    @property
    def key(self) -> tuple[str, str, int]:
        """What matches it with the same row of another run."""
        return self.table_id, self.id, self.turn

    def detail(self, heading: str) -> float:
        return self.details.get(heading, math.nan)


@dataclass(frozen=True)
class Claim:
    id: str
    turn: int
    text: str
    held: bool
    evidence: str
    reason: str


@dataclass(frozen=True)
class Run:
    path: Path
    lesson: str
    card: str  # Empty without a GPU.
    no_gpu_cause: str
    peak_gbps: float
    l2_bytes: float
    cuda: str
    debug: bool
    rows: list[Row]
    claims: list[Claim]
    skipped: list[str]

    def table(self, table_id: str) -> list[Row]:
        return [row for row in self.rows if row.table_id == table_id]

    def beside(self, row: Row, other_id: str) -> Row | None:
        """The row with that id, in the same table and at the same size."""
        rows = self.table(row.table_id)
        return next((r for r in rows if (r.id, r.size) == (other_id, row.size)), None)


def ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else math.nan


def field(holder: object, key: str, kind: type, default: object = None) -> Any:
    """holder[key], which must be of that kind. With no default it must also be there."""
    if not isinstance(holder, dict):
        raise TypeError(f"what should hold '{key}' is not an object")
    value = default if holder.get(key) is None else holder[key]
    if value is None:
        raise TypeError(f"'{key}' is missing")
    if not isinstance(value, kind):
        raise TypeError(f"'{key}' is {json.dumps(value)[:40]}, where a {kind.__name__} belongs")
    return value


def figure(holder: object, key: str) -> float:
    value: float = field(holder, key, float, math.nan)
    return value if math.isfinite(value) else math.nan


def given_id(holder: object) -> str:
    """Without the "#2" that a repeated id ends in. Empty in a file that has no ids."""
    return re.sub(r"#\d+$", "", field(holder, "id", str, ""))


def row_from(row: object, lesson: str, turns: Counter[tuple[str, str]]) -> Row:
    table, name = field(row, "table", str, ""), field(row, "name", str, "")
    table_id = field(row, "table_id", str, "") or ids.of_text(lesson, table)
    row_id = given_id(row) or ids.of_row(lesson, table_id, name)
    turns[table_id, row_id] += 1
    details = field(row, "details", dict, {})
    wrong = not field(row, "correct", bool, True)
    return Row(
        table_id=table_id,
        id=row_id,
        turn=turns[table_id, row_id],
        table=table,
        name=name,
        size=field(row, "size", str, ""),
        cache=field(row, "cache", str, ""),
        note=field(row, "note", str, ""),
        fault=field(row, "fault", str, "its output was wrong") if wrong else "",
        us=math.nan if wrong else figure(row, "median_us"),
        floor_us=figure(row, "floor_us"),
        bytes=figure(row, "bytes"),
        gbps=math.nan if wrong else figure(row, "gbps"),
        gflops=math.nan if wrong else figure(row, "gflops"),
        details={heading: figure(details, heading) for heading in details},
        warnings=[str(warning) for warning in field(row, "warnings", list, [])],
    )


def claim_from(claim: object, lesson: str, turns: Counter[str]) -> Claim:
    text = field(claim, "text", str)
    claim_id = given_id(claim) or ids.of_text(lesson, text)
    turns[claim_id] += 1
    return Claim(
        id=claim_id,
        turn=turns[claim_id],
        text=text,
        held=field(claim, "held", bool),
        evidence=field(claim, "evidence", str, ""),
        reason=field(claim, "reason", str, ""),
    )


def run_from(path: Path, run: object) -> Run:
    version = field(run, "format", float)
    if version != FORMAT:
        age = "newer than" if version > FORMAT else "not"
        raise BadFile(
            f"{path}: its format, {version:g}, is {age} the {FORMAT} that this release reads"
        )
    device, build = field(run, "device", dict, {}), field(run, "build", dict, {})
    lesson = field(run, "lesson", str)
    row_turns: Counter[tuple[str, str]] = Counter()
    claim_turns: Counter[str] = Counter()
    return Run(
        path=path,
        lesson=lesson,
        card=field(device, "name", str, ""),
        no_gpu_cause=field(run, "no_gpu_cause", str, ""),
        peak_gbps=figure(device, "peak_gbps"),
        l2_bytes=figure(device, "l2_bytes"),
        cuda=field(build, "cuda", str, ""),
        debug=field(build, "debug", bool, False),
        rows=[row_from(row, lesson, row_turns) for row in field(run, "rows", list)],
        claims=[claim_from(claim, lesson, claim_turns) for claim in field(run, "claims", list, [])],
        skipped=[str(part) for part in field(run, "skipped", list, [])],
    )


def why_not_json(error: json.JSONDecodeError) -> str:
    text = error.doc.strip()
    if not text:
        return "it is empty"
    if not text.startswith("{"):
        return "it is not JSON. Give the file that a lesson's --json writes"
    if "}" not in error.doc[error.pos :] or error.msg.startswith("Unterminated"):
        return f"it is cut short, at line {error.lineno}. Run the lesson again"
    return f"its JSON is damaged at line {error.lineno}, column {error.colno}: {error.msg}"


def load(path: Path) -> Run:
    try:
        # Given bytes, json takes a byte-order mark, and the UTF-16 that PowerShell's > writes.
        return run_from(path, json.loads(path.read_bytes(), parse_int=float))
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadFile(f"{path}: it is cut short, or not Unicode ({error.reason})") from error
    except json.JSONDecodeError as error:
        raise BadFile(f"{path}: {why_not_json(error)}") from error
    except TypeError as error:
        raise BadFile(f"{path}: it is not a result file: {error}") from error


def recorded(name: str, card: str = "h100") -> Run:
    return load(RECORDED / card / f"{name}.json")
