"""Finds a page's dead links and anchors. It does not follow links to other sites."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit


def prose(page: Path) -> str:
    text = page.read_text(encoding="utf-8")
    return re.sub(r"^```.*?^```$|<!--.*?-->", "", text, flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub generates for the page's headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    slugs = Counter(re.sub(r"[^\w\- ]", "", one.lower()).replace(" ", "-") for one in headings)
    return {slug + (f"-{k}" if k else "") for slug, count in slugs.items() for k in range(count)}


def dead_links(page: Path) -> list[str]:
    text = re.sub(r"`[^`]*`", "", prose(page))
    defined = dict(re.findall(r"^\[(.+)\]: (\S+)", text, re.MULTILINE))
    named = re.findall(r"\[(\d\d)\](?![(:])", text) + re.findall(r"\]\[([^]]+)\]", text)
    inline = re.findall(r'(?:\]\(|\b(?:src|href)=")([^)"\s]*)', text)
    undefined = [f"[{name}]" for name in named if name not in defined]
    return undefined + [one for one in [*inline, *defined.values()] if is_dead(page, one)]


def is_dead(page: Path, target: str) -> bool:
    link = urlsplit(target)
    if link.scheme:
        return False
    path = page.parent / unquote(link.path) if link.path else page
    if not link.fragment:
        return not path.exists()
    return not (path.exists() and path.suffix == ".md" and link.fragment in anchors(path))
