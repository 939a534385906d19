"""Gives each row its verdict. A row passes only on evidence. docs/compare.md has the rules."""

from __future__ import annotations

import math
from dataclasses import dataclass

from matching import Match, is_named, matches, reference_rows, setting, work
from possible import exceeds_bandwidth, is_impossible
from results import Row, Run
from slowdown import Estimate, slowdown

# CUDA events resolve about this much, so a smaller change is not called a regression.
EVENT_RESOLUTION_US = 0.5
# Two machines with the same GPU differ by less than this factor.
MAX_REFERENCE_SLOWDOWN = 1.5
UNKNOWN = Estimate(math.nan, math.nan)

# The values of --allow.
ALLOWANCES = {
    "gpu": "the runs used different GPUs",
    "no-gpu": "a run had no GPU, so it has only CPU times",
    "build": "one run is from a Debug build, and the other from a Release build",
    "program": "the runs are from different programs",
    "older": "the second run is older than the first",
    "shared-gpu": "another program used the GPU",
    "throttling": "the GPU was throttling in the first run only",
    "work": "a row's count of bytes or operations changed",
    "claims": "a claim no longer holds",
    "findings": "both runs have the same finding of the doctor",
}


@dataclass(frozen=True)
class Rules:
    """What the user asked stopwatch-compare to check, and to leave unchecked."""

    threshold_percent: float
    relative_to: str  # The name of the reference row, or "" to compare the times themselves.
    allowed: frozenset[str]  # Keys of ALLOWANCES.
    skipped: frozenset[str]  # The names or ids of rows and tables.


@dataclass(frozen=True)
class Verdict:
    text: str
    advice: str = ""  # What to do about it. Only a verdict that fails has advice.
    is_judged: bool = False  # The row's speed was shown to be on one side of the threshold.

    @property
    def fails(self) -> bool:
        return self.advice != ""


def not_judged(reason: str, advice: str) -> Verdict:
    return Verdict(f"NOT JUDGED: {reason}", advice)


NEW_BASELINE = "make this run the baseline"
OR_SKIP = "To leave a row or a table out, add --skip NAME."
REGRESSION = Verdict("REGRESSION", f"If the longer time is intended, {NEW_BASELINE}.", True)
MISSING = Verdict(
    "MISSING",
    "Run both builds with the same size, cache state, timer and mode."
    f" If you removed the row on purpose, {NEW_BASELINE}.",
)
NO_TIME = Verdict("MISSING: it has no time now", "The program's output says why it was not timed.")
IMPOSSIBLE = Verdict(
    "IMPOSSIBLE",
    "No GPU is that fast. Check that the work still runs, that its output is verified, and that"
    " its counts of bytes and operations are right.",
)
UNVERIFIED = Verdict(
    "NO LONGER VERIFIED", "Give the study its expected values again, and a check that can fail."
)
BAD_BASELINE = not_judged("no valid time before", f"Check this run, and then {NEW_BASELINE}.")
VANISHED = not_judged(
    "the work may be gone",
    "The time fell to that of an empty kernel, or below what the GPU's memory allows."
    f" Verify the output and the byte count, and then {NEW_BASELINE}.",
)
OTHER_WORK = not_judged(
    "the work changed",
    "The count of bytes or operations differs. If the task is still the same, add --allow work.",
)
THROTTLED = not_judged(
    "throttled before",
    "A slow baseline can hide a regression. Measure it again, or add --allow throttling.",
)
ONE_SAMPLE = not_judged(
    "its noise is unknown", f"One sample has no spread. Time the work several times. {OR_SKIP}"
)
TOO_SHORT = not_judged(
    "too short",
    f"The timer cannot resolve the threshold. Time more work, or raise --threshold. {OR_SKIP}",
)
TOO_NOISY = not_judged(
    "too noisy",
    "Within the noise, the time may be on either side of the threshold. Take more samples"
    f" (--repeats), or use a machine that does nothing else. {OR_SKIP}",
)
AMBIGUOUS = not_judged(
    "several rows have this name", f"Give each of them its own name, size or id. {OR_SKIP}"
)
NO_REFERENCE = not_judged(
    "no reference row",
    "In both runs, the row named by --relative-to needs a valid time for the same work, and the"
    f" same table and size as this row. {OR_SKIP}",
)
SLOW_REFERENCE = not_judged(
    "the reference is much slower, or throttled",
    "On the same GPU, that would hide a regression of the other rows. Measure again.",
)


@dataclass(frozen=True)
class Difference:
    before: Row | None
    after: Row | None
    verdict: Verdict
    slowdown: Estimate = UNKNOWN

    @property
    def row(self) -> Row:
        row = self.after or self.before
        assert row
        return row


def is_valid(run: Run, row: Row) -> bool:
    return row.us > 0 and not is_impossible(run, row)


