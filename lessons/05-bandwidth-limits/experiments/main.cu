// Lesson 05: how fast can my GPU move data?
// Measures three very different bandwidths: PCIe, device memory and the L2 cache.
#include <numeric>

#include "../kernels.cuh"
#include "stopwatch.cuh"
#include "stopwatch/course/conditions.hpp"

using namespace stopwatch;

void fill_on_host(std::span<Word> words) {
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = Pattern{}(i);
}

// Times a copy over PCIe. `from` holds the pattern. A host timer measures this, because the host
// does some of the work. A byte crosses PCIe once, so it counts once.
Measurement measure_transfer(std::span<Word> from, std::span<Word> to, cudaMemcpyKind kind,
                             const Settings& settings) {
  const Stream stream;
  const Launch transfer = [&] {
    CUDA_CHECK(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), kind, stream));
    CUDA_CHECK(cudaDeviceSynchronize());
  };
  const Check arrives =
      kind == cudaMemcpyHostToDevice ? matches(to, Pattern{}) : matches_on_host(to, Pattern{});
  return measure_on_host(transfer, {.bytes_written = to.size_bytes()}, settings, arrives);
}

// Returns how fast one CPU core copies, with each byte counted once.
double host_bandwidth(Lesson& lesson, std::size_t n) {
  require_host_memory(2 * n * sizeof(Word));
  std::vector<Word> from(n), to(n);
  fill_on_host(from);
  const std::size_t bytes = n * sizeof(Word);
  Table table{
      .title = "Host memory, with one CPU core", .size = concat(bytes), .id = "host-memory"};
  table.add("std::memcpy",
            measure_on_host([&] { std::memcpy(to.data(), from.data(), bytes); },
                            {.bytes_read = bytes, .bytes_written = bytes}, lesson.settings(),
                            matches_on_host(std::span(to), Pattern{})));
  lesson.show(table);
  return table["std::memcpy"].gbps() / 2;
}

// A transfer from pageable memory first copies the data into pinned memory. That costs time only if
// it is slower than PCIe. `host_gbps` counts each byte once.
std::string unless_host_is_slower(double host_gbps, double pcie_gbps) {
  return reason::when(host_gbps > 0.8 * pcie_gbps,
                      concat("The CPU copies ", three_digits(host_gbps),
                             " GB/s, so its extra copy of pageable data keeps up with PCIe at ",
                             three_digits(pcie_gbps), " GB/s."));
}

// HostArray is std::vector for pageable memory, and PinnedArray for pinned.
template <class HostArray>
void add_transfers(Table& table, const std::string& memory, std::size_t n,
                   const Settings& settings) {
  const DeviceArray<Word> device(n);
  HostArray array(n);
  const std::span<Word> host(array.data(), n);
  fill_on_host(host);
  const Measurement h2d = measure_transfer(host, device.span(), cudaMemcpyHostToDevice, settings);
  fill(device.span(), Pattern{});
  const Measurement d2h = measure_transfer(device.span(), host, cudaMemcpyDeviceToHost, settings);
  table.add("H2D, " + memory, h2d).id = "up-" + memory;
  table.add("D2H, " + memory, d2h).id = "down-" + memory;
}

// Returns the bandwidth of the faster direction.
double host_device_transfers(Lesson& lesson, std::size_t n, double host_gbps) {
  require_host_memory(n * sizeof(Word));
  Table table{.title = "PCIe transfers, in bytes per direction",
              .size = concat(n * sizeof(Word)),
              .id = "transfers"};
  add_transfers<std::vector<Word>>(table, "pageable", n, lesson.settings());
  add_transfers<PinnedArray<Word>>(table, "pinned", n, lesson.settings());
  lesson.show(table);

  lesson.claim({
      .text = "A transfer from pinned memory is faster than a transfer from pageable memory.",
      .held = table.speedup("H2D, pinned", "H2D, pageable") > 1.1,
      .evidence = table.versus("H2D, pinned", "H2D, pageable"),
      .id = "pinned-is-faster",
      .unless = reason::first_of({reason::small_size(table["H2D, pinned"]),
                                  unless_host_is_slower(host_gbps, table["H2D, pinned"].gbps())}),
  });
  return std::max(table["H2D, pinned"].gbps(), table["D2H, pinned"].gbps());
}

// Measures 4 bytes, 16, 64 and so on up to `max_bytes`.
void sweep(Lesson& lesson, const std::string& title, const std::string& id, std::size_t max_bytes,
           const std::function<Measurement(std::size_t bytes)>& measure_size) {
  Table table{.title = title, .id = id};
  for (std::size_t bytes = sizeof(Word); bytes <= max_bytes; bytes *= 4) {
    table.add(bytes_text(bytes), measure_size(bytes));
  }
  lesson.show(table);

  lesson.claim({
      .text = title + ": 1 KiB takes less than twice as long as 4 bytes.",
      .held = table.speedup("4 bytes", "1 KiB") < 2,
      .evidence = table.versus("4 bytes", "1 KiB"),
      .id = id + "-fixed-cost",
  });
}

void sweep_sizes(Lesson& lesson) {
  const std::size_t max_bytes = std::min(std::size_t{1} << 30, free_device_bytes() / 3);
  sweep(lesson, "Device-to-device copies", "device-copies", max_bytes,
        [&](std::size_t bytes) { return measure_memcpy(2 * bytes, lesson.settings()); });

  const PinnedArray<Word> host(pinnable_bytes(std::min<std::size_t>(max_bytes, 256 << 20)) /
                               sizeof(Word));
  const DeviceArray<Word> device(host.size());
  fill_on_host(host.span());
  sweep(lesson, "Pinned H2D transfers", "pinned-uploads", host.bytes(), [&](std::size_t bytes) {
    const std::size_t n = bytes / sizeof(Word);
    return measure_transfer(host.span().first(n), device.span().first(n), cudaMemcpyHostToDevice,
                            lesson.settings());
  });
}

