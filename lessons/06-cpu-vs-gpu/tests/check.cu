#include "../experiments/host_pointers.cuh"
#include "../experiments/support/model.hpp"
#include "../experiments/support/workload.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

// Every job at sizes just below and above the block size, and with only one row or column.
std::vector<Job> edge_case_jobs() {
  std::vector<Job> jobs = {sum_job({65'536 * side + 1, 1}), sum_job({1, 10'007})};
  for (const std::size_t rows : {1, 15, 16, 17, 101}) {
    for (const std::size_t cols : {1, 15, 16, 17, 67}) {
      const Shape shape{rows, cols};
      jobs.insert(jobs.end(), {sum_job(shape), matmul_job(shape), stirring_job(shape, 5)});
    }
  }
  return jobs;
}

TEST_CASE("the reference results match known values") {
  CHECK(sum_job({1, 3}).reference({1, 2, 3}, {10, 20, -30}) == Matrix{11, 22, -27});
  CHECK(matmul_job({3, 2}).reference({1, 2, 3, 4, 5, 6}, {7, 8, 9, -1}) ==
        Matrix{25, 6, 57, 20, 89, 34});
  CHECK(stirring_job({1, 1}, 1).reference({3}, {-2}) == Matrix{static_cast<int>(2'654'435'761U)});
}

TEST_CASE("the operation and byte counts match known values") {
  const Job sum = sum_job({1024, 1024}), matmul = matmul_job({1024, 1024});
  CHECK(sum.operations() == 1'048'576);
  CHECK(matmul.operations() == 2'147'483'648);
  CHECK(matmul.h2d_bytes() == 8 << 20);
  CHECK(matmul.d2h_bytes() == 4 << 20);
  CHECK(matmul_job({2, 10}).h2d_bytes() == 480);
  CHECK(stirring_job({2, 10}, 4).operations() == 260);
  CHECK_THROWS_AS(matmul_job({1, std::size_t{1} << 32}), std::bad_alloc);
}

TEST_CASE("every CPU version is correct at edge-case sizes") {
  for (const Job& job : edge_case_jobs()) {
    INFO(job.name, " at ", job.shape.text());
    OnHost host(job);
    const int *a = host.a.data(), *b = host.b.data();
    const Check verify = host.verifier(host.c);
    CHECK(verify([&] { job.on_cpu(a, b, host.c.data(), job.shape, Cores::one); }) == "");
    CHECK(verify([&] { job.on_cpu(a, b, host.c.data(), job.shape, Cores::all); }) == "");
    if (job.name != "Multiply") continue;
    CHECK(verify([&] { multiply_naively(a, b, host.c.data(), job.shape); }) == "");
  }
}

TEST_CASE("the model finds a known latency and PCIe bandwidth") {
  const Model model =
      fit({{.bytes = 5e5, .us = 26}, {.bytes = 1.5e6, .us = 38}}, {.bytes = 5e7, .us = 1012});
  CHECK(model.latency_us == doctest::Approx(12));
  CHECK(model.pcie_gbps == doctest::Approx(50));
  CHECK(model.predict_us(1e7, 100) == doctest::Approx(312));
}

TEST_CASE("the GPU is faster at the break-even size and at all larger sizes") {
  const std::vector<double> cpu_us = {1, 10, 100, 1000};
  CHECK(break_even(cpu_us, {20, 20, 30, 200}) == 2U);
  CHECK(break_even(cpu_us, {20, 9, 101, 200}) == 3U);
  CHECK(break_even(cpu_us, {0.5, 1, 2, 3}) == 0U);
  // If PCIe is slower than host memory, an addition is slower on the GPU at every size.
  CHECK_FALSE(break_even(cpu_us, {22, 40, 220, 2020}).has_value());
  CHECK_FALSE(break_even(cpu_us, {0.5, 1, 2, no_figure}).has_value());
}

TEST_CASE("every kernel is correct at edge-case sizes") {
  RUNS_KERNELS();
  for (const Job& job : edge_case_jobs()) {
    TRYING(job.name, " at ", job.shape.text());
    const OnHost host(job);
    const DeviceArray<int> a(host.a), b(host.b);
    const GuardedOutput<int> c(job.shape.count());
    job.launch(a.data(), b.data(), c.data(), job.shape.rows, job.shape.cols);
    CHECK(c.fault(host.expected, job.shape.cols) == "");
    if (job.name != "Add") continue;

    const GuardedOutput<int> by_rows(job.shape.count());
    const auto a_rows = row_pointers(a.data(), job.shape),
               b_rows = row_pointers(b.data(), job.shape);
    const auto c_rows = row_pointers(by_rows.data(), job.shape);
    launch_add_rows(a_rows.data(), b_rows.data(), c_rows.data(), job.shape.rows, job.shape.cols);
    CHECK(by_rows.fault(host.expected, job.shape.cols) == "");
  }
}

TEST_CASE("a round trip is verified, and an earlier result cannot pass the check") {
  RUNS_KERNELS();
  const OnHost host(matmul_job({33, 17}));
  const OnDevice gpu(host);
  CHECK(gpu.measure_trips({.count = 2}, {.repeats = 1}).correct == true);
  CHECK(gpu.measure_without_transfers({.repeats = 1}).correct == true);
  CHECK(gpu.verifier()([] {}) != "");
  CHECK(gpu.measure_trips({.launches_each = 0}, {.repeats = 1}).correct == false);
}

// Keep this last: nothing can use the GPU after it.
TEST_CASE(
    "host pointers cause an error, unless the GPU can access pageable memory (no sanitizer)") {
  NEEDS_GPU();
  const bool can_access = device_attribute(cudaDevAttrPageableMemoryAccess) != 0;
  OnHost host(sum_job({33, 17}));
  const Outcome outcome = add_through_host_pointers(host);
  CHECK(outcome.at_launch == cudaSuccess);
  CHECK(outcome.at_sync == (can_access ? cudaSuccess : cudaErrorIllegalAddress));
  CHECK(outcome.mismatch.empty() == can_access);
}
