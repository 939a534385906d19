// The emulator's simulated clock, and its counts of transfers.
#include <ctime>
#include <thread>

#include "access_counter.hpp"
#include "testing/testing.cuh"
#include "timeline.hpp"

using namespace stopwatch;
using namespace std::chrono_literals;
using emulator::timeline::show_times;

namespace {

// The simulated calls and launches add some microseconds.
bool is_about(double found_us, double expected_us) {
  return found_us >= expected_us && found_us < expected_us + 50;
}

void start_clock() {
  show_times();
  spin<<<1, 1>>>(0);  // The first launch has an extra cost.
  finish_launches();
}

// Queues 2 ms of work in one stream and 3 ms in another, and returns the total time.
double two_kernels_us(cudaStream_t first, cudaStream_t second) {
  return wall_us([&] {
    spin<<<1, 1, 0, first>>>(2000);
    spin<<<1, 1, 0, second>>>(3000);
    finish_launches();
  });
}

}  // namespace

TEST_CASE("simulated times are hidden until a program asks for them") {
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start));
  spin<<<1, 1>>>(600e6);
  CUDA_CHECK(cudaEventRecord(stop));
  CHECK(wall_us(finish_launches) < 300e6);
  CHECK(std::isnan(elapsed_us(start, stop)));
}

TEST_CASE("a launch returns at once, and a synchronization takes the kernel's time") {
  show_times();
  const auto launch = [] { spin<<<1, 1>>>(5000); };
  CHECK(is_about(wall_us(launch), emulator::timeline::first_launch_ns / 1e3));
  CHECK(is_about(wall_us(launch), 0));
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  CHECK(is_about(wall_us(finish_launches), 10'000));
  CHECK(cudaStreamQuery(nullptr) == cudaSuccess);
}

TEST_CASE("streams overlap, except that the default stream synchronizes with blocking streams") {
  start_clock();
  const Stream blocking, other, non_blocking(cudaStreamNonBlocking);
  CHECK(is_about(two_kernels_us(blocking, blocking), 5000));
  CHECK(is_about(two_kernels_us(blocking, other), 3000));
  CHECK(is_about(two_kernels_us(blocking, nullptr), 5000));
  CHECK(is_about(two_kernels_us(nullptr, blocking), 5000));
  CHECK(is_about(two_kernels_us(non_blocking, nullptr), 3000));
  CHECK(is_about(two_kernels_us(nullptr, non_blocking), 3000));
}

TEST_CASE("an event gets the time at which its stream reaches it") {
  start_clock();
  const Stream busy(cudaStreamNonBlocking), idle(cudaStreamNonBlocking);
  const Event start, stop, elsewhere, joined, late, untimed(cudaEventDisableTiming);
  CUDA_CHECK(cudaEventRecord(start, busy));
  spin<<<1, 1, 0, busy>>>(2000);
  CUDA_CHECK(cudaEventRecord(stop, busy));
  CUDA_CHECK(cudaEventRecord(elsewhere, idle));
  CUDA_CHECK(cudaStreamWaitEvent(idle, stop, 0));
  CUDA_CHECK(cudaEventRecord(joined, idle));
  float ms = 0;
  CHECK(cudaEventElapsedTime(&ms, start, stop) == cudaErrorNotReady);
  CHECK(cudaEventElapsedTime(&ms, start, late) == cudaErrorInvalidResourceHandle);
  keep_busy(7000);
  CUDA_CHECK(cudaEventRecord(late, busy));
  CUDA_CHECK(cudaEventRecord(untimed, busy));
  CHECK(cudaEventElapsedTime(&ms, start, untimed) == cudaErrorInvalidResourceHandle);
  CHECK(is_about(elapsed_us(start, stop), 2000));
  CHECK(is_about(elapsed_us(start, elsewhere), 0));
  CHECK(is_about(elapsed_us(start, joined), 2000));
  CHECK(is_about(elapsed_us(start, late), 7000));
}

TEST_CASE("polling and time_kernel end, and report the kernel's simulated time") {
  start_clock();
  const auto launch = [] { spin<<<1, 1>>>(2000); };
  const auto launch_and_poll = [&] {
    launch();
    while (cudaStreamQuery(nullptr) == cudaErrorNotReady) continue;
  };
  CHECK(is_about(wall_us(launch_and_poll), 2000));
  CHECK(is_about(time_kernel(launch).median_us, 2000));
}

TEST_CASE("a sleep takes simulated wall-clock time, and no CPU time") {
  show_times();
  const std::clock_t start = std::clock();
  CHECK(is_about(wall_us([] { std::this_thread::sleep_for(1h); }), 3600e6));
  const auto end = std::chrono::system_clock::now() + 2s;
  CHECK(is_about(wall_us([&] { std::this_thread::sleep_until(end); }), 2e6 - 10));
  keep_busy(3000);
  CHECK(is_about(1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, 3000));
}

TEST_CASE("a transfer blocks the host, unless it is asynchronous and the memory is pinned") {
  start_clock();
  constexpr std::size_t bytes = 1 << 20;
  constexpr double copy_us = bytes / 1e3 / emulator::timeline::copy_bytes_per_ns;
  const DeviceArray<char> device(bytes), other(bytes);
  const PinnedArray<char> pinned(bytes);
  std::vector<char> pageable(bytes);
  const auto call_us = [&](char* to, bool is_async) {
    finish_launches();
    return wall_us([&] {
      CUDA_CHECK(is_async ? cudaMemcpyAsync(to, device.data(), bytes, cudaMemcpyDefault)
                          : cudaMemcpy(to, device.data(), bytes, cudaMemcpyDefault));
    });
  };
  CHECK(is_about(call_us(pinned.data(), false), copy_us));
  CHECK(is_about(call_us(pageable.data(), true), copy_us));
  CHECK(is_about(call_us(other.data(), false), 0));
  CHECK(is_about(call_us(pinned.data(), true), 0));
  CHECK(is_about(wall_us(finish_launches), copy_us));
}

TEST_CASE("transfers in both directions are counted, and device-to-device copies are not") {
  const DeviceArray<int> first(100), second(100);
  const PinnedArray<int> host(100);
  const emulator::TransferCounts counts = emulator::count_transfers([&] {
    CUDA_CHECK(cudaMemcpyAsync(first.data(), host.data(), 400, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(second.data(), first.data(), 400, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaMemcpy(host.data(), second.data(), 8, cudaMemcpyDefault));
    CUDA_CHECK(cudaDeviceSynchronize());
  });
  CHECK(counts.transfers == 2);
  CHECK(counts.bytes == 408);
  CHECK(counts.synchronizations == 2);
}

TEST_CASE("a host clock that is not simulated stops the program") {
  EMULATOR_STOPS_WITH("cannot run timespec_get.*needs a GPU");
  show_times();
  timespec time{};
  CHECK(timespec_get(&time, TIME_UTC) != 0);
}
