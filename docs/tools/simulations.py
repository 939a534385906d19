"""Runs the changes to try with the targets simulate-NN, and puts their output into the pages.

    <!-- simulated: 08-padding-2 padded -->   the paragraphs of that change's output that start so
    <!-- simulated: 01-longer-kernel all -->  all that follows the emulator's introduction

Nothing is recorded, because the emulator prints the same in every run. It needs Linux.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from repository import LESSONS, ROOT

import excerpts
from changes import Change, changes_in

BLOCK = re.compile(
    r"(<!-- simulated: (\S+) ([^\n]+?) -->\n```text\n).*?^```$", re.DOTALL | re.MULTILINE
)


def run(command: list[str], variables: dict[str, str]) -> str:
    environment = os.environ | {"CUDA_MODULE_LOADING": "LAZY"} | variables
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    ).stdout.decode()


def simulate(change: Change, copy: Path) -> str:
    """Makes the change in the copy of the course, runs it as a reader would, and undoes it."""
    lesson, changed = copy / "lessons" / change.lesson.name, change.changed_files()
    for file, text in changed.items():
        (lesson / file).write_text(text, encoding="utf-8")
    variables = dict(re.findall(r"(?m)^(\w+)=(\S+) ", "\n".join(change.commands)))
    target = f"simulate-{lesson.name[:2]}"
    log = run(["cmake", "--build", str(copy / "build"), "--target", target], variables)
    for file in changed:
        shutil.copyfile(change.lesson / file, lesson / file)
    found = re.search(r"(?s)This is the CPU emulator.*?\n(?=Reduced: |\n)(.*)", log)
    if not found:
        raise LookupError(f"{target} did not run with the change {change.name}:\n{log}")
    return re.sub(r"(?m)^(\[ *\d+%\] |g?make\b).*\n", "", found[1]).strip() + "\n"


def updated(lesson: Path, copy: Path) -> str:
    changes = {change.name: change for change in changes_in(lesson)}

    def fill(block: re.Match[str]) -> str:
        opening, name, start = block.groups()
        output = copy / f"{name}.txt"
        if not output.exists():
            output.write_text(simulate(changes[name], copy), encoding="utf-8")
        return f"{opening}{excerpts.output(output, start)}```"

    return BLOCK.sub(fill, (lesson / "README.md").read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Updates the simulated output in the pages.")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    parser.add_argument("numbers", nargs="*", metavar="NN", help="the lessons; the default is all")
    arguments = parser.parse_args()
    lessons = {lesson.name[:2]: lesson for lesson in LESSONS}
    if not set(arguments.numbers) <= set(lessons):
        parser.error(f"the lessons are {' '.join(lessons)}")

    stale = []
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        for folder in ("common", "lessons"):
            shutil.copytree(ROOT / folder, copy / folder)
        shutil.copy(ROOT / "CMakeLists.txt", copy)
        configure = ["cmake", "-B", "build", "-GUnix Makefiles", "-DSTOPWATCH_HOST_ONLY=ON"]
        configure.append("-DSTOPWATCH_SANITIZERS=OFF")  # It compiles faster, and prints the same.
        subprocess.run(configure, cwd=copy, check=True, stdout=subprocess.DEVNULL)
        for number in arguments.numbers or lessons:
            page, text = lessons[number] / "README.md", updated(lessons[number], copy)
            if not arguments.check:
                page.write_bytes(text.encode())
            elif text != page.read_text(encoding="utf-8"):
                stale.append(f"{page}: out of date; run python3 docs/tools/simulations.py {number}")
    if stale:
        sys.exit("\n".join(stale))


if __name__ == "__main__":
    main()
