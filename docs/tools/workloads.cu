// Five workloads for other_timers.py, which loads this file as a shared library. Each is one
// kernel.
#include "../../lessons/12-your-own-kernel/experiments/bottlenecks.cuh"

constexpr int newton_steps = 500;

// Newton's method for 1 / in[i]. Each step is two multiply-adds. It converges long before the end.
__global__ void reciprocal(const double* in, double* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double x = 0.5;
  for (int step = 0; step < newton_steps; ++step) x += x * (1 - in[i] * x);
  out[i] = x;
}

namespace {

std::optional<Study> study;
Launch launch;

using Doubling = void (*)(const float*, float*, std::size_t);

const char* prepare_doubling(const char* name, Doubling kernel, std::size_t n, unsigned per_block) {
  study.emplace(Subject{.title = name, .work = {.bytes_read = 4 * n, .bytes_written = 4 * n}});
  const std::vector<float> values = random_values<float>(n, 1);
  const float* in = study->input(values);
  float* out = study->output("out", doubled(values));
  launch = [=] { kernel<<<blocks_for(n, per_block), 256>>>(in, out, n); };
  return name;
}

const char* prepare_reciprocals(const char* name, std::size_t n) {
  const Work work{.bytes_read = 8 * n, .bytes_written = 8 * n, .operations = 4 * n * newton_steps};
  study.emplace(Subject{.title = name, .work = work, .arithmetic = Arithmetic::fp64});
  const double* in = study->input(std::vector<double>(n, 1.25));
  double* out = study->output("out", std::vector<double>(n, 0.8), Tolerance{.relative = 1e-15});
  launch = [=] { reciprocal<<<blocks_for(n, 256), 256>>>(in, out, n); };
  return name;
}

}  // namespace

extern "C" {

bool has_gpu() { return find_gpu("docs/results.md"); }

// Creates the arrays of a workload, and returns its name.
const char* prepare(int workload) {
  switch (workload) {
    case 0:
      return prepare_doubling("double 4 KiB", twice_four_each, 1 << 10, 1024);
    case 1:
      return prepare_doubling("double 16 MiB", twice_four_each, 1 << 22, 1024);
    case 2:
      return prepare_doubling("double 256 MiB", twice_four_each, 1 << 26, 1024);
    case 3:
      return prepare_doubling("the same, uncoalesced", twice_uncoalesced, 1 << 26, 8192);
    default:
      return prepare_reciprocals("fp64 arithmetic", 1 << 22);
  }
}

void launch_once() { launch(); }
void finish() { finish_launches(); }

// Returns NaN if the output is wrong.
double study_us() { return study ? study->time({{"kernel", launch}}).us("kernel") : no_figure; }

// Frees the arrays while the CUDA runtime is still loaded.
void release() { study.reset(); }
}
