// The same conversion with CUB, NVIDIA's library of parallel algorithms.
#include <cstdint>

#include "timer.cuh"

struct ToFloat {
  __host__ __device__ float operator()(std::int8_t value) const { return value; }
};

#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

void launch_cub(const std::int8_t* in, float* out, std::size_t n) {
  CUDA_CHECK(cub::DeviceTransform::Transform(in, out, static_cast<std::int64_t>(n), ToFloat{}));
}
#else  // Before CUDA 12.9, CUB's element-wise kernel is called through Thrust.
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

void launch_cub(const std::int8_t* in, float* out, std::size_t n) {
  thrust::transform(thrust::cuda::par_nosync, in, in + n, out, ToFloat{});
}
#endif