def is_like_an_empty_kernel(row: Row) -> bool:
    return row.us < row.floor_us + EVENT_RESOLUTION_US


class Judge:
    """Judges the rows of two runs."""

    def __init__(self, before: Run, after: Run, rules: Rules) -> None:
        self.before, self.after, self.rules = before, after, rules
        self.limit = 1 + rules.threshold_percent / 100
        self.old_references = reference_rows(before.rows, rules.relative_to)
        self.new_references = reference_rows(after.rows, rules.relative_to)

    def differences(self) -> list[Difference]:
        return [self.difference(match) for match in matches(self.before.rows, self.after.rows)]

    def difference(self, match: Match) -> Difference:
        before, after = match.before, match.after
        if verdict := self.without_comparing(before, after):
            return Difference(before, after, verdict)
        assert before and after
        if self.rules.relative_to and is_named(after, self.rules.relative_to):
            return self.of_reference(before, after)
        change = self.change(before, after)
        if change is None:
            return Difference(before, after, NO_REFERENCE)
        verdict = self.by_time(before, after, change)
        if verdict is not REGRESSION:
            verdict = self.doubt(before, after) or verdict
        if match.fastest_twin and not verdict.fails:
            worst = self.change(match.fastest_twin, after)
            verdict = verdict if worst and worst.is_at_most(self.limit) else AMBIGUOUS
        return Difference(before, after, verdict, change)

    def of_reference(self, before: Row, after: Row) -> Difference:
        change = slowdown(before, after)
        is_suspect = change.value > MAX_REFERENCE_SLOWDOWN and self.before.gpu == self.after.gpu
        is_suspect = is_suspect or bool(after.throttling and not before.throttling)
        verdict = SLOW_REFERENCE if is_suspect else Verdict("the reference")
        return Difference(before, after, verdict, change)

    def is_skipped(self, row: Row) -> bool:
        if self.after.is_from_doctor and row.table_id == "startup":
            return True  # The driver creates the context once, whatever the program does.
        return not self.rules.skipped.isdisjoint((row.id, row.name, row.table_id, row.table))

    def without_comparing(self, before: Row | None, after: Row | None) -> Verdict | None:
        """Returns None if both rows have a valid time."""
        if after and after.fault:
            return Verdict(f"WRONG: {after.fault}", "Fix the code. A wrong result has no time.")
        if before and after and before.verified and after.is_timed and not after.verified:
            return UNVERIFIED
        if after and (after.impossible or after.us <= 0):
            return IMPOSSIBLE
        is_reference = after and self.rules.relative_to and is_named(after, self.rules.relative_to)
        if not is_reference and any(row and self.is_skipped(row) for row in (before, after)):
            return Verdict("skipped")
        if after is None:
            return MISSING
        if not after.is_timed and not (before and (before.is_timed or before.fault)):
            return Verdict("not timed")
        if math.isnan(after.us):
            return NO_TIME
        if not is_valid(self.after, after):
            return IMPOSSIBLE
        if before is None:
            return Verdict("new")
        return None if is_valid(self.before, before) else BAD_BASELINE

    def change(self, before: Row, after: Row) -> Estimate | None:
        """Returns None if a reference row is needed and there is no valid one."""
        if not self.rules.relative_to:
            return slowdown(before, after)
        old, new = self.old_references.get(before.key), self.new_references.get(after.key)
        if not (old and new and is_valid(self.before, old) and is_valid(self.after, new)):
            return None
        # A reference that does more work would make every other row look faster.
        if setting(old) != setting(new) or work(old) != work(new):
            return None
        return slowdown(before, after).over(slowdown(old, new))

    def by_time(self, before: Row, after: Row, change: Estimate) -> Verdict:
        if math.isnan(change.uncertainty):
            return ONE_SAMPLE
        if change.is_at_most(self.limit):
            text = "faster" if change.is_at_most(1) else "within the threshold"
            return Verdict(text, is_judged=True)
        longer_by_us = before.us * (change.value - 1)
        if change.is_above(self.limit) and longer_by_us > EVENT_RESOLUTION_US:
            return REGRESSION
        is_short = max(before.us, after.us) * (self.limit - 1) < EVENT_RESOLUTION_US
        return TOO_SHORT if is_short else TOO_NOISY

    def doubt(self, before: Row, after: Row) -> Verdict | None:
        """Finds a reason why a time that did not grow proves nothing."""
        if work(before) != work(after) and "work" not in self.rules.allowed:
            return OTHER_WORK
        if before.throttling and not after.throttling and "throttling" not in self.rules.allowed:
            return THROTTLED
        if after.us < before.us / 2:
            is_empty = is_like_an_empty_kernel(after) and not after.verified
            was_possible = not exceeds_bandwidth(self.before, before)
            if is_empty or (was_possible and exceeds_bandwidth(self.after, after)):
                return VANISHED
        return None
