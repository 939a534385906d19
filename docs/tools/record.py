"""Builds the course, and records a whole run of it into a folder of docs/results/."""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import changes
import whole_runs
from results import RECORDED, ROOT, load

BUILD = ROOT / "build"
LESSONS = sorted(path.parent.name for path in ROOT.glob("lessons/*/CMakeLists.txt"))
EXAMPLES = [f"example-{name[:2]}" for name in LESSONS]
BENCHES = sorted(
    f"bench-{path.parts[-3][:2]}" for path in ROOT.glob("lessons/*/experiments/bench.*")
)
OTHER_SIZES = {"bench-09": ["28001x30001", "40001x50001"], "bench-11": ["1024", "3001"]}

TRAFFIC = "dram__bytes_read.sum,dram__bytes_write.sum"
SECTORS = "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op"
WAVEFRONTS = (
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum,smsp__inst_executed_op_shared_ld.sum"
)
STORES = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum,smsp__inst_executed.sum"
BUSY = "dram__throughput.avg.pct_of_peak_sustained_elapsed"
FIRST_OF_EACH = "--filter-mode per-launch-config -c 1"
SUMMED = "--print-summary per-kernel --metrics"
DURATION = "gpu__time_duration.sum"
INSTRUCTIONS = "smsp__inst_executed.sum"
OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"

# Each report of Nsight Compute: its program, the sizes, and ncu's flags.
COUNTERS = {
    "07-traffic-ncu": (
        "07-memory-bound-copy",
        ["128Mi"],
        f"-k regex:^convert_(consecutive|interleaved)$ {SUMMED} {TRAFFIC}",
    ),
    "08-counters-ncu": (
        "08-transpose",
        ["2048"],
        f"-k regex:^transpose_(naive|coalesced|padded|tuned)$ {SUMMED} {SECTORS}_ld.ratio,{SECTORS}_st.ratio,{WAVEFRONTS}",
    ),
    "09-counters-ncu": (
        "09-transpose-any-shape",
        ["8191x8193", "16777259x3"],
        f"-k regex:^transpose_(tiles|tall)$ {SUMMED} {TRAFFIC},{STORES}",
    ),
    "09-order-ncu": (
        "09-transpose-any-shape",
        ["120001x515"],
        f"-k transpose_tiles --metrics {TRAFFIC}",
    ),
    "09-limit-ncu": (
        "bench-09",
        ["8191x8193", "40001x50001"],
        f"-k transpose_tiles -c 1 --metrics {TRAFFIC},{BUSY}",
    ),
    "10-ncu": ("10-profilers", [""], "-k count_globally -c 1 --section SpeedOfLight"),
    "10-durations-ncu": (
        "bench-10",
        [""],
        f"-k regex:^(known_length|copy_quads)$ {FIRST_OF_EACH} --metrics {DURATION}",
    ),
    "14-counters-ncu": (
        "14-launch-overhead",
        [""],
        f"--kernel-id ::regex:^(one_step|all_steps)$:1 --print-units base --metrics {DURATION},{INSTRUCTIONS},l1tex__t_bytes_pipe_lsu_mem_global_op_ld.sum,l1tex__t_bytes_pipe_lsu_mem_global_op_st.sum",
    ),
    "15-counters-ncu": (
        "15-occupancy",
        [""],
        f"-k regex:^(twice|twice_with_16_loads|mix)$ {SUMMED} {OCCUPANCY},{BUSY},{INSTRUCTIONS},smsp__inst_executed_op_local_ld.sum,sm__cycles_active.avg.pct_of_peak_sustained_elapsed",
    ),
    "15-divergence-ncu": (
        "15-occupancy",
        [""],
        f"-k two_paths {SUMMED} {INSTRUCTIONS},smsp__thread_inst_executed_per_inst_executed.ratio",
    ),
    "16-counters-ncu": (
        "16-reduction",
        ["16Mi"],
        f"--kernel-id ::regex:^(sum_(atomic|tree|shuffles|vectorized|tuned)|softmax_.*)$:1 --metrics {TRAFFIC},{BUSY},{INSTRUCTIONS},smsp__inst_executed_op_global_red.sum,smsp__sass_inst_executed_op_shared.sum",
    ),
}


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    print(*command, flush=True)
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, encoding="utf-8")


def program(name: str) -> Path:
    return BUILD / ("bench" if name.startswith("bench") else "bin") / name


def save(path: Path, text: str) -> None:
    path.write_bytes(text.encode())


def record(folder: Path, name: str, size: str = "") -> None:
    stem, flags = (f"{name}-{size}", ["--size", size]) if size else (name, [])
    # A study can print its own command line, so the paths are relative.
    result = Path("build/recorded.json")
    said = run(program(name).relative_to(ROOT), *flags, "--require-gpu", "--json", result)
    shutil.move(ROOT / result, folder / f"{stem}.json")
    save(folder / f"{stem}.txt", said.stdout)