// The sum of the first n words of the pattern: (1 + 2 + ... + n) x the first word, modulo 2^32.
Word pattern_sum(std::size_t n) {
  const std::size_t triangle = n % 2 == 0 ? n / 2 * (n + 1) : (n + 1) / 2 * n;
  return static_cast<Word>(triangle) * Pattern{}(0);
}

// `words` is on the GPU, and holds the pattern.
Measurement measure_reading(std::span<Word> words, unsigned passes, const Settings& settings) {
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

std::string unless_beyond_cache(const Device& gpu, const Measurement& copy) {
  return reason::first_of(
      {reason::unknown_bandwidth(gpu),
       reason::when(copy.work.bytes() <= gpu.l2_bytes, "The data fits in the L2 cache."),
       reason::small_size(copy)});
}

void device_bandwidth(Lesson& lesson, std::size_t n, double pcie_gbps) {
  Table table{.title = "Device memory, in bytes per buffer",
              .size = concat(n * sizeof(Word)),
              .id = "device-memory"};
  table.add("memcpy", measure_memcpy(2 * n * sizeof(Word), lesson.settings()));
  const DeviceArray<Word> words(n);
  fill(words.span(), Pattern{});
  table.add("read only", measure_reading(words.span(), 1, lesson.settings()));
  lesson.show(table);

  const Row& copy = table["memcpy"];
  const double percent = 100 * copy.gbps() / lesson.device().peak_gbps;
  lesson.claim({
      .text = "Device memory is several times as fast as PCIe.",
      .held = copy.gbps() > 3 * pcie_gbps,
      .evidence =
          concat(three_digits(copy.gbps()), " GB/s versus ", three_digits(pcie_gbps), " GB/s"),
      .id = "device-memory-is-faster",
      .unless =
          reason::first_of({reason::unknown_bandwidth(lesson.device()), reason::small_size(copy)}),
  });
  lesson.claim({
      .text = "A copy is near the theoretical bandwidth only if you count both reads and writes.",
      .held = percent > 70 && percent <= 100,
      .evidence =
          concat(fixed(percent, 1), "% counting both, ", fixed(percent / 2, 1), "% counting one"),
      .id = "count-read-and-write",
      .unless = unless_beyond_cache(lesson.device(), copy),
  });
}

// One pass over a few MiB is so short that the timer overhead would hide the effect of the cache.
// So each launch reads its buffer repeatedly, until it has read 32 times the size of the L2 cache.
void measure_l2_cache(Lesson& lesson) {
  const std::size_t l2_bytes = lesson.device().l2_bytes;
  const DeviceArray<Word> words(8 * l2_bytes / sizeof(Word));
  fill(words.span(), Pattern{});
  Settings warm = lesson.settings();
  warm.cache = Cache::warm;

  Table table{.title = "Reading one buffer repeatedly", .id = "cache-edge"};
  double best_gbps = 0;
  for (const unsigned eighths : {1, 2, 4, 5, 6, 7, 8, 32, 64}) {
    const auto part = words.span().first(l2_bytes / 8 * eighths / sizeof(Word));
    Row& row = table.add(bytes_text(part.size_bytes()), measure_reading(part, 256 / eighths, warm));
    row.id = "buffer";  // The name is a size that depends on the GPU, so it cannot be the id.
    best_gbps = std::max(best_gbps, row.gbps());
  }
  lesson.show(table);

  // Finds the largest buffer whose bandwidth is closer to the best one than to the last one.
  const double last_gbps = table.rows.back().gbps();
  std::size_t cached_bytes = 0;
  for (const Row& row : table.rows) {
    if (row.gbps() > (best_gbps + last_gbps) / 2) cached_bytes = row.work.footprint;
  }
  lesson.claim({
      .text = "Reading becomes slower when the buffer no longer fits in the L2 cache.",
      .held = best_gbps > 1.15 * last_gbps && cached_bytes >= l2_bytes / 4 &&
              cached_bytes <= l2_bytes * 3 / 2,
      .evidence =
          concat("from ", three_digits(best_gbps), " to ", three_digits(last_gbps), " GB/s, above ",
                 bytes_text(cached_bytes), "; the L2 cache has ", bytes_text(l2_bytes)),
      .id = "l2-edge",
  });
}

void run_experiments(Lesson& lesson) {
  const std::optional<std::size_t> asked = lesson.options().size;
  const auto words = [&](std::size_t usual_bytes) {
    return (asked.value_or(usual_bytes) + sizeof(Word) - 1) / sizeof(Word);
  };
  if (asked && lesson.has_gpu()) require_device_memory(2 * *asked);  // A source and a destination.
  const double host_gbps = host_bandwidth(lesson, words(128 << 20));
  if (lesson.gpu_for("the bandwidth of PCIe and of device memory")) {
    const std::size_t large = large_working_set_bytes();
    const double pcie_gbps =
        host_device_transfers(lesson, words(pinnable_bytes(large / 4) / 2), host_gbps);
    device_bandwidth(lesson, words(large / 2), pcie_gbps);
  }
  if (!asked &&
      lesson.gpu_for("the bandwidth at each transfer size, and the bandwidth of the L2 cache")) {
    sweep_sizes(lesson);
    measure_l2_cache(lesson);
  }
}

int main(int argc, char** argv) {
  return run({.name = "05-bandwidth-limits",
              .question = "How fast can my GPU move data?",
              .size = "bytes in a buffer, rounded up to a multiple of 4",
              .size_is_bytes = true,
              .repeats = true},
             argc, argv, run_experiments);
}
