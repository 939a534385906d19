// Compares a value of any type with its expected value, and describes a mismatch.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstring>
#include <iomanip>
#include <stdexcept>

#include "stopwatch/core/errors.cuh"
#include "stopwatch/verify/check.hpp"

namespace stopwatch {
namespace detail {

// Built-in numbers, and types such as __half that convert to float.
template <class T>
concept Number = requires(const T& value) { static_cast<float>(value); };

template <class T>
bool same_bytes(const T& a, const T& b) {
  return std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof(T)) == 0;
}

template <class T>
bool is_nan(const T& value) {
  if constexpr (Number<T>) return std::isnan(static_cast<double>(widened(value)));
  return false;
}

template <class T>
std::string value_text(const T& value) {
  if constexpr (Number<T>) {
    return number_text(value);
  } else if constexpr (requires(std::ostream& out) { out << value; }) {
    return concat(value);
  } else {
    const auto* bytes = reinterpret_cast<const unsigned char*>(&value);
    std::string text = "the bytes";
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      text += concat(' ', std::hex, std::setfill('0'), std::setw(2), +bytes[i]);
    }
    return text;
  }
}

// `close` is a Tolerance or a function. A Tolerance compares numbers. Other types must be equal: by
// operator== if they have one, otherwise byte for byte.
template <class Close, class T>
bool is_close(const Close& close, const T& found, const T& expected) {
  if constexpr (Number<T> || !std::is_same_v<Close, Tolerance>) {
    return close(found, expected);
  } else if (close.relative != 0 || close.absolute != 0) {
    throw std::invalid_argument(
        "Tolerance only works for numbers. Pass a comparison function (found, expected) instead");
  } else if constexpr (std::equality_comparable<T>) {
    return found == expected;
  } else {
    return same_bytes(found, expected);
  }
}

}  // namespace detail

template <class T>
T made_of(unsigned char byte) {
  T value;
  std::memset(static_cast<void*>(&value), byte, sizeof(T));
  return value;
}

// `cols` is the column count of a matrix output. `before` is the element's value before the launch.
template <class T, class Expected>
std::string mismatch_text(std::size_t index, const T& found, const Expected& expected,
                          std::size_t cols = 0, const T& before = made_of<T>(detail::poison_now)) {
  const bool may_be_padding = !detail::Number<T> && !std::equality_comparable<T> &&
                              !std::has_unique_object_representations_v<T>;
  const std::string place = cols == 0 ? concat("element ", index)
                                      : concat("row ", index / cols, ", column ", index % cols);
  if (detail::is_nan(expected)) {
    return concat("the expected value of ", place,
                  " is NaN, which no result can match. Fix the reference result, or its inputs");
  }
  return concat(
      place, " is ", detail::value_text(found), " and should be ", detail::value_text(expected),
      detail::same_bytes(found, before) ? ": it, or the data that it came from, was never written"
      : may_be_padding                  ? " (a struct with padding needs operator==)"
                                        : "");
}

// Counts the wrong elements of an output. Many small errors suggest rounding. A large error in half
// of the elements suggests missing work.
struct Mismatches {
  std::size_t count = 0;
  std::size_t first = 0;
  double largest_error = no_figure;  // Infinite for a NaN. Unknown if the elements are not numbers.

  template <class T, class Expected>
  void add(std::size_t index, const T& found, const Expected& expected) {
    if (count++ == 0) first = index;
    if constexpr (detail::Number<T>) {
      double error = absolute_error(found, static_cast<T>(expected));
      if (std::isnan(error)) error = INFINITY;
      if (!(error <= largest_error)) largest_error = error;
    }
  }

  // The sentence that follows mismatch_text().
  [[nodiscard]] std::string text(std::size_t total) const {
    std::string differ =
        concat(". ", count, " of ", total, count == 1 ? " elements differs" : " elements differ");
    if (std::isnan(largest_error)) return differ;
    return concat(
        differ, ", and the largest error is ",
        std::isinf(largest_error) ? "infinite" : concat(std::setprecision(3), largest_error));
  }
};

}  // namespace stopwatch
