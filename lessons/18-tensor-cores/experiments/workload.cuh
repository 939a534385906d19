// The data of a matrix multiplication, its reference result, and the baseline.
#pragma once

#include "../kernels/matmul.cuh"
#include "stopwatch.cuh"
#include "stopwatch/core/cublas.cuh"

using namespace stopwatch;

struct Sides {
  std::size_t m, n, k;

  [[nodiscard]] std::string text() const { return concat(m, "x", n, "x", k); }
  [[nodiscard]] std::size_t elements() const { return m * k + n * k + m * n; }
  [[nodiscard]] std::size_t device_bytes() const {
    return elements() * (sizeof(Number) + sizeof(float));
  }
  [[nodiscard]] Work work() const {
    return {.bytes_read = (m + n) * k * sizeof(Number),
            .bytes_written = m * n * sizeof(Number),
            .operations = 2 * m * n * k};
  }
};

inline Sides chosen_sides(const Options& options, std::size_t usual) {
  const Shape shape = options.shape.value_or(Shape{usual, usual});
  const std::size_t k = options.depth.value_or(usual);
  if (k > 1 << 18) {
    throw UsageError("--size: K is above 2^18, where bf16 is too coarse to show a missing slice");
  }
  return {shape.rows, shape.cols, k};
}

// C = A times the transpose of B, with cuBLAS. It is column-major, so it sees each matrix
// transposed, and we ask for the transpose of C.
template <class T>
void cublas_matmul(const T* a, const T* b, T* c, Sides sides,
                   cublasComputeType_t sums = CUBLAS_COMPUTE_32F) {
  static auto* const handle = new CublasHandle();  // It must not be destroyed after CUDA has ended.
  // Otherwise cuBLAS may round the parts of a sum to 16 bits.
  check_cublas(cublasSetMathMode(*handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  const cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : uses_bf16 ? CUDA_R_16BF : CUDA_R_16F;
  const auto m = static_cast<std::int64_t>(sides.m), n = static_cast<std::int64_t>(sides.n);
  const auto k = static_cast<std::int64_t>(sides.k);
  const float one = 1, zero = 0;
  check_cublas(cublasGemmEx_64(*handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, b, type, k, a,
                               type, k, &zero, c, type, n, sums, CUBLAS_GEMM_DEFAULT));
}

inline void launch_cublas(const Matmul& job) {
  cublas_matmul(job.a, job.b, job.c, {job.m, job.n, job.k});
}

// Random numbers from -1 to 1, times `scale`, as a T.
template <class T>
struct Input {
  std::uint64_t seed;
  float scale;
  __host__ __device__ T operator()(std::size_t i) const {
    return T(scale == 0 ? 0 : scale * static_cast<float>(Random<Number>{seed}(i)));
  }
};

struct Rejected {
  unsigned long long count, first;
};

static __global__ void find_rejected(const Number* found, const float* expected, std::size_t size,
                                     Tolerance tolerance, Rejected* rejected) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size;
       i += std::size_t{gridDim.x} * blockDim.x) {
    const float error = fabsf(static_cast<float>(found[i]) - expected[i]);
    if (error <= tolerance.relative * fabsf(expected[i]) + tolerance.absolute) continue;
    atomicAdd(&rejected->count, 1ULL);
    atomicMin(&rejected->first, i);
  }
}

class Workload {
 public:
  // A `scale` of 0 gives inputs of all zeros. The reference is fp32, and uses no tensor cores.
  explicit Workload(Sides sides, float scale = 1)
      : sides_(that_fit(sides)),
        a_(sides.m * sides.k),
        b_(sides.n * sides.k),
        c_(sides.m * sides.n),
        expected_(c_.size()) {
    const DeviceArray<float> a(a_.size()), b(b_.size());
    fill(a_.span(), Input<Number>{1, scale});
    fill(b_.span(), Input<Number>{2, scale});
    fill(a.span(), Input<float>{1, scale});
    fill(b.span(), Input<float>{2, scale});
    cublas_matmul(a.data(), b.data(), expected_.data(), sides);
    finish_launches();
  }

  [[nodiscard]] Matmul job() const {
    return {a_.data(), b_.data(), c_.data(), sides_.m, sides_.n, sides_.k};
  }

  [[nodiscard]] Rejected rejected_by(Tolerance tolerance) const {
    const DeviceArray<Rejected> result(std::vector<Rejected>{{0, c_.size()}});
    find_rejected<<<1024, 256>>>(c_.data(), expected_.data(), c_.size(), tolerance, result.data());
    finish_launches();
    return result.to_host()[0];
  }

  [[nodiscard]] Measurement measure(const std::function<void(const Matmul&)>& step,
                                    const Settings& settings) const {
    const Check check = [&](const Launch& once) {
      c_.poison();
      once();
      finish_launches();
      return fault();
    };
    return stopwatch::measure([&] { step(job()); }, sides_.work(), settings, check);
  }

  // Makes the last `count` columns of A zero, as if the kernels skipped that much of K.
  void drop_from_k(std::size_t count) {
    CUDA_CHECK(cudaMemset2D(a_.data() + sides_.k - count, sides_.k * sizeof(Number), 0,
                            count * sizeof(Number), sides_.m));
  }

 private:
  static Sides that_fit(Sides sides) {
    require_device_memory(sides.device_bytes());
    return sides;
  }

  [[nodiscard]] std::string fault() const {
    const auto [count, i] = rejected_by(matmul_tolerance(sides_.k));
    if (count == 0) return "";
    Number found;
    float expected = 0;
    CUDA_CHECK(cudaMemcpy(&found, c_.data() + i, sizeof found, cudaMemcpyDefault));
    CUDA_CHECK(cudaMemcpy(&expected, expected_.data() + i, sizeof expected, cudaMemcpyDefault));
    return mismatch_text(i, found, expected, sides_.n) + Mismatches{.count = count}.text(c_.size());
  }

  Sides sides_;
  DeviceArray<Number> a_, b_, c_;
  DeviceArray<float> expected_;
};

// Returns whether the experiments can run. If not, the output says why.
inline bool tensor_cores_for(Lesson& lesson, const std::string& part, Sides sides) {
  if (!lesson.gpu_for(part)) return false;
  require_device_memory(sides.device_bytes());
  const std::string reason = why_no_tensor_cores();
  if (reason.empty()) {
    lesson.say(concat("The numbers are ", uses_bf16 ? "bf16." : "fp16."));
  } else {
    lesson.claim({.text = "The claims about tensor cores.", .id = "all", .unless = reason});
  }
  return reason.empty();
}
