// The whole course for a kernel of your own: verify it, time it, and hold it against the GPU's
// limits. Lesson 12 shows its uses.
#pragma once

#include "stopwatch/report/run_report.hpp"
#include "stopwatch/study/limits.cuh"
#include "stopwatch/verify/guarded.cuh"

namespace stopwatch {

struct Subject {
  std::string title{};
  std::string size{};
  Work work{};  // Of one call of a candidate, with all of its launches.
  Arithmetic arithmetic = Arithmetic::fp32;
  std::string id{};  // Of its table. Empty: made from the title.
};

// One way of doing the work. `launch` queues it, and does not wait.
struct Candidate {
  std::string name{};
  Launch launch{};
  cudaStream_t stream = nullptr;  // The one that it launches on.
  int launches = 1;
};

class Study {
 public:
  // Runs on the current GPU, and prints to standard output.
  explicit Study(Subject subject, const Settings& settings = {});
  // Reports to a Lesson, or another RunReport. Without a GPU it can only show the counts.
  Study(RunReport& report, Subject subject);

  [[nodiscard]] const Results& results() const { return report_.results(); }

  // These four return memory on the GPU, which lives as long as the study.
  template <class T>
  const T* input(const std::vector<T>& values) {
    return keep<DeviceArray<T>>(values).data();
  }

  // For results on the way. It is poisoned too, so no candidate can pass on what another left
  // there.
  template <class T>
  T* scratch(std::size_t count) {
    const auto& room = keep<DeviceArray<T>>(count);
    scratches_.push_back(std::as_writable_bytes(room.span()));
    return room.data();
  }

  // `close` is a Tolerance or a function (found, expected). A matrix gives its `cols`.
  template <class T, class Close = Tolerance>
  T* output(const std::string& name, std::vector<T> expected, Close close = {},
            std::size_t cols = 0) {
    auto& out = keep<GuardedOutput<T>>(expected.size());
    const auto& right = keep<std::vector<T>>(std::move(expected));
    outputs_.push_back({name, [&out, &right, close] { out.poison(right, close); },
                        [&out, &right, close, cols] { return out.fault(right, cols, close); }});
    return out.data();
  }

  // An output that holds `start` before every launch. Putting that back is not timed.
  template <class T, class Close = Tolerance>
  T* in_place(const std::string& name, const std::vector<T>& start, std::vector<T> expected,
              Close close = {}, std::size_t cols = 0) {
    require_same_size(name, start.size(), expected.size());
    auto& out = keep<GuardedOutput<T>>(start.size());
    const auto& right = keep<std::vector<T>>(std::move(expected));
    const auto& fresh = keep<DeviceArray<T>>(start);
    outputs_.push_back({name, [&out, &fresh] { out.start_from(fresh.to_host()); },
                        [&out, &right, close, cols] { return out.fault(right, cols, close); },
                        out.data(), fresh.data(), fresh.bytes()});
    return out.data();
  }

  // Verifies, times and compares them, and shows the result. Each row's note names its limit.
  Table time(const std::vector<Candidate>& candidates);

 private:
  struct Output {
    std::string name;
    std::function<void()> prepare;  // Before it is verified.
    std::function<std::string()> fault;
    void* to = nullptr;  // The copy that resets it, if it is in place.
    const void* from = nullptr;
    std::size_t bytes = 0;
  };

  template <class Owner, class Argument>
  Owner& keep(Argument&& argument) {
    const auto owner = std::make_shared<Owner>(std::forward<Argument>(argument));
    owners_.push_back(owner);
    return *owner;
  }

  void check_counts();
  static void require_same_size(const std::string& name, std::size_t start, std::size_t expected);
  [[nodiscard]] Settings settings_for(const Candidate& candidate) const;
  [[nodiscard]] std::string fault_of(const Launch& launch) const;

  std::shared_ptr<RunReport> own_report_;
  RunReport& report_;
  Subject subject_;
  std::vector<std::shared_ptr<void>> owners_;
  std::vector<Output> outputs_;
  std::vector<std::span<std::byte>> scratches_;
};

}  // namespace stopwatch
