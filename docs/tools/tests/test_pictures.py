"""Tests the diagrams and the plots, on the recorded runs and on runs of other GPUs."""

import math
import unittest
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

from repository import RECORDED

from charts import Axis, Bar, Scale, Series, bars, scatter
from diagrams import DIAGRAMS
from plots import PLOTS, roofline, warm_up
from recordings import recorded
from report_page import ANY_PROGRAM, HEADLINES, Column, page, summary_chart
from results import load
from svg import BLUE, FONT_SIZE, LIGHT_BLUE, LIGHT_GRAY, LIGHT_ORANGE, WHITE
from sweeps import sweep_plots

SVG = "{http://www.w3.org/2000/svg}"
# Every viewer supports these. There is no `style`, `class` or `href`.
TAGS = {"svg", "title", "rect", "polyline", "polygon", "text"}
ATTRIBUTES = {
    *("role", "viewBox", "x", "y", "width", "height", "points", "fill", "text-anchor"),
    *("stroke", "stroke-width", "stroke-dasharray", "font-family", "font-size", "font-weight"),
}


def plots_of(runs):
    return {
        f"{name} of {run.path}": canvas
        for run in runs
        for name, plot in PLOTS.get(run.lesson, {}).items()
        if (canvas := plot(run))
    }


def recorded_runs():
    return [load(path) for path in sorted(RECORDED.glob("*/*.json")) if path.stem in PLOTS]


def sweep_of(points):
    """The plot of a sweep with these points. Each is a size, a name, a time and a note."""
    run = recorded("08-transpose")
    rows = [
        replace(
            run.rows[0],
            size=size,
            name=name,
            us=us,
            note=note,
            impossible=note == "impossible",
            axes=["n", "threads"],
        )
        for size, name, us, note in points
    ]
    (canvas,) = sweep_plots(replace(run, rows=rows))
    return canvas


def every_picture():
    wide = [(f"{10**k}", f"variant {v} of 12", 3.0**v, "") for k in range(10) for v in range(12)]
    diagrams = {name: draw() for name, draw in DIAGRAMS.items()}
    return diagrams | plots_of(recorded_runs()) | {"a wide sweep": sweep_of(wide)}


def parsed(canvas):
    return ElementTree.fromstring(canvas.svg())


def words_in(canvas):
    return " ".join(text.text for text in parsed(canvas).iter(f"{SVG}text"))


def text_box(text):
    """Left, top, right and bottom, from the approximate widths of Arial's characters."""
    size = float(text.get("font-size", FONT_SIZE))
    ems = sum(0.3 if c in " fijlrt.,:'()[]-/" else 0.72 if c.isupper() else 0.57 for c in text.text)
    width = size * ems * (1.08 if text.get("font-weight") else 1)
    left = float(text.get("x")) - width * {"middle": 0.5, "end": 1}.get(text.get("text-anchor"), 0)
    return left, float(text.get("y")) - 0.8 * size, left + width, float(text.get("y")) + 0.2 * size


def roofline_with_matmul():
    """A stored file of lesson 11, which also has the matrix multiplication."""
    run, matmul = recorded("11-roofline"), recorded("17-matrix-multiplication")
    rows = run.table("sweep") + run.table("elementwise") + matmul.table("matmul-steps")
    return replace(run, rows=rows)


def on_another_gpu(run, gbps, gflops):
    """Lesson 11's run on a GPU with these roofs. Its tuned kernel is exactly as fast as cuBLAS."""
    fractions = {"tuned": 0.95, "cublas": 0.95, "register-tiles": 0.9, "shared-tiles": 0.1}

    def moved(row):
        if not row.gflops > 0:
            return replace(row, gbps=gbps)
        intensity = row.gflops / row.gbps
        speed = min(gflops, intensity * gbps)
        speed *= fractions.get(row.id, 0.1) if row.table_id == "matmul-steps" else 1
        return replace(row, gflops=speed, gbps=speed / intensity)

    return replace(run, rows=[moved(row) for row in run.rows])


