"""Compares two result files, or two folders of them.

It passes only if it has shown that nothing became slower and that nothing is wrong.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

from command import Installation
from comparison import Comparison, comparisons
from comparison_text import Markdown, Text, advice, paragraphs
from differences import ALLOWANCES, Rules
from results import BadFile

EXIT_CODES = """exit codes:
  0  no row became slower by more than the threshold, and nothing is wrong
  1  something became slower, is wrong or missing, or could not be judged
  2  no verdict: an invalid command line, or a file that cannot be read or written"""


def summary(compared: list[Comparison], rules: Rules) -> tuple[str, bool]:
    """The last line of the output, and whether the comparison failed."""
    verdicts = [row.verdict for one in compared for row in one.differences]
    bad_rows = sum(verdict.fails for verdict in verdicts)
    bad_files = [one.title for one in compared if one.failures]
    problems = [f"{bad_rows} of {len(verdicts)} rows failed."] if bad_rows else []
    problems += [f"Failed as a whole: {', '.join(bad_files)}."] if bad_files else []

    counts = Counter(verdict.text for verdict in verdicts)
    sentences = [
        " ".join(problems) or "No regression.",
        f"Times compared: {sum(verdict.is_judged for verdict in verdicts)}.",
        *(f"Rows that are {text}: {counts[text]}." for text in ("new", "skipped") if counts[text]),
        f"The threshold is {rules.threshold_percent:g}%.",
    ]
    if rules.relative_to:
        sentences.append(f"Each time was divided by that of {rules.relative_to}.")
    return " ".join(sentences), bool(problems)


def percentage(text: str) -> float:
    if not re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+) ?%?", text.strip()):
        raise argparse.ArgumentTypeError(f"'{text}' is not a percentage, such as 5, 2.5 or 10%")
    percent = float(text.strip().rstrip("%"))
    if percent >= 100:
        raise argparse.ArgumentTypeError(
            f"'{text}' would pass a row that takes twice as long. It must be less than 100."
            " To allow 1.05 times the earlier time, write 5"
        )
    return percent


def not_empty(text: str) -> str:
    """An unset shell variable becomes an empty argument, which would mean the current folder."""
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return text


def command_line(version: str) -> argparse.ArgumentParser:
    allowances = "".join(f"  {name:<12}{meaning}\n" for name, meaning in ALLOWANCES.items())
    parser = argparse.ArgumentParser(
        prog="stopwatch-compare",
        description=__doc__,
        epilog=f"values of --allow:\n{allowances}\n{EXIT_CODES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "before", type=not_empty, help="the baseline: a result file, or a folder of them"
    )
    parser.add_argument("after", type=not_empty, help="the same, after your change")
    parser.add_argument(
        "--threshold",
        type=percentage,
        default=5,
        metavar="PERCENT",
        help="how much longer a row may take (default: 5)",
    )
    parser.add_argument(
        "--relative-to",
        type=not_empty,
        metavar="ROW",
        help="first divide each time by that of this row of its table, such as memcpy",
    )
    parser.add_argument(
        "--skip",
        type=not_empty,
        action="append",
        default=[],
        metavar="NAME",
        help="do not judge the time of this row or table (can be repeated)",
    )
    parser.add_argument(
        "--allow",
        choices=ALLOWANCES,
        action="append",
        default=[],
        metavar="WHAT",
        help="accept one of the cases below (can be repeated)",
    )
    parser.add_argument("--markdown", action="store_true", help="print Markdown tables")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version}")
    return parser


def main(installation: Installation) -> None:
    parser = command_line(installation.version)
    options = parser.parse_args()
    rules = Rules(
        threshold_percent=options.threshold,
        relative_to=options.relative_to or "",
        allowed=frozenset(options.allow),
        skipped=frozenset(options.skip),
    )
    try:
        compared = comparisons(Path(options.before), Path(options.after), rules)
    except BadFile as error:
        parser.exit(2, f"{error}\nNothing was compared.\n")

    style = Markdown() if options.markdown else Text()
    last_line, failed = summary(compared, rules)
    tables = (text for one in compared for text in paragraphs(one, style))
    print(*tables, *advice(compared, style), style.words(last_line), sep="\n\n")
    sys.exit(1 if failed else 0)
