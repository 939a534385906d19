// Verifies your own kernel, times it, and compares it with the GPU's limits. Lesson 12 shows how
// to use it.
#pragma once

#include "stopwatch/report/run_report.hpp"
#include "stopwatch/study/limits.cuh"
#include "stopwatch/verify/guarded.cuh"

namespace stopwatch {

struct Subject {
  std::string title{};
  std::string size{};
  Work work{};  // For one call of a candidate, including all of its launches.
  Arithmetic arithmetic = Arithmetic::fp32;
  std::string id{};  // The table's id. If empty, it is derived from the title.
};

// One implementation to time. `launch` queues the work and must not synchronize.
struct Candidate {
  std::string name{};
  Launch launch{};
  cudaStream_t stream = nullptr;  // The stream that `launch` uses.
  int launches = 1;
};

class Study {
 public:
  // Runs on the current GPU, and prints to standard output.
  explicit Study(Subject subject, const Settings& settings = {});
  // Reports to a Lesson, or another RunReport. Without a GPU it can only show the counts.
  Study(RunReport& report, Subject subject);

  [[nodiscard]] const Results& results() const { return report_.results(); }

  // The next four functions return device memory, which is freed when the study is destroyed.
  template <class T>
  const T* input(const std::vector<T>& values) {
    return keep<DeviceArray<T>>(values).data();
  }

  // For intermediate results. It is poisoned before each candidate is verified, so a candidate
  // cannot pass by using values that another one left there.
  template <class T>
  T* scratch(std::size_t count) {
    const auto& buffer = keep<DeviceArray<T>>(count);
    scratches_.push_back(std::as_writable_bytes(buffer.span()));
    return buffer.data();
  }

  // `close` is a Tolerance or a function (found, expected). For a matrix, pass `cols`.
  template <class T, class Close = Tolerance>
  T* output(const std::string& name, std::vector<T> expected, Close close = {},
            std::size_t cols = 0) {
    auto& out = keep<GuardedOutput<T>>(expected.size());
    const auto& reference = keep<std::vector<T>>(std::move(expected));
    outputs_.push_back(
        {name, [&out, &reference, close] { out.poison(reference, close); },
         [&out, &reference, close, cols] { return out.fault(reference, cols, close); }});
    return out.data();
  }

  // An output that is reset to `start` before every launch. The reset is not timed.
  template <class T, class Close = Tolerance>
  T* in_place(const std::string& name, const std::vector<T>& start, std::vector<T> expected,
              Close close = {}, std::size_t cols = 0) {
    require_same_size(name, start.size(), expected.size());
    auto& out = keep<GuardedOutput<T>>(start.size());
    const auto& reference = keep<std::vector<T>>(std::move(expected));
    const auto& fresh = keep<DeviceArray<T>>(start);
    outputs_.push_back(
        {name, [&out, &fresh] { out.start_from(fresh.to_host()); },
         [&out, &reference, close, cols] { return out.fault(reference, cols, close); }, out.data(),
         fresh.data(), fresh.bytes()});
    return out.data();
  }

  // Verifies, times and compares the candidates, and prints a table. A row's note names its limit.
  Table time(const std::vector<Candidate>& candidates);

 private:
  struct Output {
    std::string name;
    std::function<void()> prepare;  // Runs before the verified launch.
    std::function<std::string()> fault;
    void* to = nullptr;  // to, from and bytes describe the copy that resets an in-place output.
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