def with_long_names(run):
    return replace(run, rows=[replace(r, name=f"{r.id} with a longer name") for r in run.rows])


class Pictures(unittest.TestCase):
    def assert_text_is_readable(self, canvas):
        root = parsed(canvas)
        boxes = [(text.text, text_box(text)) for text in root.iter(f"{SVG}text")]
        width, height = float(root.get("width")), float(root.get("height"))
        for words, (left, top, right, bottom) in boxes:
            inside = left > 0 and top > 0 and right < width and bottom < height
            self.assertTrue(inside, f"'{words}' is clipped")
        for (first, a), (second, b) in combinations(boxes, 2):
            overlap = a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
            self.assertFalse(overlap, f"'{first}' overlaps '{second}'")

    def test_each_plot_copes_with_missing_tables(self):
        for run in recorded_runs():
            for table_id, table in run.tables.items():
                others = [row for row in run.rows if row.table_id != table_id]
                for rows in (table, others):
                    for name, canvas in plots_of([replace(run, rows=rows)]).items():
                        with self.subTest(name, table=table_id, is_missing=rows is others):
                            self.assertNotRegex(canvas.svg(), r"\b(nan|inf)\b")

    def test_pictures_use_no_css_and_have_an_opaque_background(self):
        for name, canvas in every_picture().items():
            with self.subTest(name):
                root = parsed(canvas)
                self.assertEqual(root.tag, f"{SVG}svg")
                self.assertNotRegex(canvas.svg(), r"\b(nan|inf)\b|var\(|@media|currentColor")
                for element in root.iter():
                    self.assertIn(element.tag.removeprefix(SVG), TAGS)
                    self.assertEqual(set(element.attrib) - ATTRIBUTES, set())
                background, *shapes = root[1:]
                for shape in shapes:
                    self.assertRegex(shape.get("fill", ""), "^(#[0-9a-f]{6}|none)$")
                    self.assertRegex(shape.get("stroke", "none"), "^(#[0-9a-f]{6}|none)$")
                self.assertEqual(
                    [background.get(key) for key in ("x", "y", "width", "height", "fill")],
                    [None, None, root.get("width"), root.get("height"), "#ffffff"],
                )

    def test_no_text_is_clipped_or_overlaps_other_text(self):
        for name, canvas in every_picture().items():
            with self.subTest(name):
                self.assert_text_is_readable(canvas)

    def test_a_label_in_capitals_is_not_clipped(self):
        for name in ("NVIDIA GEFORCE RTX SUPER HBM", "NVIDIA GEFORCE RTX SUPER HBM " * 3):
            self.assert_text_is_readable(bars("a", "b", "c", [("", [Bar(name, 50)])]))

    def test_longer_row_names_change_only_the_labels(self):
        runs = recorded_runs()
        before, after = plots_of(runs), plots_of(map(with_long_names, runs))
        self.assertEqual(list(before), list(after))
        for name, canvas in after.items():
            with self.subTest(name):
                self.assert_text_is_readable(canvas)
                for shape in ("<polygon", "<rect"):
                    self.assertEqual(canvas.svg().count(shape), before[name].svg().count(shape))

    def test_the_roofline_labels_its_roofs_regions_and_kernels_on_any_gpu(self):
        for gbps, gflops in ((250, 7000), (900, 80000), (190, 15000), (1400, 19000), (80, 500)):
            with self.subTest(gbps=gbps, gflops=gflops):
                run = with_long_names(on_another_gpu(roofline_with_matmul(), gbps, gflops))
                canvas = roofline(run)
                self.assert_text_is_readable(canvas)
                for words in (
                    f"memory roof: {gbps} GB/s",
                    f"compute roof: {gflops} GFLOP/s",
                    "memory-bound",
                    "compute-bound",
                    *(row.name for row in run.table("elementwise") + run.table("matmul-steps")),
                ):
                    self.assertIn(words, words_in(canvas))

    def test_a_roofline_without_the_sweep_has_kernels_but_no_roofs(self):
        run = roofline_with_matmul()
        words = words_in(roofline(replace(run, rows=run.table("matmul-steps"))))
        self.assertIn("cublas", words)
        self.assertNotIn("roof:", words)

    def test_the_report_shows_the_matrix_multiplication_of_either_lesson(self):
        stored = roofline_with_matmul()
        rows = [replace(row, details={"% of limit": 50}) for row in stored.table("matmul-steps")]
        for run in (stored, replace(stored, lesson="17-matrix-multiplication", rows=rows)):
            with self.subTest(run.lesson):
                html = page([Column("Yours", run, is_recorded=False)], [])
                self.assertIn("Matrix multiplication (100% = the roofline)", html)
                self.assertIn("Matrix multiplication: the speed of each step", html)

    def test_the_warm_up_plot_compares_the_first_launch_with_the_median_of_the_others(self):
        run = recorded("04-warmup-repeats")
        rows = [replace(run.table("every-launch")[0], us=us) for us in (500, 9, 90, 10)]
        words = words_in(warm_up(replace(run, rows=rows)))
        self.assertRegex(words, "first launch: 500 us.*later launches: 10 us.* 50 times")

    def test_a_sweep_compares_each_point_with_the_best_of_its_own_row(self):
        canvas = sweep_of(
            [
                ("1", "32", 30, ""),
                ("1", "64", 10, "best"),
                ("1", "128", 12, ""),
                ("1", "2048", math.nan, "invalid"),
                ("2", "32", 1, "impossible"),
                ("2", "64", 150, ""),
                ("2", "128", 100, "best"),
                ("2", "2048", 101, "as fast as the best"),
                ("3", "all", math.nan, "invalid"),
            ]
        )
        self.assertEqual(
            words_in(canvas).partition("32 64 128 2048 ")[2],
            "1 30 us 3.00x 10 us best 12 us 1.20x invalid"
            " 2 1 us impossible 150 us 1.50x 100 us best 101 us 1.01x"
            " 3 invalid invalid invalid invalid",
        )
        self.assertEqual(
            [box.get("fill") for box in parsed(canvas).iter(f"{SVG}rect")][1:9],
            [LIGHT_ORANGE, BLUE, LIGHT_BLUE, LIGHT_GRAY, LIGHT_GRAY, WHITE, BLUE, BLUE],
        )
        self.assertIn("invalid", words_in(sweep_of([("3", "all", math.nan, "invalid")])))

    def test_the_reports_summary_has_a_bar_for_each_kernel(self):
        columns = [Column("H100", load(path), True) for path in RECORDED.glob("h100/[0-9]*.json")]
        chart = summary_chart(columns)
        lessons = {ANY_PROGRAM, *(column.run.lesson for column in columns)}
        self.assertEqual(chart.count(">H100<"), sum(one[1] in lessons for one in HEADLINES))
        self.assertRegex(chart, "(?s)char to float.*transpose.*multiplication.*Sum.*softmax")

    def test_scales_place_values_and_ticks(self):
        log = Scale(Axis("", 10), [1, 100], 0, 220)
        self.assertEqual((round(log(1)), round(log(10)), log.ticks), (10, 110, [1, 10, 100]))
        self.assertEqual(Scale(Axis(""), [93], 0, 100).ticks, [0, 20, 40, 60, 80])

    def test_a_chart_without_values_is_not_drawn(self):
        self.assertIsNone(bars("", "", "", [("", [Bar("a", math.nan)])]))
        self.assertIsNone(
            scatter("", "", Axis("", 10), Axis(""), [Series("a", [(0, 1), (1, math.nan)])])
        )
        self.assertEqual(plots_of(replace(run, rows=[]) for run in recorded_runs()), {})
