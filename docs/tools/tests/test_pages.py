"""Tries the parts of update_pages.py on pages of their own, so a reader's edits cannot fail it."""

import math
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from charts import Axis, Scale, Series, bars, scatter
from counters import counter
from excerpts import listing
from links import dead_links
from record import folder_name
from update_pages import faults_in, pictures, updated

SOURCE = """// Doubles it.
template <class T>
T twice(T x) {
  // listing: sum
  return x + x;
  // end of listing
}

#define HALF(x) ((x) / 2)

int other() {
  return 0;
}
"""


class Pages(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.source, self.page = Path(scratch.name) / "a.cu", Path(scratch.name) / "a.md"
        self.source.write_text(SOURCE)

    def test_a_listing_is_a_region_or_a_definition(self):
        self.assertEqual(listing(self.source, "sum"), "return x + x;\n")
        self.assertEqual(listing(self.source, "twice"), SOURCE.split("\n\n")[0] + "\n")
        self.assertEqual(listing(self.source, "HALF"), "#define HALF(x) ((x) / 2)\n")
        self.assertRaisesRegex(LookupError, "nor defines thrice", listing, self.source, "thrice")

    def test_stale_blocks_and_tables_are_rewritten_and_prose_is_not(self):
        self.page.write_text(
            "A.\n\n<!-- listing: a.cu sum -->\n```cpp\nstale\n```\n\n<!-- table: block-order -->\n"
            "| stale |\n\n<!-- output: 08-transpose Claims -->\n```text\nstale\n```\nB.\n"
        )
        text = updated(self.page)
        self.assertNotIn("stale", text)
        self.assertRegex(
            text, r"(?s)^A\..*```cpp\nreturn x \+ x;\n```.*\| across \|.*  held .*B\.\n$"
        )
        self.page.write_text(text)
        self.assertEqual(updated(self.page), text)
        self.assertEqual(faults_in(self.page), [])

    def test_code_that_is_tied_to_nothing_is_a_fault(self):
        self.page.write_text("```cpp\nint x;\n```\n\n<!-- listing: a.cu sum -->\n\n")
        self.assertEqual(len(faults_in(self.page)), 2)

    def test_dead_links_and_anchors_are_found(self):
        self.page.write_text(
            "# What's `clock()`?\n## Two\n## Two\n"
            "[a](a.cu) [b](#whats-clock) [c](a.md#two-1) [d](https://example.org) `x[i](y)` [01]\n"
            "[e](b.cu) [f](#three) ![g](c.svg) [h](a.cu#two) [02]\n\n[01]: gone.md\n"
        )
        self.assertEqual(
            dead_links(self.page), ["[02]", "b.cu", "#three", "c.svg", "a.cu#two", "gone.md"]
        )

    def test_so_are_those_with_a_title_a_name_or_a_tag(self):
        self.page.write_text(
            '[a][no] [b](x.md "title") <img src="y.svg"> [c][yes]\n\n[yes]: a.cu\n'
        )
        self.assertEqual(dead_links(self.page), ["[no]", "x.md", "y.svg"])

    def test_counters_come_in_plain_units_from_the_right_run(self):
        for size, floats in (("8191x8193", 8191 * 8193), ("16777259x3", 16777259 * 3)):
            read = counter("09-counters-ncu", size, "transpose_tiles<64, 0>", "bytes_read.sum")
            self.assertAlmostEqual(read / (4 * floats), 1, delta=0.05)
        self.assertRaises(
            LookupError, counter, "09-counters-ncu", "8191x8193", "transpose_tall<512>", "read.sum"
        )

    def test_every_picture_is_well_formed(self):
        for text in pictures().values():
            self.assertEqual(ElementTree.fromstring(text).tag, "{http://www.w3.org/2000/svg}svg")
            self.assertNotRegex(text, r"\b(nan|inf)\b")

    def test_scales_place_values_and_ticks(self):
        log = Scale(Axis("", 10), [1, 100], 0, 220)
        self.assertEqual((round(log(1)), round(log(10)), log.ticks), (10, 110, [1, 10, 100]))
        self.assertEqual(Scale(Axis(""), [93], 0, 100).ticks, [0, 20, 40, 60, 80])

    def test_a_chart_with_no_figures_is_not_drawn(self):
        self.assertIsNone(bars("", "", "", [""], [("a", [math.nan])]))
        self.assertIsNone(
            scatter("", "", Axis("", 10), Axis(""), [Series("a", [(0, 1), (1, math.nan)])])
        )

    def test_a_cards_folder_is_named_for_it(self):
        cards = ["NVIDIA H100 80GB HBM3", "Tesla T4", "NVIDIA GeForce RTX 4070 Laptop GPU"]
        self.assertEqual([folder_name(card) for card in cards], ["h100", "t4", "rtx-4070-laptop"])
