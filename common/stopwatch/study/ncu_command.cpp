#include "stopwatch/study/ncu_command.hpp"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <fstream>

#include "stopwatch/report/table.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#define STOPWATCH_HAS_NVTX 1
#include <nvtx3/nvToolsExt.h>
#endif

namespace stopwatch::detail {
namespace {

#ifdef _WIN32  // cmd.exe and PowerShell continue a line in different ways.
constexpr const char* next_line = "";
#else
constexpr const char* next_line = "\\\n";
#endif

constexpr const char* ncu_metrics[] = {
    "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio",
    "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio",
    "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum",
    "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    "smsp__thread_inst_executed_per_inst_executed.ratio",
    "dram__bytes.sum"};

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 ||
           std::string_view("-_./=,:+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::string new_range_name(const std::string& candidate) {
  static std::atomic<int> count = 0;
  return id_or_words("", concat("candidate ", ++count, " ", candidate));
}

#ifdef STOPWATCH_HAS_NVTX
NvtxRange::NvtxRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
NvtxRange::~NvtxRange() { nvtxRangePop(); }
#else
NvtxRange::NvtxRange(const std::string&) {}
NvtxRange::~NvtxRange() = default;
#endif

std::vector<std::string> own_command_line() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  if (words.empty()) words.emplace_back("YOUR_PROGRAM");
  return words;
}

std::string ncu_command([[maybe_unused]] const std::string& range, std::size_t kernels,
                        const std::vector<std::string>& program) {
#ifdef STOPWATCH_HAS_NVTX
  const std::string filter = concat("--nvtx --nvtx-include ", range, "/ ");
#else
  const std::string filter = "--kernel-name YOUR_KERNEL ";
#endif
  std::string command = concat("ncu --clock-control none --launch-count ", kernels, " --kill yes ",
                               next_line, filter, "--metrics ");
  for (const char* metric : ncu_metrics) command += concat(next_line, metric, ",");
  command.back() = ' ';
  command += next_line;
  for (const std::string& word : program) command += shell_word(word) + ' ';
  command.back() = '\n';
  return command;
}

std::string metrics_guide() {
  std::string text;
  for (const char* line :
       {"sectors_per_request: a warp that loads (ld) or stores (st) 32 neighboring floats needs 4 "
        "sectors. Up to 32 means that the accesses are not coalesced (lesson 07).",
        "op_atom and op_red: the atomic operations on global memory, counted once per warp. Many "
        "of them on a few addresses are serialized (lesson 16).",
        "bank_conflicts: the extra steps of shared memory accesses. Aim for almost none (lesson "
        "08).",
        "thread_inst_executed_per_inst_executed: far below 32 means warp divergence (lesson 15).",
        "dram__bytes: far more than your byte count means that data moves several times (lesson "
        "09).",
        "If all of these are good, a memory-bound kernel may have too few bytes in flight. Let "
        "each "
        "thread load several elements before it uses them, or load a float4 (lesson 07)."}) {
    text += wrap(line, "  - ");
  }
  return text;
}

}  // namespace stopwatch::detail
