"""Runs stopwatch-report from the command line, as a user does."""

import codecs
import csv
import json
import re
import shutil
import subprocess
import sys
import time
import unittest
from html.parser import HTMLParser

from report import to_csv
from report_page import Column
from report_page import page as html_of
from results import MAX_FILE_MIB, BadFile, load
from units import three_digits, time_text

from tests.support import FORMAT_1, ToolTest

OLD_REPORT = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>CUDA Stopwatch: your card beside ours</title>"""


def own_run():
    """A run on a slow GPU, with percentages that are easy to check."""
    rows = [("memcpy", 100, 80), ("tuned", 125, 64)]
    return {
        "format": 1,
        "lesson": "08-transpose",
        "device": {"name": "Tiny", "peak_gbps": 100, "l2_bytes": 1024},
        "build": {"cuda": "12.8", "debug": False},
        "rows": [
            {
                "table": "Steps",
                "name": name,
                "size": "8x8",
                "cache": "cold",
                "median_us": us,
                "gbps": gbps,
            }
            for name, us, gbps in rows
        ],
        "claims": [{"text": "It is quick.", "held": False, "evidence": "1.0x", "reason": "Heat."}],
    }


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.counts, self.attributes, self.text = {}, [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.counts[tag] = self.counts.get(tag, 0) + 1
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data + "\n"


class Report(ToolTest):
    def setUp(self):
        super().setUp()
        self.record("Big", own_run())
        self.record("Huge", own_run())
        self.file, self.html, self.csv = (
            self.folder / name for name in ("my run.json", "r.html", "r.csv")
        )

    def record(self, gpu, run):
        (self.recorded / gpu).mkdir(parents=True, exist_ok=True)
        run["device"]["name"] = gpu
        (self.recorded / gpu / f"{run['lesson']}.json").write_text(json.dumps(run))

    def report(self, *arguments):
        command = [*self.launcher("report"), *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)

    def page_of(self, content):
        self.file.write_bytes(
            content if isinstance(content, bytes) else json.dumps(content).encode()
        )
        done = self.report(self.folder, "--html", self.html, "--csv", self.csv)
        self.assertEqual(done.returncode, 0, done.stderr)
        return Page(self.html.read_text(encoding="utf-8"))

    def own_csv_rows(self):
        with self.csv.open(encoding="utf-8", newline="") as file:
            return [row for row in csv.DictReader(file) if row["run"].startswith("Yours")]

    def test_percentages_are_of_each_gpus_own_limit(self):
        page = self.page_of(own_run())
        shares = [(row["share_percent"], row["ceiling"]) for row in self.own_csv_rows()]
        self.assertEqual(shares, [("80", "the peak"), ("80", "a copy")])
        for words in (
            "Yours: Tiny",
            "80.0% of the speed of a device-to-device copy",
            "NOT HELD",
            "Likely reason: Heat.",
            "Recorded: Big",
            "Recorded: Huge",
        ):
            self.assertIn(words, page.text)

    def test_rows_claims_and_plots_are_matched_by_id_and_not_by_words(self):
        run = own_run()
        plain = self.page_of(run)
        for row in run["rows"]:
            # ROT13 changes every letter, but the labels are still wrapped into as many lines.
            row |= {"table_id": "steps", "id": row["name"]}
            row |= {"table": "Otra tabla", "name": codecs.encode(row["name"], "rot13")}
        run["claims"][0] |= {"id": "it-is-quick", "text": "Otra cosa."}
        reworded = self.page_of(run)
        self.assertEqual(reworded.counts, plain.counts | {"small": reworded.counts["small"]})
        self.assertNotIn("not tested", reworded.text)
        self.assertEqual(self.own_csv_rows()[1]["ceiling"], "a copy")

    def test_a_claim_that_does_not_apply_shows_its_reason_and_is_no_failure(self):
        run = own_run()
        failures = self.page_of(run).text.count("NOT HELD")
        run["claims"][0] |= {"held": False, "applies": False, "reason": "No <HBM> here."}
        page = self.page_of(run).text
        self.assertIn("does not apply here", page)
        self.assertIn("No <HBM> here.", page)
        self.assertEqual(page.count("NOT HELD"), failures - 1)

    def test_it_opens_with_what_did_not_hold(self):
        def opening(claims):
            text = self.page_of(own_run() | {"claims": claims}).text
            return " ".join(text.split("What did not hold")[1].split("Overview")[0].split())

        held, missed = {"text": "Fine.", "held": True}, own_run()["claims"][0]
        self.assertRegex(
            opening([held, missed, missed | {"applies": False}]),
            "^Yours: Tiny. 1 of 2 claims and speed goals did not hold. 08-transpose : It is quick."
            " Measured: 1.0x Likely reason: Heat. Recorded: Big. 1 of 1 ",
        )
        self.assertRegex(opening([held]), "^Yours: Tiny. Every tested claim held")
        self.assertRegex(opening([]), "^Yours: Tiny. No claim was tested. Recorded")

    def test_a_users_file_without_ids_gets_those_that_the_library_would_give(self):
        run = own_run() | {"lesson": "mine"}
        run["rows"][0] |= {"table": "=1+1", "name": 'A "b", c\\d\n×!'}
        self.file.write_text(json.dumps(run))
        self.assertEqual(load(self.file).rows[0].key, ("1-1", "a-b-c-d-×", 1))

    def test_it_needs_no_other_file(self):
        page = self.page_of(own_run())
        self.assertIn("svg", page.counts)
        self.assertEqual(
            [v for k, v in page.attributes if k in ("src", "href") and v[0] != "#"], []
        )
        self.assertNotRegex(page.text, r"\bnan\b|url\(|@import")

    def test_without_a_gpu_only_host_results_are_yours(self):
        run = own_run() | {"device": None, "no_gpu_cause": "no driver", "skipped": ["the rates"]}
        run["rows"] = [{"table": "T", "name": "cpu loop", "median_us": 1500, "gbps": 8}]
        page = self.page_of(run)
        for words in ("without a GPU: no driver", "Yours: no GPU", "1.5 ms, 8 GB/s", "the rates"):
            self.assertIn(words, page.text)
        self.assertEqual([row["share_percent"] for row in self.own_csv_rows()], [""])

    def test_a_wrong_result_has_no_time(self):
        run = own_run()
        run["rows"][1] |= {"correct": False, "fault": "element 3 is nan"}
        self.assertIn("WRONG: 'tuned' in my run.json has no time", self.page_of(run).text)
        self.assertEqual(self.own_csv_rows()[1]["median_us"], "")

    def test_a_row_says_if_it_is_sustained_or_from_a_failed_run(self):
        run = own_run() | {"error": "it stopped"}
        run["rows"][0] |= {"mode": "sustained", "sustained_seconds": 2}
        run["rows"][1] |= {"mode": "rested", "timer": "cupti"}
        (self.folder / "my run.failed.json").write_text("not read")
        self.page_of(run)
        first, second = (row["warnings"] for row in self.own_csv_rows())
        self.assertEqual(first, "Sustained for 2 s, and not rested. This run failed: it stopped")
        self.assertIn("Timed with CUPTI", second)

    def test_a_folder_is_one_column_and_a_recorded_benchmark_is_always_shown(self):
        bench = {"lesson": "bench-08"}
        self.record("Big", own_run() | bench)
        self.assertIn("bench-08", self.page_of(own_run()).text)
        (self.folder / "bench.json").write_text(json.dumps(own_run() | bench))
        self.page_of(own_run())
        self.assertEqual({row["run"] for row in self.own_csv_rows()}, {"Yours: Tiny"})
        self.assertIn("Recorded: Big,bench-08,", self.csv.read_text(encoding="utf-8"))

    def test_it_works_without_the_recorded_runs(self):
        notice = "No recorded runs were found"
        self.assertNotIn(notice, self.page_of(own_run()).text)
        shutil.rmtree(self.recorded)
        text = self.page_of(own_run()).text
        self.assertIn(notice, text)
        self.assertIn("80.0% of the speed of a device-to-device copy", text)

    def test_every_row_figure_and_claim_of_a_file_without_ids_is_shown(self):
        saved = json.loads(FORMAT_1.read_bytes())
        self.record("Big", own_run() | {"lesson": saved["lesson"]})  # It has none of those tables.
        page = self.page_of(FORMAT_1.read_bytes()).text
        rows, figures = self.own_csv_rows(), []
        self.assertEqual(len(rows), 32)
        for row, was in zip(rows, saved["rows"]):
            for key in ("table", "name", "size", "cache", "note"):
                self.assertEqual(row[key], was.get(key, ""))
                self.assertIn(row[key], page)
            for key, text_of in (
                ("median_us", time_text),
                ("gbps", lambda gbps: f"{three_digits(gbps)} GB/s"),
                ("gflops", lambda gflops: f"{three_digits(gflops)} GFLOP/s"),
            ):
                self.assertEqual(row[key], f"{was[key]:.6g}" if key in was else "")
                figures += [text_of(was[key])] if key in was else []
            for name, value in was.get("details", {}).items():
                self.assertIn(f"{name}={value:g}", row["details"])
                figures.append(f"{name}: {three_digits(value)}")
        self.assertEqual(len(figures), 91)
        claims = [claim[key] for claim in saved["claims"] for key in ("text", "evidence")]
        self.assertEqual([words for words in figures + claims if words not in page], [])

    def test_two_folders_of_one_gpu_get_different_labels(self):
        for name in ("before", "after"):
            (self.folder / name).mkdir()
            (self.folder / name / "a.json").write_text(json.dumps(own_run()))
        self.report(
            self.folder / "before", self.folder / "after", "--html", self.html, "--csv", self.csv
        )
        labels = {row["run"] for row in self.own_csv_rows()}
        self.assertEqual(labels, {"Yours: Tiny (before)", "Yours: Tiny (after)"})

    def test_a_row_with_flops_is_not_compared_with_the_memory_bandwidth(self):
        run = own_run()
        run["rows"][1]["gflops"] = 9000
        self.page_of(run)
        self.assertEqual(self.own_csv_rows()[1]["share_percent"], "")

    def test_a_sweep_is_plotted_and_the_cause_of_a_slow_row_is_shown(self):
        run = own_run()
        pictures = self.page_of(run).counts["svg"]
        for row in run["rows"]:
            row["axes"] = ["shape", "kernel"]
        run["rows"][1]["causes"] = [{"id": "tail", "text": "A tail.", "lesson": "15-occupancy"}]
        page = self.page_of(run)
        self.assertEqual(page.counts["svg"], pictures + 1)
        self.assertIn("Steps, by shape (down) and kernel (across)", page.text)
        self.assertIn("1.25x\n", page.text)
        self.assertIn("A tail. See lesson 15-occupancy.", page.text)

    def test_text_from_a_file_is_escaped(self):
        words = '=1+1, "ä" </svg></title><script>alert(1)</script>\n&amp;'
        run = own_run() | {"skipped": [words], "build": {"cuda": words}}
        run["device"]["name"] = words
        run["claims"] = [{"text": words, "held": False, "evidence": words, "reason": words}]
        run["rows"][0] |= {"name": words, "note": words, "warnings": [words], "details": {words: 1}}
        for row in run["rows"]:
            row |= {"table": words, "size": words, "axes": [words, words]}
            row["causes"] = [{"text": words, "lesson": words}]
        for lesson in ("08-transpose", words):
            page = self.page_of(run | {"lesson": lesson})
            self.assertNotIn("script", page.counts)
            self.assertIn(words, page.text)
            self.assertEqual(self.own_csv_rows()[0]["name"], "'" + words)

    def test_fields_that_a_later_release_adds_are_ignored(self):
        self.assertEqual(self.page_of(own_run() | {"new": [1]}).text, self.page_of(own_run()).text)

    def test_a_file_that_is_truncated_anywhere_is_reported_as_truncated(self):
        whole = FORMAT_1.read_bytes().rstrip()
        for length in range(1, len(whole)):
            self.file.write_bytes(whole[:length])
            self.assertRaisesRegex(BadFile, "truncated", load, self.file)

    def test_a_bad_file_is_named_with_its_cause_and_the_old_report_stays(self):
        self.html.write_text(OLD_REPORT)
        causes = {
            '{"format": 1,, "lesson": "a"}': "invalid at line 1, column 14",
            '{"name": "package"}': "'format' is missing",
            "[1]": "not a result file",
        }
        for content, cause in causes.items():
            self.file.write_text(content, encoding="utf-8")
            done = self.report(FORMAT_1, self.file, "--html", self.html)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, f"^{re.escape(str(self.file))}: .*{re.escape(cause)}")
            self.assertEqual(self.html.read_text(), OLD_REPORT)

    def test_both_files_are_written_or_neither(self):
        self.csv.mkdir()
        for bad in (self.csv, self.folder / "absent/r.csv", self.folder / ("n" * 300 + ".csv")):
            for earlier in (None, OLD_REPORT):
                self.html.unlink(missing_ok=True)
                if earlier:
                    self.html.write_text(earlier)
                done = self.report(FORMAT_1, "--html", self.html, "--csv", bad)
                self.assertIn("No report was written", done.stderr)
                self.assertEqual(self.html.read_text() if self.html.exists() else None, earlier)
                self.assertEqual(len(list(self.folder.iterdir())), 2 if earlier else 1)

    def test_it_replaces_only_its_own_files(self):
        self.html.write_text(OLD_REPORT)
        self.page_of(own_run())
        self.page_of(own_run())
        for flag, name, content in [
            ("--html", "index.html", '<!doctype html>\n<html lang="en"><title>My site</title>'),
            ("--csv", "people.csv", "name,age\n"),
            ("--csv", "lesson.csv", "lesson,device,table,name,size,cache,samples,median_us\n"),
        ]:
            path = self.folder / name
            path.write_text(content)
            done = self.report(FORMAT_1, "--html", self.html, flag, path)
            self.assertEqual(done.returncode, 2)
            self.assertIn(f"{name}: this file exists, and it is not a report", done.stderr)
            self.assertEqual(path.read_text(), content)

    @unittest.skipUnless(sys.platform == "linux", "needs /dev")
    def test_standard_output_gets_the_page_and_nothing_else(self):
        said = self.report(FORMAT_1, "--html", "/dev/stdout").stdout
        self.assertRegex(said, r"(?s)^<!doctype html>.*</html>\n$")

    def test_an_empty_or_huge_run_keeps_the_old_report(self):
        self.html.write_text(OLD_REPORT)
        for content, code, cause in [
            (json.dumps(own_run() | {"rows": []}), 1, "no measurements"),
            (json.dumps({"format": 1, "error": "it crashed"}), 1, "it crashed"),
            (" " * (MAX_FILE_MIB * 2**20 + 1), 2, "larger than 64 MiB"),
        ]:
            self.file.write_text(content)
            done = self.report(self.file, "--html", self.html)
            self.assertEqual(done.returncode, code)
            self.assertIn(cause, done.stderr)
            self.assertEqual(self.html.read_text(), OLD_REPORT)

    def test_results_do_not_look_current_after_a_failed_run(self):
        failed = {"format": 1, "error": "it crashed", "date": "2026-02-02T00:00:00Z"}
        (self.folder / "my run.failed.json").write_text(json.dumps(failed))
        (self.folder / "other.failed.json").write_text(json.dumps(failed))
        notice = "it crashed. The results in my run.json are from an earlier run."
        self.assertIn(notice, self.page_of(own_run() | {"date": "2026-01-01T00:00:00Z"}).text)
        self.assertIn("Stale: a later run failed.", self.own_csv_rows()[0]["warnings"])
        text = self.page_of(own_run() | {"date": "2026-03-03T00:00:00Z"}).text
        self.assertNotIn(notice, text)
        self.assertIn("FAILED: the run in other.failed.json: it crashed.", text)

    def test_a_name_that_is_not_utf_8_is_shown_with_escapes(self):
        self.page_of(json.dumps(own_run()).encode().replace(b"tuned", b"cut \xe8\xbd"))
        self.assertEqual(self.own_csv_rows()[1]["name"], r"cut \udce8\udcbd")

    def test_names_that_share_an_id_have_the_same_keys_in_either_order(self):
        keys = []
        for names in (("a/b", "a*b"), ("a*b", "a/b")):
            rows = [{"table": "T", "name": n, "id": i} for n, i in zip(names, ("a-b", "a-b#2"))]
            self.file.write_text(json.dumps(own_run() | {"rows": rows}))
            keys.append({row.name: row.key for row in load(self.file).rows})
        self.assertEqual(keys[0], keys[1])
        self.assertNotEqual(keys[0]["a/b"], keys[0]["a*b"])

    def test_the_time_grows_linearly_with_the_rows(self):
        def seconds(count, fields_of):
            run = own_run() | {"lesson": "11-roofline"}
            run["rows"] = [run["rows"][1] | fields_of(k) for k in range(count)]
            run["claims"] = [{"text": f"Claim {k}", "held": True} for k in range(count)]
            self.file.write_text(json.dumps(run))
            start = time.process_time()
            columns = [Column("Yours", load(self.file), is_recorded=False)]
            html_of(columns, [])
            to_csv(columns)
            return time.process_time() - start

        for kind, fields_of in {
            "one table": lambda k: {"table_id": "sweep", "name": str(k)},
            "many tables": lambda k: {"table": str(k)},
            "a sweep": lambda k: {"size": str(k), "axes": ["n", "block"]},
        }.items():
            with self.subTest(kind):  # Linear time gives a factor of 10, and quadratic time 100.
                self.assertLess(seconds(8000, fields_of), 30 * seconds(800, fields_of))

    def test_bad_paths_get_a_message(self):
        self.assertIn(
            "contains no .json file", self.report(self.folder, "--html", self.html).stderr
        )
        self.assertIn("No such file", self.report(self.file, "--html", self.html).stderr)
        self.assertIn(
            "cannot be written", self.report(FORMAT_1, "--html", self.folder / "a/b.html").stderr
        )
        self.assertIn("must end in .html", self.report(FORMAT_1, "--html", self.file).stderr)
