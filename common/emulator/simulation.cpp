#define STOPWATCH_DEFINES_SIMULATION
#include "simulation.hpp"

#include <iostream>
#include <regex>
#include <set>
#include <sstream>

#include "../testing/runners/process.hpp"
#include "access_counter.hpp"
#include "launch.hpp"

#ifdef __linux__
#include <unistd.h>
#endif

namespace emulator {
namespace {

// ---- Counts ----

using Place = std::pair<std::string, int>;  // A file's name, and a line.

// The innermost line of the reader's code that contains the instruction, if addr2line can find it.
Place place_of([[maybe_unused]] const void* instruction) {
#ifdef __linux__
  static const std::regex place(R"(([^/]+\.cuh?):(\d+))");
  const std::string program = "/proc/" + std::to_string(getpid()) + "/exe";
  const std::string address = text_of("%p", static_cast<const char*>(instruction) - 1);
  std::istringstream frames(runners::run({"addr2line", "-ie", program, address}).output);
  for (std::string line; std::getline(frames, line);) {
    std::smatch found;
    if (std::regex_search(line, found, place)) return {found[1], std::stoi(found[2])};
  }
#endif
  return {"another file", 0};
}

std::string describe(const Place& place, const AccessCounts& counts) {
  const std::string where = place.first + (place.second > 0 ? text_of(":%d", place.second) : "");
  std::string text;
  const auto add = [&](const char* kind, const Requests& requests, const std::string& cost) {
    if (requests.count == 0) return;
    text += text_of("    %-24s %-12s %6zu requests, %s\n", where.c_str(), kind, requests.count,
                    cost.c_str());
  };
  const auto sectors = [](const Requests& all) {
    return text_of("%4.1f sectors each", all.mean());
  };
  const auto conflicts = [&](const Requests& all) {
    const double each = static_cast<double>(counts.bank_conflicts) / static_cast<double>(all.count);
    return text_of("%4.1f bank conflicts each", each);
  };
  add("global load", counts.global_loads, sectors(counts.global_loads));
  add("global store", counts.global_stores, sectors(counts.global_stores));
  add("shared load", counts.shared_loads, conflicts(counts.shared_loads));
  add("shared store", counts.shared_stores, conflicts(counts.shared_stores));
  return text;
}

std::string count_kernel(const Launch& launch, const std::function<void()>& run) {
  static std::map<const void*, Place> places;
  const std::size_t atomics_before = transfer_counts.global_atomics;
  // Loads and stores are added up separately, because they share the field bank_conflicts.
  std::map<std::pair<Place, bool>, AccessCounts> lines;
  for (const auto& [instruction, counts] : count_by_instruction(run)) {
    if (!places.contains(instruction)) places[instruction] = place_of(instruction);
    const bool is_store = counts.global_stores.count + counts.shared_stores.count > 0;
    lines[{places[instruction], is_store}] += counts;
  }
  std::string text = text_of("  kernel %s\n", launch.kernel);
  for (const auto& [key, counts] : lines) text += describe(key.first, counts);
  const std::size_t atomics = transfer_counts.global_atomics - atomics_before;
  return atomics == 0 ? text : text + text_of("    atomics in global memory: %zu\n", atomics);
}

// ---- Output ----

std::string without_real_figures(std::string line, Shows shows) {
  const auto replace = [&](const std::string& pattern, const char* with) {
    line = std::regex_replace(line, std::regex(pattern), with);
  };
  const std::string number = R"((?:-?\bnan\b(?:\(ind\))?|\binf\b|\d[\d.]*(?:e[+-]\d+)?))";
  const std::string rates = R"((?:[KMGT]i?B|[MGT]FLOP)/s|[MGT]FLOPS)";
  const std::string units = shows == Shows::times ? rates : rates + R"(|[num]?s\b)";
  replace(R"( *\(spread[^)]*\))", "");
  replace("(?:[ :]*" + number + " ?(?:" + units + "))+$", "");
  replace(number + "( ?(?:" + units + "))", "?$1");
  replace(R"(-?\bnan\b(?:\(ind\))?)", "  ?");
  return line;
}

// Receives the example's output. The kernels that ran since the last line follow the next line.
class Output : public std::streambuf {
 public:
  explicit Output(Shows shows) : shows_(shows), real_(std::cout.rdbuf(this)) {}
  ~Output() override {
    if (!line_.empty() || !counts_.empty()) std::cout.put('\n');
    std::cout.rdbuf(real_);
  }

