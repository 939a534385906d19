"""The commands of Nsight Compute whose reports the pages quote."""

from __future__ import annotations

import re

READ, WRITTEN = "dram__bytes_read.sum", "dram__bytes_write.sum"
TRAFFIC = f"{READ},{WRITTEN}"
SECTORS = "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op"
WAVEFRONTS = (
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum,smsp__inst_executed_op_shared_ld.sum"
)
STORES = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum,smsp__inst_executed.sum"
BUSY = "dram__throughput.avg.pct_of_peak_sustained_elapsed"
SUMMED = "--print-summary per-kernel --metrics"
INSTRUCTIONS = "smsp__inst_executed.sum"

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
        ["8191x8193", "120001x515", "16777259x3"],
        f"-k regex:^transpose_(plain_tiles|aligned_stores|tall)$ --metrics {READ},{STORES}",
    ),
    "16-counters-ncu": (
        "16-reduction",
        ["16Mi"],
        f"--kernel-id ::regex:^sum_(atomic|tree|shuffles|vectorized|tuned)$:1 --metrics {TRAFFIC},{BUSY},{INSTRUCTIONS},smsp__inst_executed_op_global_red.sum,smsp__sass_inst_executed_op_shared.sum",
    ),
}


def report_in(log: str) -> str:
    """The log of ncu, without its messages and rulers, and without repeats of the same launch."""
    report = re.sub(r"(?m)^(==|\[| +(--|Section:|Warning: Data coll)).*\n", "", log)
    report = re.sub(r"(?m)^  Note: .*\n(.+\n)*", "", report)
    if not report.strip():
        raise LookupError(f"ncu profiled no kernel:\n{log}")
    first_entries: dict[str, str] = {}  # An entry's first line names the kernel and its grid.
    # With --nvtx, an entry has an empty line after its first one.
    for entry in report.replace("\n\n    ", "\n    ").strip("\n").split("\n\n"):
        first_entries.setdefault(entry.partition("\n")[0], entry)
    return "".join(f"{entry}\n\n" for entry in first_entries.values())
