// A job's matrices on the host and on the device, and the steps that the lesson times.
#pragma once

#include "jobs.cuh"

// Values from 0 to 15, so that no result overflows or equals -1, which marks unwritten output.
inline Matrix random_matrix(std::size_t count, std::uint64_t seed) {
  Matrix values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = stopwatch::Random<std::uint8_t>{seed}(i) / 16;
  return values;
}

// Returns a device array with a pointer to each row. Copying a pointer does not copy the data that
// it points to, so this is correct only if `matrix` is already in device memory.
inline stopwatch::DeviceArray<int*> row_pointers(int* matrix, Shape shape) {
  std::vector<int*> rows(shape.rows);
  for (std::size_t row = 0; row < shape.rows; ++row) rows[row] = matrix + row * shape.cols;
  return stopwatch::DeviceArray<int*>(rows);
}

struct OnHost {
  explicit OnHost(Job to_do) : job(std::move(to_do)) {
    stopwatch::require_host_memory(job.bytes() + job.d2h_bytes());
    a = random_matrix(job.shape.count(), 1);
    b = random_matrix(job.b_rows * job.shape.cols, 2);
    c.resize(a.size());
    expected = job.reference(a, b);
  }

  [[nodiscard]] stopwatch::Check verifier(std::span<int> result) const {
    return stopwatch::matches_on_host(result, [this](std::size_t i) { return expected[i]; });
  }

  stopwatch::Measurement measure(Cores cores, const stopwatch::Settings& settings) {
    const auto run = [&] { job.on_cpu(a.data(), b.data(), c.data(), job.shape, cores); };
    return stopwatch::measure_on_host(run, {.operations = job.operations()}, settings, verifier(c));
  }

  Job job;
  Matrix a, b, c, expected;
};

// In a round trip the kernel's data has just been transferred, so the cache is not flushed.
inline stopwatch::Settings warm(stopwatch::Settings settings) {
  settings.cache = stopwatch::Cache::warm;
  return settings;
}

// Consecutive round trips. A round trip is: H2D transfers, kernels, D2H transfer, synchronization.
struct Trips {
  int count = 1;
  int launches_each = 1;
};

// The transfers use pinned memory, which is the GPU's best case.
struct OnDevice {
  explicit OnDevice(const OnHost& from)
      : host(from),
        a(from.a),
        b(from.b),
        c(from.c.size()),
        pinned_a(from.a),
        pinned_b(from.b),
        pinned_c(from.c.size()) {}

  // These three only queue their work.
  void copy_to_device() const {
    CUDA_CHECK(cudaMemcpyAsync(a.data(), pinned_a.data(), a.bytes(), cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpyAsync(b.data(), pinned_b.data(), b.bytes(), cudaMemcpyHostToDevice));
  }
  void launch() const {
    host.job.launch(a.data(), b.data(), c.data(), host.job.shape.rows, host.job.shape.cols);
  }
  void copy_to_host() const {
    CUDA_CHECK(cudaMemcpyAsync(pinned_c.data(), c.data(), c.bytes(), cudaMemcpyDeviceToHost));
  }

  // Checks work that leaves its result on the GPU.
  [[nodiscard]] stopwatch::Check verifier() const {
    return [this](const stopwatch::Launch& queue) {
      CUDA_CHECK(cudaMemset(c.data(), stopwatch::poison_byte, c.bytes()));
      return host.verifier(pinned_c.span())([&] {
        queue();
        copy_to_host();
        stopwatch::finish_launches();
      });
    };
  }

  [[nodiscard]] stopwatch::Measurement measure_kernel(const stopwatch::Launch& kernel,
                                                      const stopwatch::Settings& settings) const {
    return stopwatch::measure(kernel, {.operations = host.job.operations()}, warm(settings),
                              verifier());
  }

  // These two use a host timer, like the CPU code. They include the launch and the synchronization.
  [[nodiscard]] stopwatch::Measurement measure_without_transfers(
      const stopwatch::Settings& settings) const {
    const auto run = [&] {
      launch();
      stopwatch::finish_launches();
    };
    return stopwatch::measure_on_host(run, {.operations = host.job.operations()}, settings,
                                      verifier());
  }
  [[nodiscard]] stopwatch::Measurement measure_trips(Trips trips,
                                                     const stopwatch::Settings& settings) const {
    const auto run = [&] {
      for (int trip = 0; trip < trips.count; ++trip) {
        copy_to_device();
        for (int k = 0; k < trips.launches_each; ++k) launch();
        copy_to_host();
        stopwatch::finish_launches();
      }
    };
    for (const auto* stale : {&a, &b, &c})
      CUDA_CHECK(cudaMemset(stale->data(), stopwatch::poison_byte, stale->bytes()));
    const std::uint64_t operations = host.job.operations() * trips.count * trips.launches_each;
    return stopwatch::measure_on_host(run, {.operations = operations}, settings,
                                      host.verifier(pinned_c.span()));
  }

  const OnHost& host;
  stopwatch::DeviceArray<int> a, b, c;
  stopwatch::PinnedArray<int> pinned_a, pinned_b, pinned_c;
};
