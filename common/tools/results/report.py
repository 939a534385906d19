"""Writes one self-contained HTML page that compares your result files with the recorded GPUs."""

from __future__ import annotations

import argparse
import csv
import io
import math
import os
from pathlib import Path

from ceilings import share
from command import Installation
from report_page import FIRST_LINES, Column, page
from results import BadFile, Row, Run, TooLarge, load
from saved_runs import files_in, later_failure
from saving import CannotWrite, OutputFile, save

# A lesson's CSV file begins with other columns.
CSV_FIRST_COLUMNS = "run,lesson,table,name,size,cache,median_us,"


def read_runs(places: list[Path]) -> tuple[list[Run], list[str]]:
    """Returns the runs, and a sentence about each failed run. One error lists every bad file."""
    files = [file for place in places for file in (files_in(place) if place.is_dir() else [place])]
    runs, failures, errors = [], [], []
    for file in files:
        try:
            run, failure = run_and_failure(file)
        except TooLarge:
            raise
        except BadFile as error:
            errors.append(str(error))
            continue
        runs += [run] if run else []
        failures += [failure] if failure else []
    if errors:
        raise BadFile("\n".join(errors))
    if not any(run.rows for run in runs):
        raise BadFile("\n".join([*failures, "These files contain no measurements."]))
    return runs, failures


def run_and_failure(file: Path) -> tuple[Run | None, str]:
    run = load(file) if file.exists() else None
    kept = f" The results in {file.name} are from an earlier run." if run else ""
    try:
        failed = later_failure(file, run)
    except BadFile as error:
        return run, f"FAILED: a run left a file that cannot be read: {error}.{kept}"
    if failed:
        for row in run.rows if run else []:
            row.warnings.append("Stale: a later run failed.")
        return run, f"FAILED: the run in {failed.path.name}: {failed.error}.{kept}"
    run = run or load(file)  # This names the reason why the file cannot be opened.
    return run, f"FAILED: the run in {file.name}: {run.error}." if run.error else ""


def label_for(run: Run, yours: list[Run]) -> str:
    """Returns the GPU's name, plus the folder or the file if two runs would have the same label."""
    alike = [other for other in yours if other.gpu == run.gpu]
    places = {other.path.resolve().parent for other in alike}
    folder = run.path.resolve().parent
    parts = (
        [folder.relative_to(os.path.commonpath(list(places))).as_posix()] if len(places) > 1 else []
    )
    if sum((one.path.resolve().parent, one.lesson) == (folder, run.lesson) for one in alike) > 1:
        parts.append(run.path.name)
    return f"Yours: {run.gpu or 'no GPU'}" + (f" ({'/'.join(parts)})" if parts else "")


def columns_for(yours: list[Run], recorded: Path) -> list[Column]:
    """Lists the user's runs, and then the recorded ones."""
    columns = [Column(label_for(run, yours), run, is_recorded=False) for run in yours]
    for run in map(load, sorted(recorded.glob("*/*.json"))):
        columns.append(Column(f"Recorded: {run.gpu}", run, is_recorded=True))
    return columns


def csv_cell(value: str | float) -> str:
    """Puts an apostrophe before text that a spreadsheet would otherwise evaluate as a formula."""
    if isinstance(value, str):
        return "'" + value if value.startswith(tuple("=+-@\t\r")) else value
    return "" if math.isnan(value) else f"{value:.6g}"


def csv_fields(column: Column, row: Row) -> dict[str, str | float]:
    percent, ceiling = share(column.run, row)
    return {
        "run": column.label,
        "lesson": column.run.lesson,
        "table": row.table,
        "name": row.name,
        "size": row.size,
        "cache": row.cache,
        "median_us": row.us,
        "gbps": row.gbps,
        "gflops": row.gflops,
        "share_percent": percent,
        "ceiling": ceiling if percent > 0 else "",
        "details": "; ".join(f"{name}={value:g}" for name, value in row.details.items()),
        "note": row.note,
        "warnings": " ".join(row.warnings),
        "fault": row.fault,
        "table_id": row.table_id,
        "id": row.id,
    }


def to_csv(columns: list[Column]) -> str:
    rows = [csv_fields(column, row) for column in columns for row in column.run.rows]
    text = io.StringIO()
    csv.writer(text).writerows([list(rows[0]), *(map(csv_cell, row.values()) for row in rows)])
    return text.getvalue()


def output_file(path: Path, flag: str, suffixes: tuple[str, ...], beginning: str) -> OutputFile:
    file = OutputFile(path, "a report", beginning)
    if not file.is_stream and path.suffix.lower() not in suffixes:
        raise argparse.ArgumentTypeError(f"{flag} '{path}': the name must end in {suffixes[0]}")
    return file


def write_report(
    results: list[Path], recorded: Path, html_path: Path, csv_path: Path | None
) -> None:
    html = output_file(html_path, "--html", (".html", ".htm"), FIRST_LINES)
    table = output_file(csv_path, "--csv", (".csv",), CSV_FIRST_COLUMNS) if csv_path else None
    runs, failures = read_runs(results)
    columns = columns_for(runs, recorded)
    texts = {html: page(columns, failures)} | ({table: to_csv(columns)} if table else {})
    save(texts)
    if not any(file.is_stream for file in texts):  # This line must not become a part of the report.
        print(f"The report is ready. Open it in a browser: {html_path.resolve()}")


def main(installation: Installation) -> None:
    parser = argparse.ArgumentParser(prog="stopwatch-report", description=__doc__)
    parser.add_argument(
        "results", nargs="+", type=Path, help="JSON result files, or folders that contain them"
    )
    parser.add_argument(
        "--html",
        type=Path,
        default=Path("report.html"),
        help="the page to write (default: %(default)s)",
    )
    parser.add_argument("--csv", type=Path, help="also write every row to this CSV file")
    parser.add_argument("--version", action="version", version=f"%(prog)s {installation.version}")
    options = parser.parse_args()
    try:
        write_report(options.results, installation.recorded, options.html, options.csv)
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
    except BadFile as error:
        code = 2 if isinstance(error, (CannotWrite, TooLarge)) else 1
        parser.exit(code, f"{error}\nNo report was written.\n")
