"""Generates the Colab notebook from the lessons' pages, examples and recorded output."""

from __future__ import annotations

import json
import re
from pathlib import Path

from repository import LESSONS

from changes import patched
from recordings import recorded_text
from standalone import TIMER, inlined

Cell = dict[str, object]

INTRODUCTION = """\
# CUDA Stopwatch

These are the examples of a course on timing CUDA code and making it fast. The course's pages have
the pictures, the exercises, and the answers to the changes that you try here.

For each lesson, make a prediction, run the cell, and compare. A cell shows recorded output until
you run it. The answers describe that recording, so your numbers will be different. In a change,
remove the lines marked `-`, add the lines marked `+`, and run the cell again.

## Setup

In Colab, first choose **Runtime > Change runtime type** and select a GPU. Then run the next two cells.
The first defines `%%cuda`, which compiles and runs a cell. You can add `nvcc` options after it, as in
`%%cuda -G`. The second saves `timer.cuh`, the small header that every example includes."""

MAGIC = '''\
import subprocess
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.magic import register_cell_magic


@register_cell_magic
def cuda(options, source):
    """Compiles the cell with nvcc, and runs the program."""
    Path("example.cu").write_text("\\n" + source)  # Line numbers then match those of the cell.
    Path("example").unlink(missing_ok=True)
    command = f"nvcc -std=c++17 -O3 -g -arch=native {options} example.cu -o example && ./example"
    result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    print(result.stdout + result.stderr)
    if "No usable GPU" in result.stdout or result.returncode == 127:  # 127: nvcc was not found.
        raise UsageError("This needs nvcc and a GPU. In Colab: Runtime > Change runtime type.")
    if result.returncode != 0:
        raise UsageError("The example failed. See the message above.")'''

DOCTOR_LESSON = "13-timing-doctor"
DOCTOR_TEXT = """\
The next cell needs **the course's source**. Upload its `.zip` or `.tar.gz` file, with `stopwatch` in
the name (in Colab, use **Files** on the left), or put its folder beside this notebook.

The cell builds the doctor, which takes a few minutes, and runs it on the example that you ran last.
Without a GPU, it reads a saved trace. The recorded output has the line numbers of the lesson's
`example.cu`; yours will be those of the cell."""
DOCTOR = """\
import shutil

for archive in [*Path().glob("*stopwatch*.zip"), *Path().glob("*stopwatch*.tar.gz")]:
    if not Path("course").exists():
        shutil.unpack_archive(archive, "course")
folders = [Path(), Path(".."), *Path().glob("*"), *Path().glob("course/**/")]
course = next((folder for folder in folders if (folder / "common/timer.cuh").exists()), None)
if course is None:
    print("This cell did not run, because it needs the course's source. See the text above.")
else:
    has_gpu = subprocess.getstatusoutput("nvidia-smi")[0] == 0
    print("Tracing ./example." if has_gpu else "No GPU was found, so this is the saved trace.")
    trace = course / "lessons/13-timing-doctor/traces/example.trace"
    arguments = "-- ./example" if has_gpu else f'--trace "{trace}"'
    build = "cmake --build build-doctor --target stopwatch-doctor --parallel 2"
    doctor = f"build-doctor/bin/stopwatch-doctor {arguments} 2>&1 | cat"
    !cmake -S "{course}" -B build-doctor >/dev/null && {build} >/dev/null && {doctor}"""

# Each includes the comment above it. clang-format gives every top-level function this layout.
ABOVE = r"(?m)^(?:(?://(?! ----)|template).*\n)*"
FUNCTION = re.compile(
    ABOVE + r"(?:inline|static|__global__|__device__|__host__|\[\[)[^(=\n]*"
    r"(?:(?<=__launch_bounds__)\(.*\)\n +)? (?!__)(\w+)\("
    r"(?:.*\}\n|.*\n(?:[ #].*\n|\n)*\}\n)\n?"
)
CONSTANT = re.compile(ABOVE + r"(?:constexpr [\w:]+|using) (\w+) = [^=;\n]*;.*\n")


