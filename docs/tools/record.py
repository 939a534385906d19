"""Builds the course, and records a run of it into a folder of docs/results/.

A run consists of parts, such as one example or one benchmark. Each part is saved as soon as it has
finished. A part that fails replaces no file, and the other parts still run.

Only the files that a page or the report reads are recorded.
"""

from __future__ import annotations

import argparse
import fnmatch
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from repository import BENCHES, EXAMPLES, EXPERIMENTS, PAGES, RECORDED, ROOT, SHOWN_GPU

import changes
import limits
from profilers import COUNTERS, report_in
from results import BadFile, load
from usage import usage_of

BUILD = ROOT / "build"
DEFAULT_GROUPS = ["examples", "lessons", "benchmarks"]
FAILURES = (subprocess.CalledProcessError, BadFile, LookupError, OSError)

Files = dict[str, str]  # The path of each file in the folder, and its text.


@dataclass(frozen=True)
class Part:
    name: str
    group: str
    targets: list[str]  # What CMake must build first.
    record: Callable[[Path], Files]  # Its argument is an empty folder for temporary files.
    prepare: Callable[[Path], object] = lambda _: None  # Compiles it into that folder.


def is_missed_goal(done: subprocess.CompletedProcess[str], part: str) -> bool:
    """A benchmark with a wrong result also has goals that did not hold, so its own words decide."""
    if done.returncode != 1:
        return False
    if re.search(r"(?m)^bench-\d+: missed \d+ of \d+ goals$", done.stderr):
        return True
    return bool(part and limits.misses_in_text(part, done.stdout))


def run(*command: str | Path, part: str = "") -> subprocess.CompletedProcess[str]:
    """A missed goal is no failure here. Give `part` if the command's output is all of that part."""
    print(*command, flush=True)
    done = subprocess.run(command, cwd=ROOT, check=False, capture_output=True, encoding="utf-8")
    if not is_missed_goal(done, part):
        done.check_returncode()
    return done


def build(targets: list[str]) -> None:
    if targets:
        flags = ["--config", "Release", "--parallel", str(os.cpu_count() or 1)]
        run("cmake", "--build", BUILD, *flags, "--target", *targets)


def program(name: str) -> Path:
    return BUILD / ("bench" if name.startswith("bench") else "bin") / name


def experiments(name: str, _: Path) -> Files:
    # A study can print its own command line, so the paths are relative.
    result = Path("build/recorded.json")
    (ROOT / result).unlink(missing_ok=True)
    said = run(program(name).relative_to(ROOT), "--require-gpu", "--json", result)
    return {f"{name}.txt": said.stdout, f"{name}.json": (ROOT / result).read_text(encoding="utf-8")}


def output_of(name: str, command: list[str | Path], _: Path) -> Files:
    done = run(*command, part=name)
    warnings = re.findall(r"(?m)^Warning: .*\n", done.stderr)
    return {f"{name}.txt": done.stdout + "".join(warnings)}


def compile_snippet(source: Path, scratch: Path) -> None:
    run("nvcc", "-std=c++17", "-O3", "-arch=native", "-Icommon", source, "-o", scratch / "snippet")


def snippet(name: str, scratch: Path) -> Files:
    return {f"{name}.txt": run(scratch / "snippet").stdout}


def under_the_doctor(script: Path, scratch: Path) -> Files:
    """Runs the script in a folder of its own, as the page does."""
    doctor = [str(program("stopwatch-doctor")), sys.executable, script.name]
    shutil.copy(script, scratch)
    done = changes.shell([shlex.join(doctor)], scratch)
    done.check_returncode()
    _, title, report = done.stderr.partition("\nTiming doctor")  # Warnings can come before it.
    return {f"{script.stem}.txt": done.stdout + title + report}


def changed_lesson(change: changes.Change, scratch: Path) -> Files:
    return {f"changes/{change.name}.txt": changes.output_of(change, scratch)}


def counters(report: str, scratch: Path) -> Files:
    name, sizes, flags = COUNTERS[report]
    log, text = scratch / "ncu.log", ""
    ncu = ["ncu", "--clock-control", "none", *flags.split()]
    for size in sizes:
        run(*ncu, "--log-file", log, program(name), "--size", size, "--repeats", "1")
        text += f"{name} --size {size}\n\n"
        text += report_in(log.read_text(encoding="utf-8"))
    return {f"{report}.txt": text}


