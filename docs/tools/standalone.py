"""Writes each example as one file, example-NN.cu, which needs only the CUDA Toolkit."""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

from repository import LESSONS, ROOT

from excerpts import without_markers

TIMER = ROOT / "common" / "timer.cuh"
INCLUDE = re.compile(r'(?m)^#include "(.+)".*\n')


def inlined(source: Path, seen: set[Path]) -> str:
    """The course's headers that the source needs and that are not in `seen`, and then the source."""
    text = without_markers(source.read_text("utf-8")).replace("#pragma once\n", "")
    headers = ""
    for name in INCLUDE.findall(text):
        path = TIMER if name == TIMER.name else (source.parent / name).resolve()
        if path not in seen:
            seen.add(path)
            headers += inlined(path, seen) + "\n"
    name = f"kernels/{source.name}" if source.parent.name == "kernels" else source.name
    return headers + re.sub(r"\n{3,}", "\n\n", f"// ---- {name} ----\n{INCLUDE.sub('', text)}")


def single_file(lesson: Path) -> str:
    return (
        f"// Generated from lessons/{lesson.name}/example.cu and its headers. main() is at the end.\n"
        f"// Compile and run: nvcc -std=c++17 -O3 -arch=native example-{lesson.name[:2]}.cu --run\n\n"
        + inlined(lesson / "example.cu", set())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the files")
    folder = parser.parse_args().folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for lesson in LESSONS:
            (folder / f"example-{lesson.name[:2]}.cu").write_bytes(single_file(lesson).encode())
    except OSError as error:
        sys.exit(str(error))
    print(f"The single files are in {folder}")


if __name__ == "__main__":
    main()
