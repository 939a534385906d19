"""Generates the pages' listings, output, tables and pictures, and the notebook.

A comment on the line above a fenced block or a table says what belongs in it:

    <!-- listing: kernels.cuh saxpy -->      that region or definition, from a file beside the page
    <!-- output: 08-transpose Predicted -->  each recorded paragraph that starts with those words
    <!-- table: goals-h100 -->               that table of tables.py

It fails on a dead link or anchor, on a C++ block that has no such comment, and on a change to try
whose diff does not apply. It fails on a recorded file, a picture or a table that nothing uses. It
also fails unless the list of limits in docs/results.md explains exactly the recorded claims and
goals that did not hold, and if an English page has changed since its translation.
With --check it writes nothing, and also fails if a file is out of date.
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

from repository import PAGES, PICTURES, RECORDED, ROOT

import excerpts
import limits
import tables
from changes import all_changes
from diagrams import DIAGRAMS
from links import dead_links
from notebook import notebook
from plots import PLOTS
from recordings import recorded, recorded_text
from results import BadFile
from translations import ORIGINALS, problem_with, with_blocks_of
from usage import Usage, unread_files, unused_code, usage_of

NOTEBOOK = ROOT / "docs" / "course.ipynb"
RESULTS_PAGE = ROOT / "docs" / "results.md"
BLOCK = re.compile(
    r"(<!-- (listing|output): (\S+) ([^\n]+?) -->\n```\w*\n).*?^```$", re.DOTALL | re.MULTILINE
)
TABLE = re.compile(r"^(<!-- table: (\S+) -->\n)(?:\|.*\n)*", re.MULTILINE)


def updated(page: Path) -> str:
    def fill(block: re.Match[str]) -> str:
        opening, kind, where, what = block.groups()
        if kind == "listing":
            return f"{opening}{excerpts.listing(page.parent / where, what)}```"
        return f"{opening}{excerpts.output(recorded_text(where), what)}```"

    text = BLOCK.sub(fill, page.read_text(encoding="utf-8"))
    return TABLE.sub(lambda table: table[1] + tables.markdown(table[2]), text)


def pictures(usage: Usage) -> dict[Path, str]:
    canvases = {name: draw() for name, draw in DIAGRAMS.items() if usage.shows_picture(name)}
    plotted = {name for plots in PLOTS.values() for name in plots if usage.shows_picture(name)}
    for program, plots in PLOTS.items():
        for name in plotted & plots.keys():
            if canvas := plots[name](recorded(program)):
                canvases[name] = canvas
    if missing := sorted(plotted - canvases.keys()):
        raise LookupError(f"no recorded run has the data for {missing[0]}.svg")
    return {PICTURES / f"{name}.svg": canvas.svg() for name, canvas in canvases.items()}


def problems_in(page: Path) -> list[str]:
    text = page.read_text(encoding="utf-8")
    problems = [f"a dead link, {link}" for link in dead_links(page)]
    if page in ORIGINALS:
        problems.append(problem_with(text, ORIGINALS[page].read_text(encoding="utf-8")))
    loose = "" if page in ORIGINALS else BLOCK.sub("", text)
    problems += [
        "a C++ block without a listing comment" for _ in re.findall("^```cpp", loose, re.MULTILINE)
    ]
    problems += [
        f"nothing to fill after {mark}"
        for mark in re.findall("^<!-- (?:listing|output).*", loose, re.MULTILINE)
    ]
    return [f"{page}: {problem}" for problem in problems if problem]


def main() -> None:
    parser = argparse.ArgumentParser(description="Updates the pages from the code and results.")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    check = parser.parse_args().check

    usage = usage_of(PAGES)
    try:
        wanted = {page: updated(page) for page in PAGES} | pictures(usage) | {NOTEBOOK: notebook()}
        wanted |= {
            page: with_blocks_of(wanted[one], wanted[page]) for page, one in ORIGINALS.items()
        }
        misses = limits.recorded_misses(RECORDED)
        wanted[RESULTS_PAGE] = limits.updated(wanted[RESULTS_PAGE], misses)
        for change in all_changes():
            change.changed_files()
    except (BadFile, LookupError, OSError) as error:
        sys.exit(f"Nothing was written: {error}")
    problems = unused_code(usage) + unread_files(usage, RECORDED)
    leftovers = [path for path in PICTURES.glob("*.svg") if path not in wanted]
    problems += [f"{path}: no page uses it, or nothing draws it. Delete it" for path in leftovers]
    for path, text in wanted.items():
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if check:
            problems.append(f"{path}: out of date; run python3 docs/tools/update_pages.py")
        else:
            path.write_bytes(text.encode())
    problems += [problem for page in PAGES for problem in problems_in(page)]
    problems += [f"{RESULTS_PAGE}: {one}" for one in limits.problems(wanted[RESULTS_PAGE], misses)]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
