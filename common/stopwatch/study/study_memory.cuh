// The inputs, scratch memory and outputs of a Study, and the verification of one launch on them.
#pragma once

#include <optional>

#include "stopwatch/verify/guarded.cuh"

namespace stopwatch {

class StudyMemory {
 public:
  // The next four functions return device memory, which is freed when the study is destroyed. Each
  // array has a guard zone at both ends.

  // A candidate that changes an input is wrong. The input is then restored for the next candidate.
  template <class T>
  const T* input(const std::vector<T>& values) {
    const std::string name = concat("input ", inputs_.size() + 1);
    const auto& memory = keep<detail::GuardedMemory>(allocate(values.size(), sizeof(T), name));
    memory.copy_from(values.data());
    inputs_.push_back({{name, &memory}});
    return reinterpret_cast<const T*>(memory.data());
  }

  // For intermediate results. It is poisoned before each candidate is verified, so a candidate
  // cannot pass by using values that another one left there.
  template <class T>
  T* scratch(std::size_t count) {
    const std::string name = concat("scratch array ", scratches_.size() + 1);
    const auto& memory = keep<detail::GuardedMemory>(allocate(count, sizeof(T), name));
    scratches_.push_back({name, &memory});
    return reinterpret_cast<T*>(memory.data());
  }

  // `close` is a Tolerance or a function (found, expected). For a matrix, pass `cols`.
  template <class T, class Close = Tolerance>
  T* output(const std::string& name, std::vector<T> expected, Close close = {},
            std::size_t cols = 0) {
    auto& out = keep<GuardedOutput<T>>(allocate(expected.size(), sizeof(T), "'" + name + "'"));
    out.poison(expected, close);
    add_output(name, out, std::move(expected), close, cols).prepare = [&out] { out.restart(); };
    return out.data();
  }

  // An output that is reset to `start` before every launch. The reset is not timed.
  template <class T, class Close = Tolerance>
  T* in_place(const std::string& name, const std::vector<T>& start, std::vector<T> expected,
              Close close = {}, std::size_t cols = 0) {
    require_same_size(name, start.size(), expected.size());
    auto& out = keep<GuardedOutput<T>>(allocate(start.size(), sizeof(T), "'" + name + "'"));
    const auto& fresh = keep<detail::GuardedMemory>(
        allocate(start.size(), sizeof(T), "the copy that resets '" + name + "'"));
    out.start_from(start);
    fresh.copy_from(start.data());
    Output& added = add_output(name, out, std::move(expected), close, cols);
    added.prepare = [&out] { out.memory().reset_guards(); };
    added.fresh = &fresh;
    return out.data();
  }

 protected:
  enum class Scratch : std::uint8_t { poisoned, as_left };

  // Records the current inputs as the correct ones. It throws if there is no output to verify.
  void start_comparison();

  // Returns a function that queues the reset of the in-place outputs. It is empty if there are
  // none.
  [[nodiscard]] Launch reset_on(cudaStream_t stream) const;

  // Runs `launch` on poisoned outputs, and describes what is wrong, or returns an empty string.
  std::string fault_of(const Launch& launch, Scratch scratch, const std::string& size);

  // Restores every input that was changed, and describes the first change.
  std::string restore_inputs();

  // The warnings about tolerances that accept an output with no result in it.
  [[nodiscard]] const std::vector<std::string>& weaknesses() const { return weaknesses_; }

 private:
  struct Region {
    std::string name;
    const detail::GuardedMemory* memory;
  };
  struct Input : Region {
    std::vector<std::byte> values{};
    std::uint64_t checksum = 0;
  };
  struct Output : Region {
    std::function<std::string()> fault{};
    std::function<void()> prepare{};                  // Runs before a verified launch.
    const detail::GuardedMemory* fresh = nullptr;     // The start values of an in-place output.
    std::optional<std::uint64_t> correct_checksum{};  // Of the last contents that were correct.
  };

  template <class Owner, class Argument>
  Owner& keep(Argument&& argument) {
    const auto owner = std::make_shared<Owner>(std::forward<Argument>(argument));
    owners_.push_back(owner);
    return *owner;
  }

  template <class T, class Close>
  Output& add_output(const std::string& name, const GuardedOutput<T>& out, std::vector<T> expected,
                     const Close& close, std::size_t cols) {
    const auto& reference = keep<std::vector<T>>(std::move(expected));
    const std::string weakness = out.weakness(reference, close);
    if (!weakness.empty() && std::ranges::count(weaknesses_, weakness) == 0) {
      weaknesses_.push_back(weakness);
    }
    outputs_.push_back({{"'" + name + "'", &out.memory()}, [&out, &reference, close, cols] {
                          return out.fault(reference, cols, close);
                        }});
    return outputs_.back();
  }

  [[nodiscard]] detail::GuardedMemory allocate(std::size_t count, std::size_t element_bytes,
                                               const std::string& name) const;
  static void require_same_size(const std::string& name, std::size_t start, std::size_t expected);

  std::vector<std::shared_ptr<void>> owners_;
  std::vector<Input> inputs_;
  std::vector<Region> scratches_;
  std::vector<Output> outputs_;
  std::vector<std::string> weaknesses_;
};

}  // namespace stopwatch
