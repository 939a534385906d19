"""Cuts listings out of the source, and sample output out of the recorded runs."""

from __future__ import annotations

import re
import textwrap
from pathlib import Path


def without_markers(code: str) -> str:
    return re.sub(r"(?m)^ *// (listing: .*|end of listing)\n", "", code)


def listing(source: Path, name: str) -> str:
    """The whole file if the name is "all", or else the region or definition with that name.

    A region lies between the lines `// listing: NAME` and `// end of listing`, or `# ...`.
    A top-level function, class or macro needs no such lines, and includes the comment above it.
    """
    text, word = source.read_text(encoding="utf-8"), re.escape(name)
    if name == "all":
        return text
    region = re.search(
        rf"^ *(?://|#) listing: {word}\n((?:.*\n)*?) *(?://|#) end of listing$", text, re.MULTILINE
    )
    if region:
        return textwrap.dedent(region[1])
    macro = re.search(rf"(?:^//.*\n)*^#define {word}\b.*\n(?:.+\n)*", text, re.MULTILINE)
    if macro:
        return macro.group()
    start = rf"^(?:(?:struct|class) {word}\b|\w[^(\n]*(?:__launch_bounds__\(.*?\))?\s+{word}\()"
    definition = re.search(
        rf"(?:^(?://|template).*\n)*{start}(?:.*\n)+?^\}};?\n", text, re.MULTILINE
    )
    if not definition:
        raise LookupError(f"{source} neither marks nor defines {name}")
    return without_markers(definition.group())


def output(recording: Path, start: str) -> str:
    """The paragraphs of a recorded run that begin with `start`, or "all" of them."""
    if start == "all":
        return recording.read_text(encoding="utf-8")
    paragraphs = recording.read_text(encoding="utf-8").split("\n\n")
    found = [one.rstrip("\n") + "\n" for one in paragraphs if one.lstrip().startswith(start)]
    if not found:
        raise LookupError(f"{recording} has no paragraph that starts with '{start}'")
    return "\n".join(found)
