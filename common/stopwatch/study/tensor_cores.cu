// The limit of the tensor cores is a large matrix multiplication of cuBLAS, as the memory limit is
// a cudaMemcpy. A kernel of our own would need other instructions for each generation of GPUs.
#include "stopwatch/core/shared_library.hpp"
#include "stopwatch/study/limits.cuh"
#include "stopwatch/verify/verify.cuh"

#ifndef CUBLAS_PATH  // CMake defines this as the path where it found the library.
#define CUBLAS_PATH "libcublas.so"
#endif

namespace stopwatch::detail {
namespace {

SharedLibrary load_cublas() {
  constexpr int version = CUDART_VERSION / 1000;
  for (const std::string& name : {concat("libcublas.so.", version), std::string(CUBLAS_PATH),
                                  concat("cublas64_", version, ".dll")}) {
    const SharedLibrary library(name, true);
    if (library.is_loaded()) return library;
  }
  throw std::runtime_error(
      "the limit of the Tensor Cores is measured with cuBLAS, which cannot be loaded. Add its "
      "folder to LD_LIBRARY_PATH (on Windows, to PATH), or set Subject::limit");
}

// Calls a function of cuBLAS. The arguments must have exactly the types of cublas_api.h, in which
// an enum is an int. Programs then need neither that header nor -lcublas.
template <class... Arguments>
void call_cublas(const char* name, Arguments... arguments) {
  static const SharedLibrary cublas = load_cublas();
  auto* const function = cublas.find<int(Arguments...)>(name);
  const int status = function == nullptr ? -1 : function(arguments...);
  if (status == 0) return;
  throw std::runtime_error(
      concat("the limit of the Tensor Cores cannot be measured: ", name, " returned ", status));
}

// Zeros would need less power, and so give a limit that real data cannot reach. These bits have a
// random sign and a size below 2, both as fp16 and as bf16.
struct RandomFloat16 {
  __host__ __device__ std::uint16_t operator()(std::size_t i) const {
    return (Random<std::uint16_t>{}(i) & 0x83FF) | 0x3C00;
  }
};

}  // namespace

Measurement measure_tensor_cores(Arithmetic kind, const Settings& settings) {
  const int oldest = kind == Arithmetic::bf16 ? 8 : 7;
  if (device_attribute(cudaDevAttrComputeCapabilityMajor) < oldest) {
    throw std::runtime_error(
        concat("Tensor Cores for this type need compute capability ", oldest, ".0"));
  }
  constexpr int n = 4096, plain = 0, transposed = 1, cuda_r_16f = 2, cuda_r_16bf = 14;
  constexpr std::size_t count = std::size_t{n} * n;
  const int type = kind == Arithmetic::bf16 ? cuda_r_16bf : cuda_r_16f;
  const DeviceArray<std::uint16_t> matrices(3 * count, "the limit of the Tensor Cores");
  fill(matrices.span(), RandomFloat16{});
  std::uint16_t *a = matrices.data(), *b = a + count, *c = b + count;

  static void* const handle = [] {  // Creating one takes long, and a sweep measures many limits.
    void* created = nullptr;
    call_cublas("cublasCreate_v2", &created);
    return created;
  }();
  call_cublas("cublasSetStream_v2", handle, settings.stream);
  const float one = 1, zero = 0;
  const Launch multiply = [&] {
    call_cublas("cublasSgemmEx", handle, transposed, plain, n, n, n, &one, a, type, n, b, type, n,
                &zero, c, type, n);
  };
  return measure(multiply, {.operations = 2 * count * n}, settings);
}

}  // namespace stopwatch::detail
