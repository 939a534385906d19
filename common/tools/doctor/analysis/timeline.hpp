// Adds up spans of time that can overlap. A moment counts for the first part that covers it.
#pragma once

#include <ranges>
#include <utility>

#include "summary.hpp"

namespace doctor {

class Timeline {
 public:
  void add(part::Part part, double from_us, double to_us) {
    if (to_us <= from_us) return;
    if (!spans_[part].empty()) {
      auto& [last_from_us, last_to_us] = spans_[part].back();
      if (from_us >= last_from_us && from_us <= last_to_us) {
        last_to_us = std::max(last_to_us, to_us);
        return;
      }
    }
    spans_[part].emplace_back(from_us, to_us);
  }

  void clear(part::Part part) { spans_[part].clear(); }

  // The time from `from_us` to `to_us` that is covered by the parts `first` to `last`.
  double covered_us(part::Part first, part::Part last, double from_us, double to_us) {
    std::vector<std::ranges::subrange<Spans::iterator>> lists;
    for (std::size_t part = first; part <= last; ++part) {
      if (!std::ranges::is_sorted(spans_[part])) std::ranges::sort(spans_[part]);
      if (!spans_[part].empty()) lists.emplace_back(spans_[part]);
    }
    double us = 0;
    while (!lists.empty()) {
      const auto next = std::ranges::min_element(lists, {}, [](auto list) { return list.front(); });
      const double end_us = std::min(next->front().second, to_us);
      us += std::max(end_us - std::max(next->front().first, from_us), 0.0);
      from_us = std::max(from_us, end_us);
      if (next->advance(1).empty()) lists.erase(next);
    }
    return us;
  }

  std::array<float, part::count> parts_us(double from_us, double to_us) {
    std::array<float, part::count> us = {};
    double so_far_us = 0;
    add(part::idle, from_us, to_us);
    for (std::uint8_t part = 0; part < part::count; ++part) {
      if (spans_[part].empty()) continue;
      const double all_us =
          part == part::idle ? to_us - from_us : covered_us({}, part::Part{part}, from_us, to_us);
      us[part] = static_cast<float>(all_us - std::exchange(so_far_us, all_us));
    }
    return us;
  }

 private:
  using Spans = std::vector<std::pair<double, double>>;
  std::array<Spans, part::count> spans_;
};

}  // namespace doctor
