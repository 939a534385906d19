"""Tests which parts are recorded, and what a failure leaves. Small scripts replace the programs."""

import contextlib
import io
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from repository import PAGES, RECORDED, SHOWN_GPU

import record
from changes import Change
from profilers import report_in
from usage import usage_of


def script(out, code=0, error=""):
    text = f"import sys; print({out!r}); print({error!r}, file=sys.stderr); sys.exit({code})"
    return sys.executable, "-c", text


class Recording(unittest.TestCase):
    def setUp(self):
        quiet = contextlib.redirect_stdout(io.StringIO())
        quiet.__enter__()
        self.addCleanup(quiet.__exit__, None, None, None)

    def test_parts_are_chosen_by_group_name_or_pattern(self):
        groups = {"05-a": "lessons", "06-b": "lessons", "quick": "snippets", "card": "others"}
        parts = [record.command_part(name, group, []) for name, group in groups.items()]
        chosen = record.selected(parts, ["card", "snippets", "05-*"])
        self.assertEqual([part.name for part in chosen], ["05-a", "quick", "card"])
        self.assertRaisesRegex(LookupError, "'typo'", record.selected, parts, ["snippets", "typo"])

    def test_exactly_the_files_that_are_read_have_a_part(self):
        usage = usage_of(PAGES)
        for gpu in (SHOWN_GPU, "a-gpu-that-no-page-names"):
            read = usage.recorded_files(gpu)
            names = {part.name for part in record.needed(record.all_parts(), read)}
            self.assertEqual(names, {file.rpartition(".")[0] for file in read})

    def test_a_lesson_is_recorded_before_any_page_shows_its_output(self):
        read = usage_of([]).recorded_files(SHOWN_GPU)
        self.assertLessEqual({"example-17.txt", "17-matrix-multiplication.txt"}, read)

    def test_a_file_that_nothing_reads_is_not_saved(self):
        part = record.Part("a", "", [], lambda _: {"a.txt": "printed", "a.json": "saved"})
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
            record.record([part], {"a.json"}, Path(folder), Path(scratch))
            self.assertEqual([file.name for file in Path(folder).iterdir()], ["a.json"])

    def test_a_change_builds_the_programs_that_it_runs(self):
        commands = ["build/bin/stopwatch-doctor -- build/bin/08-transpose"]
        part = record.change_part(Change("a", Path(), commands=commands))
        self.assertEqual(part.targets, ["08-transpose", "stopwatch-doctor"])

    def test_a_failed_part_keeps_its_file_and_the_others_are_recorded(self):
        commands = {
            "broken": script("half", code=1),
            "empty": script(""),
            "missing": ["no-such-program"],
            "scorecard": script("  MISSED  A fork", code=1),
            "crashed": script("  NOT HELD  Fast.", code=139),
            "fine": script("new"),
        }
        parts = [record.command_part(name, "", [], *line) for name, line in commands.items()]
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
            for name in commands:
                Path(folder, f"{name}.txt").write_text("old")
            read = {f"{name}.txt" for name in commands}
            failures = record.record(parts, read, Path(folder), Path(scratch))
            texts = {file.stem: file.read_text().strip() for file in Path(folder).iterdir()}
        self.assertEqual(list(failures), ["broken", "empty", "missing", "crashed"])
        self.assertIn("exited with 1:\nhalf", failures["broken"])
        recorded = {"scorecard": "MISSED  A fork", "fine": "new"}
        self.assertEqual(texts, dict.fromkeys(failures, "old") | recorded)

    def test_a_benchmark_with_a_missed_goal_is_recorded_but_not_one_with_a_wrong_result(self):
        missed = script("  NOT HELD  Fast.", 1, "bench-09: missed 1 of 5 goals")
        self.assertIn("Fast.", record.run(*missed).stdout)
        wrong = script("  NOT HELD  Fast.", 1, "bench-09: wrong result in 'tuned'")
        self.assertRaises(subprocess.CalledProcessError, record.run, *wrong)

    def test_the_folder_of_another_gpu_is_refused(self):
        record.require_same_gpu(RECORDED / "h100", "NVIDIA H100 80GB HBM3")
        with self.assertRaisesRegex(LookupError, "is from the NVIDIA H100"):
            record.require_same_gpu(RECORDED / "h100", "NVIDIA H200")

    def test_a_folder_is_named_after_its_gpu(self):
        gpus = ["NVIDIA H100 80GB HBM3", "Tesla T4", "NVIDIA GeForce RTX 4070 Laptop GPU"]
        self.assertEqual(
            [record.folder_name(gpu) for gpu in gpus], ["h100", "t4", "rtx-4070-laptop"]
        )

    def test_a_report_has_each_launch_once_and_a_log_without_one_is_an_error(self):
        log = "==PROF== Connected\n  a (1)\n    ---\n    7\n\n  a (1)\n    8\n\n  a (2)\n    9\n\n"
        self.assertEqual(report_in(log), "  a (1)\n    7\n\n  a (2)\n    9\n\n")
        with_nvtx = "  a\n\n    NVTX\n    7\n\n  b\n\n    NVTX\n    8\n\n"
        self.assertEqual(report_in(with_nvtx), "  a\n    NVTX\n    7\n\n  b\n    NVTX\n    8\n\n")
        self.assertRaisesRegex(LookupError, "ERR_NVGPU", report_in, "==ERROR== ERR_NVGPUCTRPERM\n")
