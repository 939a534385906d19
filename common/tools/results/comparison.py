"""Compares two result files, or two folders of them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from differences import Difference, Judge, Rules
from results import BadFile, Run
from run_checks import Problem, problems_between, warnings_about
from saved_runs import files_in, latest_run


@dataclass
class Comparison:
    """Of one file with another."""

    title: str
    before: Run | None
    after: Run | None
    differences: list[Difference] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # Those that concern a whole run.

    def add(self, problem: Problem, rules: Rules) -> None:
        if problem.allowance in rules.allowed:
            self.warnings.append(problem.text)
        elif problem.allowance:
            self.failures.append(f"{problem.text} To accept this, add --allow {problem.allowance}.")
        else:
            self.failures.append(problem.text)


def compared(title: str, before: Run | None, after: Run | None, rules: Rules) -> Comparison:
    result = Comparison(title, before, after)
    if after is None:
        result.failures.append("This file is missing from the second folder. Run its program.")
        return result

    # A new file is checked against an empty run on the same machine.
    baseline = before or replace(after, rows=[], claims=[], findings=[], error="")
    for problem in dict.fromkeys(problems_between(baseline, after)):
        result.add(problem, rules)
    result.warnings += dict.fromkeys(warnings_about(baseline, after))
    if after.rows or not after.error:
        result.differences = Judge(baseline, after, rules).differences()

    verdicts = [one.verdict for one in result.differences]
    has_evidence = any(verdict.is_judged or verdict.fails for verdict in verdicts)
    if before and not has_evidence and not result.failures:
        result.failures.append(
            "No time was compared. Both runs need a row with a time, which is neither skipped nor"
            " the reference. If the first run has none, make a new baseline."
        )
    return result


def runs_in(folder: Path, other_folder: Path) -> dict[str, Run]:
    files = files_in(folder, recursive=True, without=(other_folder,))
    return {file.relative_to(folder).as_posix(): latest_run(file) for file in files}


def comparisons(before: Path, after: Path, rules: Rules) -> list[Comparison]:
    """Files in folders are matched by their paths within the folders."""
    if before.is_dir() and after.is_dir():
        old, new = runs_in(before, after), runs_in(after, before)
        return [compared(name, old.get(name), new.get(name), rules) for name in sorted(old | new)]
    runs = [latest_run(path) for path in (before, after) if not path.is_dir()]
    if len(runs) != 2:
        raise BadFile(f"{before} and {after}: give two files or two folders, not one of each")
    return [compared(runs[1].lesson or runs[0].lesson, runs[0], runs[1], rules)]
