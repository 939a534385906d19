// The best step that the GPU and the matrices allow. On Hopper, it estimates the time of each
// tiling, and launches the fastest.
#pragma once

#include "10_split_k.cuh"
#include "9_clusters.cuh"

// One way to compute C. A cluster computes `rows` x `cols` of it at a time.
struct Plan {
  unsigned rows, cols;
  unsigned blocks;  // Per cluster. They divide either the rows or K.
  bool splits_k;
  unsigned clusters_at_once;
  std::function<void(const Matmul&)> launch;

  [[nodiscard]] std::string name() const {
    std::string text = std::to_string(rows) + " x " + std::to_string(cols);
    if (splits_k) text += ", K in " + std::to_string(blocks) + " parts";
    if (!splits_k && blocks == 2) text += ", by two blocks";
    return text;
  }
};

// listing: estimate
inline double estimated_ns(const Plan& plan, const Matmul& job) {
  // For one slice on one SM of an H100. The tensor cores and the loads work at the same time.
  constexpr double ns_per_sum = 0.0215;
  const bool loads_whole_cache_lines = job.k % depth == 0;
  const double ns_per_loaded_row = loads_whole_cache_lines ? 2.0 : 2.8;
  // For one tile.
  constexpr double ns_per_stored_sum = 0.04, ns_per_cluster = 800;

  const double parts = plan.splits_k ? plan.blocks : 1;
  const double sharing = plan.splits_k ? 1 : plan.blocks;
  const double sums = plan.rows * plan.cols / sharing;
  const double loaded_rows = (plan.rows + plan.cols) / sharing;
  const double slice_ns = std::max(sums * ns_per_sum, loaded_rows * ns_per_loaded_row);
  const double slices = std::ceil(stopwatch::blocks_for(job.k, depth) / parts);
  const double end_ns = sums * ns_per_stored_sum * (plan.splits_k ? 3 : 1);

  // A wave is the clusters that run at the same time. The last one takes as long as a full one.
  const auto tiles = static_cast<double>(tile_count(job, plan.rows, plan.cols));
  const double waves = std::ceil(tiles / plan.clusters_at_once);
  const double starts = plan.splits_k ? 2 * waves : plan.blocks - 1;
  return waves * (slices * slice_ns + end_ns) + starts * ns_per_cluster;
}
// end of listing

template <class Ring>
void add_persistent_plan(std::vector<Plan>& plans) {
  plans.push_back({Ring::blocks * Ring::rows, Ring::cols, Ring::blocks, false,
                   persistent_kernel<Ring>().clusters_at_once(), launch_persistent<Ring>});
}

template <class Ring>
void add_split_plans(std::vector<Plan>& plans) {
  for (unsigned parts = 2; parts <= most_parts; ++parts) {
    plans.push_back({Ring::rows, Ring::cols, parts, true,
                     split_k_kernel<Ring>(parts).clusters_at_once(),
                     [parts](const Matmul& job) { launch_split_k<Ring>(job, parts); }});
  }
}

inline const std::vector<Plan>& hopper_plans() {
  static const std::vector<Plan> all = [] {
    std::vector<Plan> plans;
    add_persistent_plan<PairedRing<128, 256>>(plans);
    add_persistent_plan<PairedRing<128, 192>>(plans);
    add_persistent_plan<PairedRing<128, 128>>(plans);
    add_persistent_plan<Ring<128, 128>>(plans);
    add_persistent_plan<Ring<128, 64>>(plans);
    add_persistent_plan<Ring<64, 64>>(plans);
    add_split_plans<Ring<128, 128>>(plans);
    add_split_plans<Ring<64, 64>>(plans);
    return plans;
  }();
  return all;
}

inline const Plan& best_plan(const std::vector<Plan>& plans, const Matmul& job) {
  return *std::min_element(plans.begin(), plans.end(), [&](const Plan& one, const Plan& other) {
    return estimated_ns(one, job) < estimated_ns(other, job);
  });
}

inline void launch_tuned(const Matmul& job) {
  if (!why_no_hopper_steps(job).empty()) return launch_pipeline(job);
  best_plan(hopper_plans(), job).launch(job);
}