def printed_commands(scratch: Path) -> Files:
    """Runs the last ncu command that bench-12 prints."""
    printed = experiments("bench-12", scratch)["bench-12.txt"]
    commands = re.findall(r"(?m)^ncu ((?:.*\\\n)*.*)", printed)
    if not commands:
        raise LookupError("bench-12 printed no ncu command")
    log = scratch / "ncu.log"
    run("bash", "-c", f'ncu --log-file "$0" {commands[-1]}', log)
    return {"12-counters-ncu.txt": "bench-12\n\n" + report_in(log.read_text(encoding="utf-8"))}


def graded_exercise(_: Path) -> Files:
    """Grades lesson 07's starter, which is too slow, and then its solution."""
    grader, text = "build/exercises/grade-07", ""
    for command, verdict in ((grader, "too slow"), (f"{grader} --solution", "passed")):
        done = changes.shell([f"{command} 2>&1"], ROOT)
        if f"Verdict: {verdict}" not in done.stdout:
            raise LookupError(f"{command} did not give the verdict '{verdict}':\n{done.stdout}")
        lines = [line for line in done.stdout.splitlines() if line]
        text += "\n".join([f"== {command}", *lines]) + "\n\n"
    return {"exercises.txt": text}


def other_timers(scratch: Path) -> Files:
    file = scratch / "other-timers.txt"
    run(sys.executable, "docs/tools/other_timers.py", file)
    return {file.name: file.read_text(encoding="utf-8")}


def command_part(name: str, group: str, targets: list[str], *command: str | Path) -> Part:
    return Part(name, group, targets, partial(output_of, name, list(command)))


def change_part(change: changes.Change) -> Part:
    programs = [*EXPERIMENTS, "stopwatch-doctor"]
    targets = [name for name in programs if f"bin/{name}" in " ".join(change.commands)]
    record, prepare = partial(changed_lesson, change), partial(changes.build, change)
    return Part(f"changes/{change.name}", "changes", targets, record, prepare)


def all_parts() -> list[Part]:
    return [
        *(command_part(name, "examples", [name], program(name)) for name in EXAMPLES),
        *(Part(name, "lessons", [name], partial(experiments, name)) for name in EXPERIMENTS),
        *(Part(name, "benchmarks", [name], partial(experiments, name)) for name in BENCHES),
        *(
            Part(cu.stem, "snippets", [], partial(snippet, cu.stem), partial(compile_snippet, cu))
            for cu in sorted(ROOT.glob("docs/snippets/*.cu"))
        ),
        *(
            Part(py.stem, "snippets", ["stopwatch-doctor"], partial(under_the_doctor, py))
            for py in sorted(ROOT.glob("docs/snippets/*.py"))
        ),
        *(change_part(change) for change in changes.all_changes()),
        *(
            Part(report, "profilers", [name], partial(counters, report))
            for report, (name, _, _) in COUNTERS.items()
        ),
        Part("12-counters-ncu", "profilers", ["bench-12"], printed_commands),
        command_part("scorecard", "others", ["scorecard-program"], BUILD / "bench" / "scorecard"),
        Part("exercises", "others", ["grade-07"], graded_exercise),
        command_part("regressions", "others", ["08-transpose"], "bash", ".ci/regressions"),
        Part("other-timers", "others", ["stopwatch"], other_timers),
    ]


def needed(parts: list[Part], read: set[str]) -> list[Part]:
    """The parts that write one of the files in `read`."""
    return [part for part in parts if {f"{part.name}.txt", f"{part.name}.json"} & read]


def selected(parts: list[Part], patterns: list[str]) -> list[Part]:
    """A pattern is a group or a part's name, and it may contain *."""

    def matches(part: Part, pattern: str) -> bool:
        return pattern == part.group or fnmatch.fnmatchcase(part.name, pattern)

    for pattern in patterns:
        if not any(matches(part, pattern) for part in parts):
            raise LookupError(f"no part or group is named '{pattern}'. --list shows them")
    return [part for part in parts if any(matches(part, pattern) for pattern in patterns)]


