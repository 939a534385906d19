// The list of the steps, for the experiments and the tests. You can add your own.
#pragma once

#include "1_wmma.cuh"
#include "4_pipeline.cuh"
#ifdef __CUDACC__
#include "11_tuned.cuh"
#include "5_tma.cuh"
#endif

struct Step {
  std::string name;
  std::function<void(const Matmul&)> launch;
  bool needs_hopper = false;
};

inline const std::vector<Step> steps = {
    {"wmma", launch_wmma},
    {"mma", launch_mma},
    {"swizzle", launch_swizzle},
    {"pipeline", launch_pipeline},
#ifdef __CUDACC__
    {"tma", launch_tma, true},
    {"wgmma", launch_wgmma, true},
    {"producer warp", launch_producer_warp, true},
    {"persistent", launch_persistent, true},
    {"clusters", launch_clusters, true},
    {"tuned", launch_tuned},
#endif
};
