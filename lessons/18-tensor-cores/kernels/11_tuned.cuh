// The best step that the GPU and the matrices allow. On Hopper, it estimates the time of each
// tiling, and launches the fastest.
#pragma once

#include <map>

#include "10_split_k.cuh"
#include "9_clusters.cuh"

// One way to compute C. The blocks of a cluster either share their loads, or split K.
struct Plan {
  unsigned rows, cols;  // Of a block's tile.
  Sharing sharing;
  unsigned parts;  // Of K.
  bool is_transposed;
  unsigned wave;  // The clusters that can run at the same time.
  HopperKernel kernel{};

  [[nodiscard]] std::size_t clusters(const Matmul& job) const {
    const unsigned height = rows * sharing.down, width = cols * sharing.across;
    return is_transposed ? tile_count(job, width, height) : tile_count(job, height, width);
  }

  void launch(const Matmul& job) const {
    const TmaMatmul boxes = with_boxes(job, rows, cols, sharing, is_transposed);
    if (parts > 1) return kernel.launch(clusters(job), boxes);
    kernel.launch_at_most_a_wave(clusters(job), boxes);
  }

  [[nodiscard]] std::string name() const {
    const auto by = [](unsigned a, unsigned b) {
      return std::to_string(a) + "x" + std::to_string(b);
    };
    std::string text = by(rows, cols);
    if (sharing.blocks() > 1) text += ", " + by(sharing.down, sharing.across) + " blocks";
    if (parts > 1) text += ", K in " + std::to_string(parts) + " parts";
    return is_transposed ? text + ", transposed" : text;
  }
};

// listing: estimate
inline double estimated_ns(const Plan& plan, const Matmul& job) {
  const auto [down, across] = std::pair(plan.sharing.down, plan.sharing.across);
  const double sums = plan.rows * plan.cols, warpgroups = plan.rows / 64.0;

  // For one slice on one SM. The tensor cores and the TMA work at the same time.
  const double multiply_ns = 0.018 * sums + 0.154 * warpgroups * (64 + plan.cols);
  // A row loads fastest if it starts at a cache line, and slowest if it starts within a sector.
  double ns_per_row = job.k % 64 == 0 ? 2.18 : job.k % 16 == 0 ? 2.56 : 2.92;
  if (down * across == 1 && job.k % 16 == 0) ns_per_row *= 0.72;  // Faster than a multicast.
  if (down > 1 && across > 1) ns_per_row *= 1.1;                  // Two multicasts.
  if (plan.parts > 1) ns_per_row *= 1.22;  // Fewer blocks load the same rows at the same time.
  const double load_ns = ns_per_row * (1.0 * plan.rows / across + 1.0 * plan.cols / down);

  const double slices = stopwatch::blocks_for(job.k, plan.parts * depth);
  const double end_ns = sums * (plan.parts > 1 ? 0.335 : plan.is_transposed ? 0.09 : 0);
  const double tile_ns = slices * std::max(multiply_ns, load_ns) + end_ns;

  // The last wave takes as long as a full one.
  const double waves = std::ceil(static_cast<double>(plan.clusters(job)) / plan.wave);
  return waves * tile_ns + (down * across > 1 ? 1400 : 0);
}
// end of listing

// Adds the plans for tiles of Rows x Cols, and for each wider tile up to Rows x Widest.
template <unsigned Rows, unsigned Cols, unsigned Widest>
void add_plans(std::vector<Plan>& plans) {
  const Sharing sharings[] = {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 1}, {1, 4}};
  for (const Sharing sharing : sharings) {
    constexpr unsigned most_box_rows = 256;  // The TMA's limit.
    if (Cols % (8 * sharing.down) != 0 || Cols / sharing.down > most_box_rows) continue;
    const HopperKernel kernel = persistent_kernel<ClusterRing<Rows, Cols>>(sharing);
    plans.push_back({Rows, Cols, sharing, 1, false, kernel.wave(), kernel});
    plans.push_back({Rows, Cols, sharing, 1, true, kernel.wave(), kernel});
  }
  if constexpr (Rows <= 128 && Cols <= 192 && Cols % 32 == 0) {
    for (unsigned parts = 2; parts <= most_parts; ++parts) {
      const HopperKernel kernel = split_k_kernel<Ring<Rows, Cols>>(parts);
      plans.push_back({Rows, Cols, {}, parts, false, kernel.wave(), kernel});
    }
  }
  if constexpr (Cols < Widest) add_plans<Rows, Cols + (Cols < 256 ? 16 : 32), Widest>(plans);
}

inline const std::vector<Plan>& hopper_plans() {
  static const std::vector<Plan> all = [] {
    std::vector<Plan> plans;
    add_plans<64, 64, 256>(plans);
    add_plans<128, 64, 320>(plans);
    add_plans<192, 64, 192>(plans);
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
  // The estimates take longer than a small kernel, so each size's choice is kept.
  thread_local std::map<std::tuple<std::size_t, std::size_t, std::size_t>, const Plan*> choices;
  const Plan*& plan = choices[{job.m, job.n, job.k}];
  if (plan == nullptr) plan = &best_plan(hopper_plans(), job);
  plan->launch(job);
}
