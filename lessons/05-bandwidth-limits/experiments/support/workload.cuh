// Each way to move data, with its byte count and a check of its result.
#pragma once

#include <numeric>

#include "../../kernels.cuh"
#include "stopwatch.cuh"

inline void fill_on_host(std::span<Word> words) {
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = Pattern{}(i);
}

// A copy over PCIe between the host and the GPU. `from` holds the pattern.
struct Transfer {
  std::span<Word> from;
  std::span<Word> to;
  cudaMemcpyKind kind = cudaMemcpyHostToDevice;
};

// Starts each transfer on its own stream, and then synchronizes. A host timer measures this,
// because the host does some of the work. A byte crosses PCIe once, so it counts once.
inline stopwatch::Measurement measure_transfers(const std::vector<Transfer>& transfers,
                                                const stopwatch::Settings& settings) {
  using namespace stopwatch;
  const std::vector<Stream> streams(transfers.size());
  const Launch all = [&] {
    for (std::size_t k = 0; k < transfers.size(); ++k) {
      const auto& [from, to, kind] = transfers[k];
      CUDA_CHECK(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), kind, streams[k]));
    }
    CUDA_CHECK(cudaDeviceSynchronize());
  };
  const Check all_arrive = [&](const Launch& launch) {
    std::string error;
    for (const auto& [from, to, kind] : transfers) {
      error += kind == cudaMemcpyHostToDevice ? matches(to, Pattern{})(launch)
                                              : matches_on_host(to, Pattern{})(launch);
    }
    return error;
  };
  Work work;
  for (const Transfer& transfer : transfers) work.bytes_written += transfer.to.size_bytes();
  return measure_on_host(all, work, settings, all_arrive);
}

// The sum of the first n words of the pattern: (1 + 2 + ... + n) x the first word, modulo 2^32.
inline Word pattern_sum(std::size_t n) {
  const std::size_t triangle = n % 2 == 0 ? n / 2 * (n + 1) : (n + 1) / 2 * n;
  return static_cast<Word>(triangle) * Pattern{}(0);
}

// `words` is on the GPU, and holds the pattern.
inline stopwatch::Measurement measure_reading(std::span<Word> words, unsigned passes,
                                              const stopwatch::Settings& settings) {
  using namespace stopwatch;
  const DeviceArray<Word> sums(reading_blocks(words.size()));
  const Check adds_up = [&](const Launch& launch) -> std::string {
    CUDA_CHECK(cudaMemset(sums.data(), 0, sums.bytes()));
    launch();
    finish_launches();
    const std::vector<Word> parts = sums.to_host();
    const Word found = std::accumulate(parts.begin(), parts.end(), Word{0});
    const Word expected = passes * pattern_sum(words.size());
    return found == expected ? "" : concat("the sum is ", found, " and should be ", expected);
  };
  return measure([&] { launch_read_only(words.data(), words.size(), passes, sums.data()); },
                 {.bytes_read = passes * words.size_bytes(), .footprint = words.size_bytes()},
                 settings, adds_up);
}

inline stopwatch::Measurement measure_writing(std::span<Word> words,
                                              const stopwatch::Settings& settings) {
  return stopwatch::measure([&] { launch_write_only(words.data(), words.size()); },
                            {.bytes_written = words.size_bytes()}, settings,
                            stopwatch::matches(words, Pattern{}));
}
