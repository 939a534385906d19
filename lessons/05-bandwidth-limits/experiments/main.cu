// Lesson 05: how fast can this GPU move bytes at all?
// There are three limits, far apart: PCIe to the host, the GPU's memory, and its cache.
#include "cache_edge.cuh"
#include "device_facts.cuh"
#include "device_memory.cuh"
#include "four_quotes.cuh"
#include "host_memory.cuh"
#include "transfer_sizes.cuh"
#include "transfers.cuh"

void run_experiments(Lesson& lesson) {
  const std::optional<std::size_t> asked = lesson.options().size;
  const auto words = [&](std::size_t usual_bytes) {
    return (asked.value_or(usual_bytes) + sizeof(Word) - 1) / sizeof(Word);
  };
  std::optional<Row> device_copy;
  if (lesson.gpu_for("the card's facts, and the rates of its link and of its memory")) {
    show_device(lesson);
    const std::size_t large = large_working_set_bytes();
    const double pcie_gbps = host_device_transfers(lesson, words(large / 8));
    device_copy = device_bandwidth(lesson, words(large / 2), pcie_gbps);
  }
  if (!asked && lesson.gpu_for("the sweeps over sizes, and the L2's edge")) {
    sweep_sizes(lesson);
    find_cache_edge(lesson);
  }
  const Row host_copy = host_bandwidth(lesson, words(128 << 20));
  quote_four_ways(lesson, device_copy.value_or(host_copy));
}

int main(int argc, char** argv) {
  return run({.name = "05-bandwidth-limits",
              .question = "How fast can this card move bytes at all?",
              .size = "bytes in a buffer, rounded up to a multiple of 4",
              .size_is_bytes = true,
              .repeats = true},
             argc, argv, run_experiments);
}
