// The lesson's optimization steps, in order.
#pragma once

#include "../../kernels/2_consecutive.cuh"
#include "../../kernels/3_interleaved.cuh"
#include "../../kernels/4_loads_first.cuh"
#include "../../kernels/6_streaming.cuh"
#include "../../kernels/7_tuned.cuh"

void launch_cub(const std::int8_t* in, float* out, std::size_t n);  // In with_cub.cu.

struct Variant {
  std::string name;
  void (*launch)(const std::int8_t* in, float* out, std::size_t n);
  std::string id{};  // The row's id in result files. If empty, it is made from the name.
};

// The experiments time every variant in this list, and check-07 tests it. You can add your own.
inline const std::vector<Variant> variants = {
    {"blocks of 1024", launch_naive<1024>},
    {"blocks of 256", launch_naive<256>},
    {"blocks of 128", launch_naive<128>},
    {"16 consecutive", launch_consecutive<16>, "16-in-a-row"},
    {"128 consecutive", launch_consecutive<128>, "128-in-a-row"},
    {"16 interleaved", launch_interleaved<16>},
    {"128 interleaved", launch_interleaved<128>},
    {"16 loads first", launch_loads_first<16>},
    {"vectorized", launch_vectorized, "wide"},
    {"streaming", launch_streaming},
    {"tuned", launch_tuned}};
