// Systems that we cannot test on. Their facts are passed in.
#include <utility>

#include "stopwatch/core/device.cuh"
#include "stopwatch/core/driver.hpp"
#include "stopwatch/core/host.hpp"
#include "testing/scratch.hpp"

using namespace stopwatch::detail;

namespace {

constexpr std::size_t mib = 1 << 20;

void write_file(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

// Behaves as nvml.h describes nvmlDeviceGetComputeRunningProcesses_v3.
ProcessList driver_with(unsigned processes, std::size_t entry_bytes) {
  return [=](unsigned* count, std::span<std::uint64_t> entries) {
    const unsigned capacity = std::exchange(*count, processes);
    CHECK(capacity * entry_bytes <= entries.size_bytes());
    return processes > capacity ? 7 : 0;
  };
}

}  // namespace

TEST_CASE("WSL is found by its GPU device, without any environment variable") {
  const testing::ScratchFolder root;
  write_file("dev/nvidia0", "");
  CHECK_FALSE(has_wsl_gpu("."));
  write_file("dev/dxg", "");
  CHECK(has_wsl_gpu("."));
}

TEST_CASE("an integrated GPU can also use the memory of the page cache") {
  const testing::ScratchFolder root;
  const auto usable_mib = [](bool is_integrated) {
    return usable_bytes({.reported_free_bytes = 200 * mib,
                         .is_integrated = is_integrated,
                         .available_host_bytes = available_host_bytes(".")}) /
           mib;
  };
  CHECK(usable_mib(true) == 200);  // The system says nothing about its memory.
  write_file("proc/meminfo", "MemFree: 204800 kB\nMemAvailable: 6144000 kB\nCached: 5939200 kB\n");
  write_file("sys/fs/cgroup/memory.max", "max\n");
  CHECK(usable_mib(true) == 6000);
  CHECK(usable_mib(false) == 200);
  write_file("sys/fs/cgroup/memory.max", std::to_string(1000 * mib));
  CHECK(usable_mib(true) == 1000);
}

TEST_CASE("under WDDM, the last 128 MiB are not usable") {
  CHECK(usable_bytes({.reported_free_bytes = 200 * mib, .is_wddm = true}) == 72 * mib);
  CHECK(usable_bytes({.reported_free_bytes = 100 * mib, .is_wddm = true}) == 0);
}

TEST_CASE("processes are counted with each driver's entry size, and not under MIG") {
  for (const std::size_t entry_bytes : {24, 32}) {
    for (const unsigned processes : {1, 2, 256, 300}) {
      CHECK(count_processes(driver_with(processes, entry_bytes), false) == processes);
    }
  }
  CHECK(count_processes(driver_with(7, 24), true) == 0);
  const ProcessList no_permission = [](unsigned*, std::span<std::uint64_t>) { return 4; };
  CHECK(count_processes(no_permission, false) == 0);
}
