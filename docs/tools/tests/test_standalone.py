"""Tests the generation of the single files and the notebook."""

import tempfile
import unittest
from pathlib import Path

from repository import LESSONS

from notebook import change_to_try, code, lesson_cells, page_part, without_unused
from recordings import recorded_text
from standalone import TIMER, inlined


class Standalone(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.lesson = Path(scratch.name)
        (self.lesson / "kernels").mkdir()
        for name, text in {
            "example.cu": '#include "kernels/a.cuh"\n#include "kernels/b.cuh"\nint main;\n',
            "kernels/a.cuh": '#pragma once\n#include "b.cuh"\nint a;\n',
            "kernels/b.cuh": '#pragma once\n#include <cmath>\n#include "timer.cuh"\nint b;\n',
            "README.md": "# 77: See [`f`](a.cu)\n",
        }.items():
            (self.lesson / name).write_text(text)

    def test_each_header_appears_once_before_its_first_use(self):
        lines = inlined(self.lesson / "example.cu", {TIMER}).splitlines()
        kept = [line for line in lines if line and not line.startswith("//")]
        self.assertEqual(kept, ["#include <cmath>", "int b;", "int a;", "int main;"])
        self.assertIn("// ---- kernels/b.cuh ----", lines)

    def test_a_single_file_contains_the_timer(self):
        text = inlined(self.lesson / "example.cu", set())
        self.assertEqual(text.count("class DeviceBuffer"), 1)
        self.assertNotIn('#include "', text)

    def test_text_from_a_page_has_no_links(self):
        self.assertEqual(page_part(self.lesson, r"\A# (.*?)$"), "77: See `f`")
        self.assertRaises(LookupError, page_part, self.lesson, "(Predict)")

    def test_a_function_stays_only_if_the_code_or_the_change_uses_it(self):
        kernel = "constexpr int k = 1;\n// Adds.\n__global__ void add(int* a) {\n  *a += k;\n}\n\n"
        launch = "inline void launch(int* a) { add<<<1, 1>>>(a); }\n\n"
        main = "int main() {}  // No launch.\n"
        self.assertEqual(without_unused(kernel + launch + main, ""), main)
        self.assertEqual(without_unused(kernel + launch + main, "+add"), kernel + main)
        self.assertEqual(without_unused(kernel + launch + main, "+launch"), kernel + launch + main)

    def test_the_change_is_the_first_that_needs_only_an_edit_of_the_cell(self):
        (self.lesson / "README.md").write_text(
            "## Try it yourself\n### 1. A\n```diff\n-a\n```\n```sh\nmake\n```\n<details>\n"
            "### 2. B\n```diff\n-b\n```\n<details>\n"
            "### 3. C (needs a GPU)\n```diff\n-c\n```\n<details>The answer.\n## Exercise\n"
        )
        self.assertEqual(change_to_try(self.lesson, "a\nc\n"), "### Try it: C\n```diff\n-c\n```\n")
        self.assertRaises(LookupError, change_to_try, self.lesson, "a\n")

    def test_a_cell_shows_its_recording_with_its_gpu_or_no_output(self):
        [output] = lesson_cells(LESSONS[0])[1]["outputs"]
        recording = recorded_text("example-01").read_text(encoding="utf-8")
        self.assertEqual("".join(output["text"]), "Recorded output. " + recording)
        self.assertIn("GPU: NVIDIA", output["text"][0])
        self.assertEqual(code("", recorded_text("example-77"))["outputs"], [])