def gpu_name() -> str:
    """Asks an example, because CUDA and nvidia-smi can disagree about which GPU is the first."""
    build([EXAMPLES[0]])
    said = run(program(EXAMPLES[0])).stdout
    name = re.search(r"(?m)^GPU: (.*)", said)
    if name is None:
        raise LookupError(f"recording needs a GPU, but {EXAMPLES[0]} says: {said.strip()}")
    return name[1]


def folder_name(gpu: str) -> str:
    """h100 for an NVIDIA H100 80GB HBM3, and rtx-4070-laptop for a GeForce RTX 4070 Laptop GPU."""
    words = re.findall(r"[a-z0-9]+", gpu.lower())
    return "-".join(
        w for w in words if not re.fullmatch(r"nvidia|geforce|tesla|gpu|\d+gb|hbm.*", w)
    )


def require_same_gpu(folder: Path, gpu: str) -> None:
    for file in folder.glob("*.json"):
        if (other := load(file).gpu) not in ("", gpu):
            raise LookupError(f"{file} is from the {other}, not the {gpu}. Choose another folder")


def cause_of(error: Exception) -> str:
    if not isinstance(error, subprocess.CalledProcessError):
        return str(error)
    command = " ".join(map(str, error.cmd))
    return (
        f"{command} exited with {error.returncode}:\n{error.stdout[-2000:]}{error.stderr[-2000:]}"
    )


def save(files: Files, folder: Path) -> None:
    for name, text in files.items():
        if not text.strip():
            raise LookupError(f"{name} would be empty")
    for name, text in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".{file.name}.draft")
        draft.write_bytes(text.encode())
        shutil.move(draft, file)


def record(parts: list[Part], read: set[str], folder: Path, scratch: Path) -> dict[str, str]:
    """Compiles everything first, so that no compiler disturbs a measurement. Returns the failures."""
    is_built = False
    with suppress(subprocess.CalledProcessError):  # Each part then builds what it needs.
        build(sorted({target for part in parts for target in part.targets}))
        is_built = True
    for part in parts:
        (scratch / part.name).mkdir(parents=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        preparations = [pool.submit(part.prepare, scratch / part.name) for part in parts]

    failures = {}
    for part, preparation in zip(parts, preparations):
        print("==", part.name, flush=True)
        try:
            preparation.result()
            if not is_built:
                build(part.targets)
            files = part.record(scratch / part.name)
            save({name: text for name, text in files.items() if name in read}, folder)
        except FAILURES as error:
            failures[part.name] = cause_of(error)
            print("FAILED:", failures[part.name], flush=True)
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="default: one named after the GPU")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--all",
        action="store_true",
        help="record everything that the pages quote; needs ncu, nsys, bash, docs/python.md's frameworks and a 32 GiB GPU",
    )
    choice.add_argument(
        "--only",
        nargs="+",
        metavar="NAME",
        default=DEFAULT_GROUPS,
        help=f"record these parts or groups; * matches any text (default: {' '.join(DEFAULT_GROUPS)})",
    )
    parser.add_argument("--list", action="store_true", help="list the groups and their parts")
    options = parser.parse_args()
    usage = usage_of(PAGES)
    if options.list:
        parts = needed(all_parts(), usage.recorded_files(SHOWN_GPU))
        print("\n".join(f"{part.group:<12}{part.name}" for part in parts))
        return
    try:
        parts = selected(all_parts(), ["*"] if options.all else options.only)
        run("cmake", "--preset", "default", "-DCMAKE_BUILD_TYPE=Release")
        gpu = gpu_name()
        folder = options.folder or RECORDED / folder_name(gpu)
        require_same_gpu(folder, gpu)
        read = usage.recorded_files(folder_name(gpu))
        parts = needed(parts, read)
        if not parts:
            raise LookupError(f"no page shows the output of these parts on the {gpu}")
    except FAILURES as error:
        sys.exit(f"Nothing was recorded: {cause_of(error)}")
    with tempfile.TemporaryDirectory() as scratch:
        failures = record(parts, read, folder, Path(scratch))
    print(f"Recorded {len(parts) - len(failures)} of {len(parts)} parts in {folder}.")
    if failures:
        causes = "".join(f"FAILED: {name}: {cause}\n" for name, cause in failures.items())
        sys.exit(f"{causes}Their files are unchanged. To retry: --only {' '.join(failures)}")
    print("Now run python3 docs/tools/update_pages.py.")


if __name__ == "__main__":
    main()
