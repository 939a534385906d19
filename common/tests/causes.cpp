// Tests the explanation of a slow candidate on made-up traces, with the facts of real GPUs.
#include "stopwatch/study/causes.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "stopwatch/report/formats.hpp"
#include "stopwatch/study/conclusions.hpp"
#include "stopwatch/study/ncu_command.hpp"

using namespace stopwatch;

namespace {

const detail::SmResources h100{132, 2048, 32, 65'536, 228 << 10, 1024};
const detail::SmResources t4{40, 1024, 16, 65'536, 64 << 10, 0};
const detail::SmResources rtx_3060{28, 1536, 16, 65'536, 100 << 10, 1024};

const Device discrete{.peak_gbps = 3352};
const KernelLaunch usual{.blocks = 200'000, .threads = 256, .registers = 16};

GpuActivity kernel(const KernelLaunch& launch, double start_us = 0, double end_us = 1000) {
  return {"k", start_us, end_us, launch};
}

std::string ids_of(const detail::SlowWork& work, const detail::SmResources& sm = h100) {
  return detail::join(detail::causes_of(work, sm), " ", [](auto& one) { return one.id; });
}

std::string ids_for(const KernelLaunch& launch, const detail::SmResources& sm = h100) {
  return ids_of({{kernel(launch)}, 1000}, sm);
}

bool says(const KernelLaunch& launch, const std::string& words) {
  const std::string text = detail::causes_of({{kernel(launch)}, 1000}, h100).at(0).text;
  INFO(text);
  return text.find(words) != std::string::npos;
}

// A memory-bound candidate that is one launch of the kernel `function`.
detail::SlowWork slow(const std::string& name, const std::string& function,
                      const KernelLaunch& launch, double us) {
  return {.trace = {{function, 0, us, launch}}, .us = us, .name = name, .range = "r-" + name};
}

// The main cause of each candidate.
std::string main_causes(const std::vector<detail::SlowWork>& all) {
  return detail::join(detail::explanations_of(all, h100), " ", [](auto& one) -> std::string {
    return one.causes.empty() ? "none" : one.causes[0].id;
  });
}

int count_in(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("a small grid, shared memory, local memory and the block size are named on any GPU") {
  for (const detail::SmResources& sm : {h100, t4, rtx_3060}) {
    CHECK(ids_for(usual, sm) == "");
    CHECK(ids_for({.blocks = 32, .threads = 256, .registers = 16}, sm) == "small-grid");
    CHECK(ids_for({200'000, 256, std::min(100 << 10, sm.shared_bytes - 1024), 16}, sm) ==
          "shared-memory");
    CHECK(ids_for({200'000, 256, 0, 32, 256}, sm) == "local-memory");
    CHECK(ids_for({200'000, 256, 0, 200}, sm) == "registers");
    CHECK(ids_for({200'000, 32, 0, 16}, sm) == "block-size");
  }
}

TEST_CASE("each cause gives its evidence") {
  CHECK(says({32, 256, 0, 16}, "32 blocks of 256 threads, but the 132 SMs can run 1056"));
  CHECK(says({200'000, 256, 100 << 10, 16}, "100 KiB per block, so an SM holds only 2 blocks"));
  CHECK(says({200'000, 256, 100 << 10, 16}, "occupancy is 25.0%"));
  CHECK(says({200'000, 256, 114 << 10, 16}, "only 1 block."));  // The reserved KiB counts.
  CHECK(says({200'000, 128, 0, 65}, "only 7 blocks"));          // 65 registers take 72.
  CHECK(says({1057, 256, 0, 16}, "the last of 2 waves has only 1 block."));
  CHECK(detail::main_kernel_text({kernel({9, 96, 0, 40})}, h100).ends_with("occupancy is 75.0%."));
}

TEST_CASE("a launch that fills the GPU is not blamed") {
  CHECK(ids_for({1056, 256, 0, 16}) == "");                          // Exactly one wave.
  CHECK(ids_for({8 * 1056 + 1, 256, 0, 16}) == "");                  // A tail after many waves.
  CHECK(ids_for({200'000, 1024, 100 << 10, 16}) == "");              // Two large blocks fill an SM.
  CHECK(ids_for({200'000, 256, 0, 26, 40}) == "");                   // The stack of sin().
  CHECK(ids_of({{kernel({4096, 256, 0, 128})}, 1000, true}) == "");  // Enough for arithmetic.
  const KernelLaunch quarter{264, 256, 0, 16};
  CHECK(ids_for(quarter) == "small-grid");
  CHECK(ids_of({{kernel(quarter), kernel(quarter), kernel(quarter), kernel(quarter)}, 1000}) == "");
}

TEST_CASE("only what takes a real part of the time is named, the largest first") {
  const KernelLaunch one_block{1, 256, 0, 16};
  CHECK(ids_of({{kernel(usual, 0, 990), kernel(one_block, 991, 1000)}, 1000}) == "");
  const GpuActivity transfer{"H2D copy", 0, 600, {}, true};
  const detail::SlowWork both{{transfer, kernel(one_block, 600, 1000)}, 1000};
  CHECK(ids_of(both) == "transfers small-grid");
  CHECK(detail::causes_of(both, h100)[0].text.find("60.0% of the time") != std::string::npos);
  CHECK(detail::causes_of(both, h100)[0].text.find("pageable") != std::string::npos);
  CHECK(ids_of({{{"copy", 0, 600}, kernel(usual, 600, 1000)}, 1000}) == "");
  CHECK(ids_of({{}, 1000}) == "");
}

TEST_CASE("time between launches is named, unless only the tracing caused it") {
  const std::vector gap = {kernel(usual, 0, 100), kernel(usual, 400, 500)};
  CHECK(ids_of({gap, 500}) == "launches");
  CHECK(ids_of({gap, 203}) == "");
  std::vector<GpuActivity> tiny;
  tiny.reserve(50);
  for (int k = 0; k < 50; ++k) tiny.push_back(kernel({4, 256, 0, 16}, 2.0 * k, 2.0 * k + 1.7));
  CHECK(ids_of({tiny, 100}) == "launches");
}

TEST_CASE("long kernels that run at the same time are not called short") {
  CHECK(ids_of({std::vector(32, kernel({33, 256, 0, 16}, 0, 100)), 100}) == "");
}

TEST_CASE("transfers are not blamed for the time that the user's own limit allows") {
  const std::vector<GpuActivity> trace = {{"H2D copy", 0, 1000}, kernel(usual, 1000, 1500)};
  CHECK(ids_of({trace, 1500}) == "transfers");
  CHECK(ids_of({trace, 1500, false, 1000}) == "");
  const std::vector<SlowCause> causes = detail::causes_of({trace, 1500, false, 400}, h100);
  CHECK(causes.at(0).text.ends_with("Keep the data on the GPU."));
}

TEST_CASE("a cause is ruled out if the same kernel is as slow without it") {
  const detail::SlowWork few = slow("few", "histogram<8>", {128, 256, 0, 16}, 1000);
  const auto beside = [&](const char* function, double us) {
    return std::vector{few, slow("many", function, {1056, 256, 0, 16}, us)};
  };
  CHECK(main_causes({few}) == "small-grid");
  CHECK(main_causes(beside("histogram<8>", 990)) == "none none");
  CHECK(main_causes(beside("histogram<8>", 2000)) == "none none");
  CHECK(main_causes(beside("histogram<1>", 990)) == "none none");
  CHECK(main_causes(beside("histogram<8>", 500)) == "small-grid none");
  CHECK(main_causes(beside("histogram<1>", 2000)) == "small-grid none");
  CHECK(main_causes(beside("other", 990)) == "small-grid none");
  CHECK(detail::explanations_of(beside("histogram<8>", 990), h100)[0].remark.starts_with(
      "Small grid is not the cause: 'many'"));
  CHECK(main_causes({slow("a", "k", {200'000, 32, 0, 16}, 1000), slow("b", "k", usual, 1000)}) ==
        "none none");
  CHECK(main_causes({few, {.us = 1000, .trace_problem = "it is missing"}}) == "small-grid none");

  detail::SlowWork with_transfer = slow("transfer", "k", usual, 500);
  with_transfer.trace.push_back({"H2D copy", 500, 1000});
  with_transfer.us = 1000;
  CHECK(main_causes({with_transfer, slow("b", "k", usual, 1000)}) == "transfers none");
}

TEST_CASE("the five bottlenecks of lesson 12 do not disprove each other") {
  CHECK(main_causes({slow("32 blocks", "twice", {32, 256, 0, 16}, 2500),
                     slow("shared memory", "twice", {204'800, 256, 100 << 10, 16}, 530),
                     slow("local array", "twice_local_array", {204'800, 256, 0, 30, 256}, 6750),
                     slow("uncoalesced", "twice_uncoalesced", {6400, 256, 0, 20}, 2710),
                     slow("atomics", "twice_with_atomics", {204'800, 256, 0, 16}, 3890)}) ==
        "small-grid shared-memory local-memory none none");
}

TEST_CASE("a tuned kernel with few threads gets no advice without evidence") {
  const auto against_own_limit = [](const KernelLaunch& launch, double share) {
    return ids_of({{kernel(launch)}, 1000, false, 1000 * share, share});
  };
  const auto against_arithmetic = [](const KernelLaunch& launch, double share) {
    return ids_of({{kernel(launch)}, 1000, true, 0, share});
  };
  for (const KernelLaunch& launch : {KernelLaunch{132, 384, 200 << 10, 168},
                                     {128, 256, 100 << 10, 128},
                                     {4224, 128, 200 << 10, 64},
                                     {4224, 256, 32 << 10, 200, 64}}) {
    CHECK(against_own_limit(launch, 0.73) == "");
    CHECK(against_arithmetic(launch, 0.73) == "");
  }
  CHECK(against_own_limit({4224, 128, 200 << 10, 64}, 0.2) == "");
  CHECK(against_arithmetic({4224, 128, 200 << 10, 64}, 0.2) == "shared-memory");
  CHECK(against_own_limit({32, 256, 0, 16}, 0.73) == "small-grid");
  CHECK(against_own_limit({200'000, 256, 0, 32, 256}, 0.2) == "local-memory");
  // With less shared memory, the registers would still allow only one block.
  CHECK(ids_for({4224, 384, 200 << 10, 168}) == "");
}

TEST_CASE("many slow candidates share one ncu command, one legend and a short summary") {
  std::vector<detail::SlowWork> all;
  all.reserve(200);
  for (int k = 0; k < 200; ++k) {
    const KernelLaunch launch = k < 150 ? usual : KernelLaunch{32, 256, 0, 16};
    all.push_back(slow(concat("c", k), concat("kernel", k), launch, 1000 + k));
  }
  const auto text_for = [&] {
    return detail::why_slow_text(detail::explanations_of(all, h100), discrete);
  };
  const std::string many = text_for();
  CHECK(count_in(many, "\n") < 80);
  CHECK(count_in(many, "Why is") == 8);
  CHECK(count_in(many, "small-grid (50), unknown (142).") == 1);
  CHECK(count_in(many, "ncu --clock-control none --launch-count 8 ") == 1);
  CHECK(count_in(many, "bank_conflicts:") == 1);

  all.resize(5);  // The next study of the same program.
  const std::string five = text_for();
  CHECK(count_in(five, "Why is") == 5);
  CHECK(count_in(five, "ncu --clock-control") == 1);
  CHECK(count_in(five, "bank_conflicts:") == 0);
}

TEST_CASE("the ncu command of an integrated GPU has no metric of device memory") {
  CHECK(count_in(detail::ncu_command({"a"}, 1, discrete, {"program"}), "dram__bytes.sum ") == 1);
  const std::string command = detail::ncu_command({"a"}, 1, {.name = "Orin"}, {"program"});
  CHECK(count_in(command, "dram__") == 0);
  CHECK(count_in(command, "inst_executed.ratio ") == 1);
}

TEST_CASE("causes are saved with their row") {
  Table table;
  table.add("it").causes = {{"tail", "A \"text\".", "15-occupancy"}};
  CHECK(
      to_json({.tables = {table}})
          .find(R"("causes": [{"id": "tail", "text": "A \"text\".", "lesson": "15-occupancy"}])") !=
      std::string::npos);
}

TEST_CASE("the range of a candidate has its own name, which ncu's filter takes literally") {
  CHECK(detail::new_range_name("a/b, [c] * $(z)") == "candidate-1-a-b-c-z");
  CHECK(detail::new_range_name("A*b, (c) / z") == "candidate-2-a-b-c-z");
}

#ifdef __linux__
TEST_CASE("the ncu command passes the program's arguments unchanged through a shell") {
  const std::string command = detail::ncu_command({"study-a", "b"}, 3, discrete,
                                                  {"my dir/a", "it's", "$(exit)", "", "--size=1"});
  std::istringstream lines(command);
  for (std::string line; std::getline(lines, line);) CHECK(line.size() <= line_width);
  const std::string check = R"sh(ncu() {
    test "$*" = "--clock-control none --launch-count 3 --kill yes --nvtx --nvtx-include study-a/ --nvtx-include b/ --metrics ${13} my dir/a it's \$(exit)  --size=1" && test $# = 18
  }
  )sh";
  CHECK(std::system((check + command).c_str()) == 0);  // NOLINT(bugprone-command-processor)
  CHECK(detail::own_command_line().at(0).find("helper-causes") != std::string::npos);
}
#endif