  // Counting is slow, so the repeated launches of a measurement are not counted.
  void run_kernel(const Launch& launch, const char* id, const std::function<void()>& run) {
    const std::string name = launch.kernel;
    const auto threads = static_cast<std::int64_t>(launch.blocks() * launch.block_size());
    if (name == "read_zeros") return;  // The cache flush of timer.cuh. There is no cache.
    if (shows_ == Shows::counts && name != "spin" && counted_.emplace(id, threads).second) {
      counts_ += count_kernel(launch, run);
    } else {
      run();
    }
    constexpr std::int64_t threads_per_ns = 20;
    gpu_timer_ns += threads / threads_per_ns;
  }

  void forget_counts() { counts_.clear(); }

 private:
  int overflow(int character) override {
    character == '\n' ? print_line() : line_.push_back(static_cast<char>(character));
    return character;
  }

  void print_line() {
    const std::string line = without_real_figures(line_, shows_);
    const bool is_measurement = std::exchange(line_, "").starts_with(line + ' ');
    const std::string counts = std::exchange(counts_, "");
    counted_.clear();
    if (line.starts_with("GPU: ")) {
      std::puts("");
    } else if (shows_ == Shows::times) {
      std::printf("simulated | %s\n", line.c_str());
    } else if (counts.empty()) {
      const bool lacks_counts = is_measurement && shows_ == Shows::counts;
      std::printf("%s%s\n", line.c_str(), lacks_counts ? "  (no kernel to count)" : "");
    } else if (counts == std::exchange(last_counts_, counts)) {
      std::printf("%s  (the same counts)\n", line.c_str());
    } else {
      std::printf("%s\n%s\n", line.c_str(), counts.c_str());
    }
    std::fflush(stdout);
  }

  Shows shows_;
  std::streambuf* real_;
  std::string line_, counts_, last_counts_;
  std::set<std::pair<std::string, std::int64_t>> counted_;
};

Output* output = nullptr;

// With these costs, a tiny kernel is shorter than its launch, and a transfer is slower than a copy.
void start_clock() {
  timeline::show_times();
  timeline::operation_ns = 3'000;
  timeline::pageable_bytes_per_ns = 5;
  timeline::device_bytes_per_ns = 200;
  const char* loading = std::getenv("CUDA_MODULE_LOADING");
  if (loading != nullptr && loading == std::string("EAGER")) timeline::first_launch_ns = 0;
}

const char* introduction(Shows what) {
  if (what == Shows::times) {
    return "This is the CPU emulator. Its times are SIMULATED: they show who waits for whom, and\n"
           "not how fast any GPU is. A kernel's time depends only on its number of threads, or on\n"
           "the delay that it asks for. Host code takes no time, and there is no cache or noise.\n"
           "Bandwidths need a real GPU, so they are left out or shown as ?.";
  }
  if (what == Shows::counts) {
    return "This is the CPU emulator. It checks the results, and counts the memory requests of "
           "one\n"
           "launch of each kernel. A request is one load or store of one warp. Only a GPU can\n"
           "measure time and bandwidth, so those figures are left out or shown as ?.";
  }
  return "This is the CPU emulator. It checks the results, and measures no time or bandwidth. To\n"
         "count sectors and bank conflicts, it needs Linux or WSL, with GCC or Clang 16.";
}

}  // namespace

bool start_simulation(Shows what) {
  static const std::ios_base::Init streams;
  static Output the_output(what);
  output = &the_output;
  around_kernel = [](const Launch& launch, const char* id, const std::function<void()>& run) {
    output->run_kernel(launch, id, run);
  };
  timeline::thread_ns = 0;  // run_kernel adds less.
  if (what == Shows::times) start_clock();
  std::printf("\n%s\n", introduction(what));
  return true;
}

bool note_size(const char* name, long long used, long long written) {
  if (used == written) return true;
  std::printf("Reduced: %s is %lld here, not %lld. The emulator uses your value only up to %lld.\n",
              name, used, written, used);
  return true;
}

int print_labeled(std::FILE* to, const std::string& text) {
  if (to == stderr) output->forget_counts();  // The output then ends with the error.
  if (to != stdout) return std::fprintf(to, "%s", text.c_str());
  std::cout << text;
  return static_cast<int>(text.size());
}

}  // namespace emulator
