"""Tries the parts of update_pages.py on pages of their own, so a reader's edits cannot fail it."""

import tempfile
import unittest
from pathlib import Path

from counters import counter
from excerpts import listing
from links import dead_links
from record import folder_name
from update_pages import problems_in, updated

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
        without_markers = "// Doubles it.\ntemplate <class T>\nT twice(T x) {\n  return x + x;\n}\n"
        self.assertEqual(listing(self.source, "twice"), without_markers)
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
            text, r"(?s)^A\..*```cpp\nreturn x \+ x;\n```.*\| read from memory.*  held .*B\.\n$"
        )
        self.page.write_text(text)
        self.assertEqual(updated(self.page), text)
        self.assertEqual(problems_in(self.page), [])

    def test_code_that_is_not_from_a_source_file_is_reported(self):
        self.page.write_text("```cpp\nint x;\n```\n\n<!-- listing: a.cu sum -->\n\n")
        self.assertEqual(len(problems_in(self.page)), 2)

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
            LookupError, counter, "09-counters-ncu", "8191x8193", "transpose_tall<8>", "read.sum"
        )

    def test_a_folder_is_named_after_its_gpu(self):
        gpus = ["NVIDIA H100 80GB HBM3", "Tesla T4", "NVIDIA GeForce RTX 4070 Laptop GPU"]
        self.assertEqual([folder_name(gpu) for gpu in gpus], ["h100", "t4", "rtx-4070-laptop"])