def report_in(log: Path) -> str:
    """The log of ncu, without its progress messages."""
    return re.sub(r"(?m)^(==|\[).*\n", "", log.read_text(encoding="utf-8"))


def record_counters(folder: Path, scratch: Path) -> None:
    log = scratch / "ncu.log"
    for report, (name, sizes, ncu_flags) in COUNTERS.items():
        text = ""
        for flags in (["--size", size] if size else [] for size in sizes):
            run(
                "ncu",
                "--clock-control",
                "none",
                "--log-file",
                log,
                *ncu_flags.split(),
                program(name),
                *flags,
                "--repeats",
                "1",
            )
            text += " ".join([name, *flags]) + "\n\n"
            text += report_in(log)
        save(folder / f"{report}.txt", text)


def record_printed_commands(folder: Path, scratch: Path) -> None:
    """Runs the last two ncu commands that bench-12 printed."""
    printed = (folder / "bench-12.txt").read_text(encoding="utf-8")
    log, text = scratch / "ncu.log", "bench-12\n\n"
    for flags in re.findall(r"(?m)^ncu ((?:.*\\\n)*.*)", printed)[-2:]:
        run("bash", "-c", f'ncu --log-file "$0" {flags}', log)
        text += report_in(log)
    save(folder / "12-counters-ncu.txt", text)


def record_trace(folder: Path, scratch: Path) -> None:
    run("nsys", "profile", "--trace=cuda,nvtx", "-o", scratch / "frames", program("10-profilers"))
    for name, report in {"10-nsys": "cuda_gpu_kern_sum:base", "10-nsys-ranges": "nvtx_sum"}.items():
        flags = f"-q --force-export=true --timeunit us --report {report}".split()
        save(
            folder / f"{name}.txt", run("nsys", "stats", *flags, scratch / "frames.nsys-rep").stdout
        )


def record_snippets(folder: Path, scratch: Path) -> None:
    for source in ROOT.glob("docs/snippets/*.cu"):
        run("nvcc", "-std=c++17", "-O3", "-arch=native", "-Icommon", source, "-o", scratch / "a")
        save(folder / f"{source.stem}.txt", run(scratch / "a").stdout)


def record_the_rest(folder: Path, scratch: Path) -> None:
    record_snippets(folder, scratch)
    changes.record([one for one in changes.all_changes() if one.recorded], folder / "changes")
    for name, sizes in OTHER_SIZES.items():
        for size in sizes:
            record(folder, name, size)
    record_counters(folder, scratch)
    record_printed_commands(folder, scratch)
    record_trace(folder, scratch)
    run("cmake", "--build", BUILD, "--config", "Release", "--target", "scorecard-program")
    save(folder / "scorecard.txt", run(BUILD / "bench" / "scorecard").stdout)
    save(folder / "exercises.txt", run("bash", ".ci/exercises").stdout)
    save(folder / "regressions.txt", run("bash", ".ci/regressions").stdout)
    run(sys.executable, "docs/tools/other_timers.py", folder / "other-timers.txt")
    found = whole_runs.run_all([program(name) for name in LESSONS])
    save(folder / "whole-runs.txt", whole_runs.summary(found))


def folder_name(gpu: str) -> str:
    """h100 for an NVIDIA H100 80GB HBM3, and rtx-4070-laptop for a GeForce RTX 4070 Laptop GPU."""
    words = re.findall(r"[a-z0-9]+", gpu.lower())
    return "-".join(
        w for w in words if not re.fullmatch(r"nvidia|geforce|tesla|gpu|\d+gb|hbm.*", w)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="default: one named after the GPU")
    parser.add_argument(
        "--all",
        action="store_true",
        help="also record everything else that the pages quote; needs ncu, nsys, bash, Triton and a 32 GiB GPU",
    )
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            draft = Path(scratch) / "draft"
            draft.mkdir()
            run("cmake", "--preset", "default", "-DCMAKE_BUILD_TYPE=Release")
            run(
                "cmake",
                "--build",
                BUILD,
                "--config",
                "Release",
                "--parallel",
                "4",
                "--target",
                *EXAMPLES,
                *LESSONS,
                *BENCHES,
            )
            for name in LESSONS + BENCHES:
                record(draft, name)
            for name in EXAMPLES:
                save(draft / f"{name}.txt", run(program(name)).stdout)
            if options.all:
                record_the_rest(draft, Path(scratch))
            folder = options.folder or RECORDED / folder_name(
                load(draft / f"{LESSONS[0]}.json").gpu
            )
            shutil.copytree(draft, folder, dirs_exist_ok=True)
    except subprocess.CalledProcessError as error:
        sys.exit(
            f"{error.stdout[-2000:]}{error.stderr}That command failed, so nothing was recorded."
        )
    except (LookupError, OSError) as error:
        sys.exit(f"{error}. Nothing was recorded.")
    print(f"Recorded in {folder}. Now run python3 docs/tools/update_pages.py.")


if __name__ == "__main__":
    main()
