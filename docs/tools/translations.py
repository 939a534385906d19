"""Keeps the Chinese lessons in step with the English ones.

docs/zh-CN/NN-name.md translates lessons/NN-name/README.md. Its fenced blocks are copies of that
page's, in the same order. Its first line has the fingerprint of the prose that was translated.
"""

from __future__ import annotations

import hashlib
import re

from repository import ROOT

CHINESE = ROOT / "docs" / "zh-CN"
ORIGINALS = {
    page: ROOT / "lessons" / page.stem / "README.md" for page in CHINESE.glob("[0-9][0-9]-*.md")
}
FENCED = re.compile(r"^```(\w*)\n.*?^```$", re.DOTALL | re.MULTILINE)
GENERATED_TABLE = re.compile(r"^(<!-- table: \S+ -->\n)(?:\|.*\n)*", re.MULTILINE)


def first_line(english: str) -> str:
    """It does not depend on the contents of blocks and generated tables, or on line breaks."""
    prose = GENERATED_TABLE.sub(r"\1", FENCED.sub(r"```\1", english))
    fingerprint = hashlib.sha256(" ".join(prose.split()).encode()).hexdigest()[:12]
    return f"<!-- translated from: {fingerprint} -->"


def problem_with(translation: str, english: str) -> str:
    """Returns an empty string if the translation is up to date."""
    if not translation.startswith(first_line(english) + "\n"):
        return (
            "its English page has changed. Translate the change, and then make this the first"
            f" line: {first_line(english)}"
        )
    if FENCED.findall(translation) != FENCED.findall(english):
        return (
            f"it needs the fenced blocks of its English page: {' '.join(FENCED.findall(english))}"
        )
    return ""


def with_blocks_of(english: str, translation: str) -> str:
    """A translation that has a problem is returned as it is, since its blocks may not match."""
    if problem_with(translation, english):
        return translation
    blocks = FENCED.finditer(english)
    return FENCED.sub(lambda _: next(blocks)[0], translation)
