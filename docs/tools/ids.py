"""Gives ids to the tables, rows and claims of result files that were written without them."""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path


def from_words(words: str) -> str:
    """Returns the library's default id: "Blocks of 32" becomes "blocks-of-32"."""
    return (
        re.sub(rb"[^a-z0-9\x80-\xff]+", b"-", words.encode(errors="replace").lower())
        .decode()
        .strip("-")
    )


def pattern(words: str) -> str:
    """Replaces the numbers in the text, because they depend on the GPU and on the flags."""
    return re.sub(r"\d+(\.\d+)?( (bytes|[KMG]iB)\b)?", "#", words)


@cache
def released() -> dict[str, dict[str, str]]:
    """Returns the id of each table title and claim, for each program of release 19f022e."""
    text = Path(__file__).with_name("released_ids.json").read_text(encoding="utf-8")
    ids: dict[str, dict[str, str]] = json.loads(text)
    return ids


def of_text(lesson: str, words: str) -> str:
    """Returns the id for a table's title or a claim's text."""
    return released().get(lesson, {}).get(pattern(words)) or from_words(words)


# In these tables of release 19f022e, a row's name contains a size, but its id does not.
ROW_RULES = {
    ("04-warmup-repeats", "warm-or-cold"): (r".*, ", ""),
    ("05-bandwidth-limits", "cache-edge"): (r".+", "buffer"),
    ("07-memory-bound-copy", "first-attempt"): (r"<<<.*", "kernel"),
    ("11-roofline", "intensities"): (r".* product, ", ""),
    ("bench-10", "against-cupti"): (r"copies .*", "copies"),
}


def of_row(lesson: str, table_id: str, name: str) -> str:
    rule = ROW_RULES.get((lesson, table_id))
    return from_words(re.sub(rule[0], rule[1], name) if rule else name)
