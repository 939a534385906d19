// The rules that turn a summary into findings and notes. ../README.md lists their main thresholds.
#pragma once

#include "summary.hpp"

namespace doctor {

struct Finding {
  std::string id{};
  std::string location{};  // Such as "train.py:12". It is empty if that is not known.
  std::string verdict{};   // The place, what the timer read, and what the GPU work took.
  std::string advice{};    // The cause and the fix.
  std::string lesson{};
  double importance = 0;
};

struct Diagnosis {
  Summary summary{};
  std::map<std::string, std::string> names{};  // The short name of each kernel and copy.
  std::vector<Finding> findings{};             // The most important is the first.
  std::vector<const Region*> correct{};
  std::vector<std::string> notes{};      // What may be intended.
  std::vector<std::string> unchecked{};  // What the doctor could not check.

  Diagnosis() = default;
  explicit Diagnosis(Summary whole);
  Diagnosis(Diagnosis&&) = default;
  Diagnosis& operator=(Diagnosis&&) = default;

  // The region's lines, and the line that called them if several do.
  [[nodiscard]] std::string place_of(const Region& region) const;
  [[nodiscard]] std::string contents_of(const Repeats& repeats) const;  // "50 x scale, H2D copy"
};

// ---- The rules ----

// A mistake in one kind of work of a region, before it is put into words.
struct Mistake {
  std::string id{};
  Interval interval{};
  const Repeats* repeats = nullptr;
  double us = 0;  // How much of the time it explains.
};

std::vector<Mistake> mistakes_of(const Region& region, const Summary& summary);
Finding describe(const Mistake& mistake, const Region& region, const Diagnosis& diagnosis);
Finding describe(const FailedCall& failure, const Diagnosis& diagnosis);

}  // namespace doctor
