"""Tries the parts of update_pages.py on pages of their own, so a reader's edits cannot fail it."""

import re
import tempfile
import unittest
from pathlib import Path
from urllib.parse import quote

from repository import PICTURES, RECORDED

from counter_tables import COUNTER_TABLES
from excerpts import listing
from links import dead_links
from recordings import counter
from tables import Headline
from translations import first_line, problem_with, with_blocks_of
from update_pages import problems_in, updated
from usage import unread_files, unused_code, usage_of

NCU_REPORT = """lesson --size 12

  void copy<4>(float *) (1, 1, 1)x(32, 1, 1)
    dram__bytes_read.sum    byte    1,200

  fill(float *) (1, 1, 1)x(32, 1, 1)
    dram__bytes_read.sum    byte    7

lesson --size 1

  void copy<4>(float *) (1, 1, 1)x(32, 1, 1)
    Metric Name             Metric Unit  Minimum  Maximum  Average
    dram__bytes_read.sum    Mbyte        2.00     3.00     2.50
"""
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
        folder = Path(scratch.name).resolve()
        self.source, self.page = folder / "a.cu", folder / "a.md"
        self.source.write_text(SOURCE)

    def test_a_listing_is_a_region_or_a_definition(self):
        self.assertEqual(listing(self.source, "sum"), "return x + x;\n")
        without_markers = "// Doubles it.\ntemplate <class T>\nT twice(T x) {\n  return x + x;\n}\n"
        self.assertEqual(listing(self.source, "twice"), without_markers)
        self.assertEqual(listing(self.source, "HALF"), "#define HALF(x) ((x) / 2)\n")
        self.assertRaisesRegex(LookupError, "nor defines thrice", listing, self.source, "thrice")

    def test_stale_blocks_and_tables_are_rewritten_and_prose_is_not(self):
        self.page.write_text(
            "A.\n\n<!-- listing: a.cu sum -->\n```cpp\nstale\n```\n\n<!-- table: goals-h100 -->\n"
            "| stale |\n\n<!-- output: 08-transpose Claims -->\n```text\nstale\n```\nB.\n"
        )
        text = updated(self.page)
        self.assertNotIn("stale", text)
        self.assertRegex(
            text, r"(?s)^A\..*```cpp\nreturn x \+ x;\n```.*\| char to float.*  held .*B\.\n$"
        )
        self.page.write_text(text)
        self.assertEqual(updated(self.page), text)
        self.assertEqual(problems_in(self.page), [])

    def test_a_headline_counts_the_shapes_of_every_table_and_file(self):
        speeds = Headline("", "09", "memcpy").speeds()
        small, narrow, from_experiments = "64x64", "524288x200", "120001x515"
        self.assertLessEqual({small, narrow, from_experiments, "40001x50001"}, set(speeds))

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
        report = self.page.with_name("ncu.txt")
        report.write_text(NCU_REPORT)
        self.assertEqual(counter(report, "1", "copy<4>", "bytes_read.sum"), 2.5e6)
        self.assertEqual(counter(report, "12", "copy<4>", "bytes_read.sum"), 1_200)
        self.assertRaises(LookupError, counter, report, "1", "fill", "bytes_read.sum")

    def test_a_recorded_file_is_read_if_a_page_quotes_it_links_it_or_has_its_table(self):
        self.page.write_text(
            "<!-- output: changes/quoted all -->\n<!-- table: scorecard -->\n"
            f"[It]({quote(str(RECORDED))}/other/linked.txt)\n"
        )
        read = ["h100/changes/quoted.txt", "h100/scorecard.txt"]
        read += ["other/linked.txt", "other/08-transpose.json"]
        unread = ["h100/linked.txt", "other/08-transpose.txt", "other/changes/quoted.txt"]
        folder = self.page.with_name("results")
        for name in read + unread:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        self.assertEqual(
            unread_files(usage_of([self.page]), folder),
            [f"{folder / name}: nothing reads this file. Delete it" for name in unread],
        )

    def test_pictures_tables_and_reports_that_no_page_uses_are_named(self):
        table, (report, _) = next(iter(COUNTER_TABLES.items()))
        names = {"banks", "events", table, report}

        def unused():
            return names & set(
                re.findall(r"uses (\S+)\.", "".join(unused_code(usage_of([self.page]))))
            )

        self.page.write_text("Nothing.\n")
        self.assertEqual(unused(), names)
        pictures = quote(str(PICTURES))
        self.page.write_text(
            f'![a]({pictures}/banks.svg) <img src="{pictures}/events.svg">\n<!-- table: {table} -->\n'
        )
        self.assertEqual(unused(), set())


class Translations(unittest.TestCase):
    ENGLISH = "Run\nit.\n<!-- output: a all -->\n```text\n1 us\n```\n```sh\nls\n```\n"
    CHINESE = first_line(ENGLISH) + "\n运行它。\n```text\n1 us\n```\n```sh\nls\n```\n"

    def test_a_new_recording_or_line_break_needs_no_new_translation(self):
        english = self.ENGLISH.replace("1 us", r"2 \us").replace("Run\nit", "Run it")
        self.assertEqual(problem_with(self.CHINESE, english), "")
        wanted = self.CHINESE.replace("1 us", r"2 \us")
        self.assertEqual(with_blocks_of(english, self.CHINESE), wanted)

    def test_changed_prose_or_another_source_needs_one(self):
        for old, new in (("Run", "Do not run"), ("a all", "b all"), ("```sh\nls\n```\n", "")):
            english = self.ENGLISH.replace(old, new)
            self.assertIn(first_line(english), problem_with(self.CHINESE, english))
            self.assertEqual(with_blocks_of(english, self.CHINESE), self.CHINESE)

    def test_a_missing_block_is_reported(self):
        chinese = self.CHINESE.replace("```sh\nls\n```\n", "")
        self.assertIn("fenced blocks", problem_with(chinese, self.ENGLISH))
