"""Axes, legends, labels, and two kinds of chart. Missing values (NaN) are not drawn."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from svg import (
    BLACK,
    BLUE,
    GRAY,
    GREEN,
    LIGHT_GRAY,
    LINE_HEIGHT,
    MARGIN,
    ORANGE,
    WHITE,
    WIDTH,
    Canvas,
    Point,
    text_width,
    wrap,
)
from units import three_digits

LEFT, RIGHT = 72, WIDTH - 32  # The edges of the area between the axes.

# The color and the marker of each series. The shapes differ, so color is not needed to read them.
STYLES: list[tuple[str, list[Point]]] = [
    (BLUE, [(-5, -2), (-2, -5), (2, -5), (5, -2), (5, 2), (2, 5), (-2, 5), (-5, 2)]),
    (ORANGE, [(0, -7), (6.5, 4.5), (-6.5, 4.5)]),
    (GREEN, [(-4.5, -4.5), (4.5, -4.5), (4.5, 4.5), (-4.5, 4.5)]),
]


def drawable(*values: float) -> bool:
    """False for NaN, and for values that a logarithmic axis cannot show."""
    return all(1e-12 < value < 1e18 for value in values)


@dataclass(frozen=True)
class Axis:
    label: str
    base: int = 0  # The base of a logarithmic axis. 0 is a linear axis that starts at zero.
    text: Callable[[float], str] = three_digits


@dataclass(frozen=True)
class Series:
    name: str
    points: list[Point]
    joined: bool = True


@dataclass(frozen=True)
class Guide:
    """A dashed reference line: a vertical one at `x`, or a horizontal one at `y`."""

    name: str
    x: float = math.nan
    y: float = math.nan


@dataclass(frozen=True)
class Bar:
    name: str
    percent: float
    color: str = BLUE


class Scale:
    """Fits an axis to its values, and maps a value to a pixel between `start` and `end`."""

    def __init__(self, axis: Axis, values: list[float], start: float, end: float) -> None:
        self.axis, self.start, self.end = axis, start, end
        if axis.base:
            self.low = self.along(min(values)) - 0.1
            self.high = self.along(max(values)) + 0.1
            if self.high - self.low < 2:  # Such a short axis might otherwise have no tick.
                self.low, self.high = math.floor(self.low + 0.1), math.ceil(self.high)
            step = math.ceil((self.high - self.low) / 8)
            powers = range(step * math.ceil(self.low / step), math.floor(self.high) + 1, step)
            self.ticks = [float(axis.base) ** power for power in powers]
        else:
            self.low, self.high = 0, 1.06 * max(values)
            unit = 10.0 ** math.floor(math.log10(self.high / 6))
            gap = next(unit * k for k in (1, 2, 5, 10) if self.high / (unit * k) <= 6)
            self.ticks = [k * gap for k in range(int(self.high / gap) + 1)]

    def along(self, value: float) -> float:
        return math.log(value, self.axis.base) if self.axis.base else value

    def __call__(self, value: float) -> float:
        fraction = (self.along(value) - self.low) / (self.high - self.low)
        return self.start + fraction * (self.end - self.start)

    def label(self) -> str:
        return self.axis.label + (", log scale" if self.axis.base else "")


def draw_y_axis(canvas: Canvas, up: Scale, label_y: float, grid: bool) -> None:
    canvas.text(MARGIN, label_y, up.label())
    canvas.line([(LEFT, up.start), (LEFT, up.end)], GRAY)
    for tick in up.ticks:
        canvas.line([(LEFT - 5, up(tick)), (LEFT, up(tick))], GRAY)
        if grid:
            canvas.line([(LEFT, up(tick)), (RIGHT, up(tick))], LIGHT_GRAY)
        canvas.text(LEFT - 9, up(tick), up.axis.text(tick), GRAY, "end")


def draw_x_axis(canvas: Canvas, across: Scale, y: float) -> None:
    canvas.line([(LEFT, y), (RIGHT, y)], GRAY)
    for tick in across.ticks:
        canvas.line([(across(tick), y), (across(tick), y + 5)], GRAY)
        canvas.text(across(tick), y + 15, across.axis.text(tick), GRAY, "middle")
    canvas.text((LEFT + RIGHT) / 2, y + 36, across.label(), anchor="middle")
    canvas.bottom = y + 42


def draw_marker(canvas: Canvas, x: float, y: float, style: int) -> None:
    color, corners = STYLES[style]
    canvas.polygon([(x + dx, y + dy) for dx, dy in corners], color, WHITE)


def draw_legend(canvas: Canvas, series: list[Series], dashed: Sequence[str] = ()) -> None:
    """One line for each series that has points, and one for each dashed line."""
    canvas.bottom += 6
    for style, one in enumerate(series):
        if one.points:
            y = canvas.bottom + LINE_HEIGHT / 2
            if one.joined:
                canvas.line([(MARGIN, y), (MARGIN + 24, y)], STYLES[style][0], 2)
            draw_marker(canvas, MARGIN + 12, y, style)
            canvas.text(MARGIN + 32, y, one.name)
            canvas.bottom += LINE_HEIGHT
    for name in dashed:
        y = canvas.bottom + LINE_HEIGHT / 2
        canvas.line([(MARGIN, y), (MARGIN + 24, y)], BLACK, dashed=True)
        canvas.text(MARGIN + 32, y, name)
        canvas.bottom += LINE_HEIGHT


def draw_series(canvas: Canvas, series: list[Series], across: Scale, up: Scale) -> None:
    for style, one in enumerate(series):
        spots = [(across(x), up(y)) for x, y in one.points]
        if one.joined and spots:
            canvas.line(spots, STYLES[style][0], 2)
        for x, y in spots:
            draw_marker(canvas, x, y, style)


def draw_labels(
    canvas: Canvas, labels: list[tuple[Point, str]], right: float, top: float, bottom: float
) -> None:
    """Stacks the labels in a column to the right of their points, with a line to each point.

    The text is wrapped at `right`. Each label is as near to its point's height as the other labels,
    `top` and `bottom` allow. Labels keep the order of their points, and never overlap each other.
    """
    if not labels:
        return
    labels = sorted(labels, key=lambda label: label[0][1])
    left = max(x for (x, _), _ in labels) + 30
    texts = [wrap(words, right - left) for _, words in labels]
    heights = [LINE_HEIGHT * len(lines) + 3 for lines in texts]
    for k, ((x, y), _) in enumerate(labels):
        top = max(top, min(y - LINE_HEIGHT / 2, bottom - sum(heights[k:])))
        canvas.line([(x, y), (left - 4, top + LINE_HEIGHT / 2)], GRAY)
        canvas.text_lines(left, top, texts[k])
        top += heights[k]


def scatter(
    title: str, subtitle: str, x: Axis, y: Axis, series: list[Series], guides: Sequence[Guide] = ()
) -> Canvas | None:
    """Points on two axes. Returns None if fewer than two points can be drawn."""
    series = [Series(s.name, [p for p in s.points if drawable(*p)], s.joined) for s in series]
    points = [point for one in series for point in one.points]
    if len(points) < 2:
        return None
    across = Scale(x, [a for a, _ in points], LEFT, RIGHT)
    horizontal = [guide for guide in guides if drawable(guide.y)]
    vertical = [guide for guide in guides if drawable(guide.x) and LEFT < across(guide.x) < RIGHT]

    canvas = Canvas(title)
    canvas.paragraph(subtitle, GRAY)
    draw_legend(canvas, series, [guide.name for guide in horizontal])
    top = canvas.bottom + (52 if vertical else 38)
    up = Scale(y, [b for _, b in points] + [guide.y for guide in horizontal], top + 240, top)
    draw_y_axis(canvas, up, canvas.bottom + 20, grid=True)
    draw_x_axis(canvas, across, up.start)
    for guide in horizontal:
        canvas.line([(LEFT, up(guide.y)), (RIGHT, up(guide.y))], BLACK, dashed=True)
    for guide in vertical:
        at = across(guide.x)
        canvas.line([(at, up.start), (at, top - 4)], GRAY, dashed=True)
        half = text_width(guide.name) / 2
        canvas.text(min(at, WIDTH - half), top - 13, guide.name, anchor="middle")
    draw_series(canvas, series, across, up)
    return canvas


def bars(
    title: str, subtitle: str, baseline: str, groups: list[tuple[str, list[Bar]]]
) -> Canvas | None:
    """Named bars, in groups with a heading each. `baseline` says what 100% is."""
    groups = [(name, [bar for bar in group if 0 < bar.percent < 1e6]) for name, group in groups]
    every = [bar for _, group in groups for bar in group]
    if not every:
        return None
    canvas = Canvas(title)
    canvas.paragraph(subtitle, GRAY)
    name_width = min(max(text_width(bar.name) for bar in every), 250)
    left, right = MARGIN + name_width + 8, WIDTH - MARGIN - 42
    unit = (right - left) / max(100, *(bar.percent for bar in every))
    canvas.text(WIDTH - MARGIN, canvas.bottom + 16, f"100% = {baseline}", anchor="end")
    canvas.bottom += 28
    for heading, group in groups:
        if heading and group:
            canvas.paragraph(heading, bold=True, gap=6)
        for bar in group:
            lines = wrap(bar.name, name_width)
            height = LINE_HEIGHT * max(1, len(lines)) + 5
            middle = canvas.bottom + height / 2
            canvas.text_lines(left - 8, canvas.bottom + 2.5, lines, "end")
            canvas.box(left, middle - 8, unit * 100, 16, LIGHT_GRAY)
            canvas.box(left, middle - 8, unit * bar.percent, 16, bar.color)
            canvas.box(left + unit * 100 - 0.5, canvas.bottom, 1, height, BLACK)
            canvas.text(WIDTH - MARGIN, middle, f"{bar.percent:.0f}%", anchor="end")
            canvas.bottom += height
    return canvas
