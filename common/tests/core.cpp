// Tests the layer core. For systems that we cannot test on, their facts are passed in.
#include <utility>

#include "stopwatch/core/access.hpp"
#include "stopwatch/core/driver.hpp"
#include "stopwatch/core/open_device.hpp"
#include "stopwatch/course/sizes.hpp"
#include "testing/scratch.hpp"

using namespace stopwatch;
using namespace stopwatch::detail;
using doctest::Contains;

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

std::vector<std::size_t> lanes(std::size_t first, std::size_t gap) {
  std::vector<std::size_t> elements(32);
  for (std::size_t lane = 0; lane < elements.size(); ++lane) elements[lane] = first + lane * gap;
  return elements;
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

TEST_CASE("the driver's log replaces the list of launch limits only if it has the cause") {
  const std::string error = "invalid argument. A launch takes 1 to 1024 threads";
  const std::string failed =
      "[12:00][7][CUDA][E] Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel\n";
  const std::string explained = "[12:00][7][CUDA][E] The block is too large\n" + failed;
  CHECK(with_logged_cause(error, explained) ==
        "invalid argument. The driver says: The block is too large");
  CHECK(with_logged_cause(error, explained + failed) == error);
  CHECK(with_logged_cause(error, "") == error);
  CHECK(with_logged_cause("another error", explained) == "another error");
}

TEST_CASE("only a missing GPU or driver is skipped, and an old driver or a stub is an error") {
  CHECK_FALSE(means_no_gpu(cudaSuccess, 13'000));
  CHECK(means_no_gpu(cudaErrorNoDevice, 13'000));
  CHECK(means_no_gpu(cudaErrorInsufficientDriver, 0));
  CHECK_THROWS_WITH(means_no_gpu(cudaErrorInsufficientDriver, 11'080),
                    Contains("Update the driver"));
  CHECK_THROWS_WITH(means_no_gpu(cudaErrorStubLibrary, 0), Contains("stubs folder"));
}

TEST_CASE("a CUDA error includes its location, its name and its fix") {
  CHECK_NOTHROW(CUDA_CHECK(cudaSuccess));
  CHECK_THROWS_WITH_AS(CUDA_CHECK(cudaErrorNotReady), Contains("core.cpp:"), CudaError);
  CHECK_THROWS_WITH(CUDA_CHECK(cudaErrorNoKernelImageForDevice), Contains("ARCHITECTURES=native"));
  CHECK_THROWS_WITH(CUDA_CHECK(cudaErrorUnsupportedPtxVersion), Contains("newer than the driver"));
  CHECK(explain(cudaErrorUnsupportedPtxVersion).find("..") == std::string::npos);
  CHECK_THROWS_WITH(CUDA_CHECK(cudaErrorMisalignedAddress), Contains("lesson 07"));
}

TEST_CASE("a block count rounds up, and never overflows") {
  CHECK(blocks_for(10'240'000, 1024) == 10'000);
  CHECK(blocks_for(10'240'001, 1024) == 10'001);
  CHECK_THROWS(blocks_for(max_elements, 256));
  CHECK(tiles_for(33, 64, 32) == 4);
  CHECK_THROWS(tiles_for(1 << 20, 1 << 20, 16));
}

TEST_CASE("requesting too much host memory gives an error message") {
  CHECK_NOTHROW(require_host_memory(1 << 20));
#ifdef __linux__
  CHECK_THROWS_WITH(require_host_memory(max_elements << 10), Contains("too little host memory"));
#endif
}

TEST_CASE("sectors and bank conflicts are computed from the addresses") {
  CHECK(sectors_touched(lanes(0, 1), 1) == 1);
  CHECK(sectors_touched(lanes(0, 1), 4) == 4);
  CHECK(sectors_touched(lanes(1, 1), 4) == 5);
  CHECK(sectors_touched(lanes(0, 8192), 4) == 32);
  CHECK(bank_conflict_degree(lanes(0, 32)) == 32);
  CHECK(bank_conflict_degree(lanes(0, 33)) == 1);
  CHECK(bank_conflict_degree(lanes(0, 34)) == 2);
  CHECK(bank_conflict_degree(lanes(5, 0)) == 1);
}

TEST_CASE("a GPU that is full or busy is an error with a fix, and not a missing GPU") {
  CHECK_THROWS_WITH(require_unoccupied(cudaErrorMemoryAllocation),
                    Contains("the GPU's memory is full"));
  CHECK_THROWS_WITH(require_unoccupied(cudaErrorDevicesUnavailable), Contains("nvidia-smi"));
  CHECK_NOTHROW(require_unoccupied(cudaErrorInsufficientDriver));
}

TEST_CASE("times and sizes keep three digits across their units") {
  CHECK(time_text(0.032) == "32.0 ns");
  CHECK(time_text(9.996) == "10.0 us");
  CHECK(time_text(999.6) == "1.00 ms");
  CHECK(time_text(50e6) == "50.0 s");
  CHECK(time_text(no_figure) == "-");
  CHECK(bytes_text(1023) == "1023 bytes");
  CHECK(bytes_text(std::uint64_t{3} << 29) == "1.50 GiB");
}

TEST_CASE("a number that rounds to zero has no minus sign") {
  CHECK(fixed(-0.004, 2) == "0.00");
  CHECK(fixed(-0.4, 0) == "0");
  CHECK(fixed(-0.006, 2) == "-0.01");
}

TEST_CASE("valid UTF-8 is kept, and each other byte is written as text") {
  // The first and last character of each length, and those beside the surrogates.
  for (const std::string valid : {"\x7F", "\xC2\x80", "\xDF\xBF", "\xE0\xA0\x80", "\xED\x9F\xBF",
                                  "\xEE\x80\x80", "\xF0\x90\x80\x80", "\xF4\x8F\xBF\xBF"}) {
    CHECK(valid_utf8(valid) == valid);
  }
  CHECK(valid_utf8("\xD6\xD0") == R"(\xD6\xD0)");                  // GBK.
  CHECK(valid_utf8("\xE4\xB8...") == R"(\xE4\xB8...)");            // Cut in the middle.
  CHECK(valid_utf8("\x80 \xE4\xB8") == R"(\x80 \xE4\xB8)");        // Cut at both ends.
  CHECK(valid_utf8("\xE0\x9F\xBF") == R"(\xE0\x9F\xBF)");          // Longer than needed.
  CHECK(valid_utf8("\xED\xA0\x80") == R"(\xED\xA0\x80)");          // A surrogate.
  CHECK(valid_utf8("\xF4\x90\x80\x80") == R"(\xF4\x90\x80\x80)");  // Beyond Unicode.
  CHECK(valid_utf8("\xFF\xE4\xB8\xAD") == "\\xFF\xE4\xB8\xAD");
}