def without_unused(source: str, change: str) -> str:
    """Removes repeated #includes and namespaces, and what neither the code nor the change names."""
    for kind in (FUNCTION, CONSTANT):
        for definition in reversed(list(kind.finditer(source))):
            rest = source[: definition.start()] + source[definition.end() :]
            if not re.search(rf"\b{definition[1]}\b", re.sub(r'//.*|".*?"', "", rest + change)):
                source = rest
    source = re.sub(
        r"(?m)^\}  // (namespace \w+)\n((?:(?://|#include).*\n|\n)*)\1 \{\n", r"\2", source
    )
    included, lines = set(TIMER.read_text(encoding="utf-8").splitlines()), []
    for line in source.splitlines():
        if not (line.startswith("#include <") and line in included):
            lines.append(line + "\n")
        included.add(line)
    return re.sub(r"\n{3,}", "\n\n", "".join(lines))


def for_notebook(text: str) -> str:
    """A notebook has no files to link to, so a link becomes its text."""
    text = re.sub(r"(?m)^<!--.*-->\n", "", text)
    text = re.sub(r"!\[([^]]*)\]\([^)]*\)", r"*(A picture on the lesson's page: \1.)*", text)
    return re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text).strip()


def page_part(lesson: Path, pattern: str) -> str:
    page = lesson / "README.md"
    found = re.search(pattern, page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    if not found:
        raise LookupError(f"{page} has no part that matches {pattern}")
    return for_notebook(found[1])


def change_to_try(lesson: Path, source: str) -> str:
    """The first change on the page that needs only an edit of the cell."""
    changes = page_part(lesson, r"^## Try it yourself\n(.*?)^## ")
    for title, text in re.findall(r"(?ms)^### \d+\. (.*?)\n(.*?)^<details>", changes):
        diffs = re.findall(r"(?ms)^```diff\n(.*?)^```$", text)
        if not diffs or "```sh" in text:
            continue
        try:
            patched(source, "...\n".join(diffs))
        except LookupError:
            continue
        return f"### Try it: {re.sub(r' [(][^(]*GPU[^(]*[)]$', '', title)}\n{text}"
    raise LookupError(f"the notebook needs a change in {lesson.name} with a diff and no commands")


def markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text.rstrip().splitlines(True)}


def code(source: str, recording: Path | None = None) -> Cell:
    outputs = []
    if recording and recording.exists():  # Its first line names its GPU.
        lines = ("Recorded output. " + recording.read_text(encoding="utf-8")).splitlines(True)
        outputs.append({"output_type": "stream", "name": "stdout", "text": lines})
    return markdown(source) | {"cell_type": "code", "execution_count": None, "outputs": outputs}


def lesson_cells(lesson: Path) -> list[Cell]:
    title = page_part(lesson, r"\A# (.*?)$")
    prediction = page_part(lesson, r"^(\*\*Predict.*?)^## ")
    idea = page_part(lesson, r"^## The idea\n(.*?)^## ")
    idea = re.sub(r"(?s)\n### Steps [^\n]*Hopper.*", "", idea)  # The example lacks these steps.
    if lesson.name == DOCTOR_LESSON:
        idea = re.sub(r"(?s)```sh\n.*?```\n\n", "", idea)  # The notebook has a cell for that.
    answer = page_part(lesson, r"^(\*\*Answers? to the prediction.*?)^##")
    rule = page_part(lesson, r"^## The rule\n(.*?)^## ")
    whole = inlined(lesson / "example.cu", {TIMER})
    change = change_to_try(lesson, whole)
    source = '#include "timer.cuh"\n' + without_unused(whole, change)
    cells = [
        markdown(f"## {title}\n\n{prediction}\n\n{idea}"),
        code(f"%%cuda\n{source}", recorded_text(f"example-{lesson.name[:2]}")),
    ]
    if lesson.name == DOCTOR_LESSON:
        cells += [markdown(DOCTOR_TEXT), code(DOCTOR, recorded_text("changes/13-doctor"))]
    return [*cells, markdown(f"{answer}\n\nThe rule: {rule}\n\n{change}")]


def notebook() -> str:
    timer = "%%writefile timer.cuh\n" + TIMER.read_text(encoding="utf-8")
    cells = [markdown(INTRODUCTION), code(MAGIC), code(timer)]
    document = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {
            "accelerator": "GPU",
            "kernelspec": {"name": "python3", "display_name": "Python 3"},
            "language_info": {"name": "python"},
        },
        "cells": cells + [cell for lesson in LESSONS for cell in lesson_cells(lesson)],
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
