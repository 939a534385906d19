"""A canvas that writes plain SVG.

It uses only presentation attributes and no CSS, so a picture looks the same in every viewer. Each
picture has its own white background, so it is readable on light and dark pages.
"""

from __future__ import annotations

import textwrap
from html import escape
from unicodedata import east_asian_width

WIDTH, MARGIN = 600, 16
FONT = "Arial, Helvetica, Liberation Sans, sans-serif"
FONT_SIZE, LINE_HEIGHT = 13, 17
CHARACTER_WIDTH = 7  # An estimate of the average. Most text is narrower.

BLACK, GRAY, LIGHT_GRAY, WHITE = "#1f2328", "#59636e", "#dde2e7", "#ffffff"
# From Okabe and Ito's palette for color-blind readers. Even so, no picture relies on color alone.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"
LIGHT_BLUE, LIGHT_ORANGE = "#c6e2f5", "#fbd9b5"

Point = tuple[float, float]


def text_width(words: str) -> int:
    """An estimate in pixels. Capitals, as in a GPU's name, and Chinese characters are wide."""
    return sum(
        FONT_SIZE if east_asian_width(one) in "WF" else CHARACTER_WIDTH + 2 * one.isupper()
        for one in words
    )


def wrap(words: str, width: float) -> list[str]:
    """Splits the text into lines that are at most `width` pixels long."""
    return textwrap.wrap(words, max(1, int(width * len(words) / max(1, text_width(words)))))


class Canvas:
    """A picture that grows downward. `bottom` is the y coordinate where the next part starts."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.parts: list[str] = []
        self.bottom = 34.0
        self.add("text", title, x=MARGIN, y=28, fill=BLACK, font_size=16, font_weight="bold")

    def add(self, tag: str, content: str = "", **attributes: str | float | None) -> None:
        """Adds one element. Attributes that are None are left out."""
        written = "".join(
            f' {name.replace("_", "-")}="{value if isinstance(value, str) else number(value)}"'
            for name, value in attributes.items()
            if value is not None
        )
        self.parts.append(f"<{tag}{written}>{escape(content)}</{tag}>")

    def text(
        self,
        x: float,
        y: float,
        words: str,
        color: str = BLACK,
        anchor: str | None = None,
        bold: bool = False,
    ) -> None:
        """Writes one line. `y` is the middle of its height."""
        weight = "bold" if bold else None
        self.add("text", words, x=x, y=y + 4.5, fill=color, text_anchor=anchor, font_weight=weight)

    def text_lines(self, x: float, top: float, lines: list[str], anchor: str | None = None) -> None:
        for k, line in enumerate(lines):
            self.text(x, top + (k + 0.5) * LINE_HEIGHT, line, anchor=anchor)

    def paragraph(self, words: str, color: str = BLACK, bold: bool = False, gap: float = 4) -> None:
        """Writes text across the whole width, `gap` pixels below everything else."""
        self.bottom += gap
        for line in wrap(words, WIDTH - 2 * MARGIN):
            self.text(MARGIN, self.bottom + LINE_HEIGHT / 2, line, color, bold=bold)
            self.bottom += LINE_HEIGHT

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, edge: str | None = None
    ) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill=fill, stroke=edge)

    def line(self, points: list[Point], color: str, width: float = 1, dashed: bool = False) -> None:
        self.add(
            "polyline",
            points=joined(points),
            fill="none",
            stroke=color,
            stroke_width=width,
            stroke_dasharray="5 4" if dashed else None,
        )

    def polygon(self, points: list[Point], fill: str, edge: str | None = None) -> None:
        self.add("polygon", points=joined(points), fill=fill, stroke=edge)

    def svg(self) -> str:
        height = round(self.bottom + MARGIN)
        size = f'width="{WIDTH}" height="{height}"'
        view = f'viewBox="0 0 {WIDTH} {height}"'
        font = f'font-family="{FONT}" font-size="{FONT_SIZE}"'
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {view} {font}>',
                f"<title>{escape(self.title)}</title>",
                f'<rect {size} fill="{WHITE}" stroke="{LIGHT_GRAY}" stroke-width="2"></rect>',
                *self.parts,
                "</svg>\n",
            ]
        )


def number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def joined(points: list[Point]) -> str:
    return " ".join(f"{number(x)},{number(y)}" for x, y in points)
