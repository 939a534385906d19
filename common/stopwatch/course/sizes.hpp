// Parses sizes in their common forms: 10,240,000, 1e7, 16Mi, 2^28, 8191x8193.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>

#include "stopwatch/core/errors.cuh"
#include "stopwatch/core/grid.hpp"

namespace stopwatch {

// More than any GPU's memory holds, but small enough that no byte count overflows 64 bits.
inline constexpr std::uint64_t max_elements = std::uint64_t{1} << 40;

namespace detail {

// Converts to lowercase, unifies the spellings of operators and spaces, and trims both ends.
inline std::string normalize(std::string text) {
  text = lowercase(text);
  const auto replace = [&](std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from)) {
      text.replace(at, from.size(), to);
    }
  };
  replace("**", "^");
  for (const char* times : {"*", "\xC3\x97"}) replace(times, "x");
  for (const char* space : {"\t", "\r", "\xC2\xA0", "\xE2\x80\xAF"}) replace(space, " ");
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

inline std::uint64_t multiply(std::uint64_t a, std::uint64_t b) {
  // Subtracting 9 lets the caller add one more digit without overflow.
  if (b != 0 && a > (UINT64_MAX - 9) / b) throw UsageError("the value is too large");
  return a * b;
}

inline std::uint64_t power(std::uint64_t base, std::uint64_t exponent) {
  std::uint64_t result = 1;  // 65 iterations overflow for every base except 0 and 1.
  for (std::uint64_t i = 0; i < exponent && i < 65; ++i) result = multiply(result, base);
  return result;
}

// Parses digits, optionally in groups of three. "1,5" is rejected, because it could mean 1.5.
inline std::uint64_t whole_number(const std::string& typed) {
  const std::string text = normalize(typed);
  if (text.empty()) throw UsageError("a number is missing");
  const std::size_t mark = text.find_first_of(",_' ");
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (mark != std::string::npos && (text.size() - i) % 4 == 0) {
      if (i == 0 || text[i] != text[mark])
        throw UsageError("the digits are not in groups of three");
    } else if (text[i] >= '0' && text[i] <= '9') {
      value = multiply(value, 10) + (text[i] - '0');
    } else {
      throw UsageError(i == mark ? "the digits are not in groups of three"
                                 : "the value is not a number");
    }
  }
  return value;
}

// Returns the multiplier for a suffix such as e7, k or Mi.
inline std::uint64_t scale_of(const std::string& suffix) {
  if (suffix.empty()) return 1;
  if (suffix[0] == 'e') return power(10, whole_number(suffix.substr(suffix[1] == '+' ? 2 : 1)));
  if (suffix.back() == 'b') throw UsageError("this flag counts elements, not bytes");
  const bool binary = suffix.substr(1) == "i";
  if (suffix.size() > 1 && !binary) throw UsageError("the value is not a number");
  return power(binary ? 1024 : 1000, std::string_view("kmgt").find(suffix[0]) + 1);
}

// Uses only integer arithmetic, so that 1.024e7 is exactly 10,240,000.
inline std::uint64_t evaluate(const std::string& text) {
  if (const auto at = text.find('^'); at != std::string::npos) {
    return power(whole_number(text.substr(0, at)), whole_number(text.substr(at + 1)));
  }
  const std::size_t end = std::min(text.find_first_of("ekmgt"), text.size());
  const std::string number = normalize(text.substr(0, end));
  if (number.empty())
    throw UsageError(text.empty() ? "a number is missing" : "the value is not a number");
  const std::size_t point = number.find('.');
  const std::uint64_t whole = point == 0 ? 0 : whole_number(number.substr(0, point));
  const std::uint64_t scale = scale_of(text.substr(end));
  if (point == std::string::npos) return multiply(whole, scale);

  const std::string decimals = number.substr(point + 1);
  if (decimals.size() >= 3 && scale == 1)
    throw UsageError("the '.' could be a decimal point or a thousands separator");
  const std::uint64_t digits = whole_number(concat(whole, decimals));
  const std::uint64_t divisor = power(10, decimals.size());
  const std::uint64_t common = std::gcd(scale, divisor);  // Divided out first, to avoid overflow.
  if (digits % (divisor / common) != 0) throw UsageError("the value is not a whole number");
  return multiply(digits / (divisor / common), scale / common);
}

}  // namespace detail

// Parses a number from 1 to `most`. For any other text, throws a UsageError that gives the cause.
inline std::uint64_t parse_count(const std::string& typed, std::uint64_t most = max_elements) {
  const std::string text = detail::normalize(typed);
  if (text.starts_with('-')) throw UsageError("the value is negative");
  if (text.find('x') != std::string::npos) throw UsageError("the value is not a single number");
  const std::uint64_t value = detail::evaluate(text.substr(text.starts_with('+') ? 1 : 0));
  if (value == 0) throw UsageError("the value is zero");
  if (value > most) throw UsageError("the value is too large");
  return value;
}

// Parses a byte count with an optional unit: 64MB, 1 GiB, 4096 bytes.
inline std::uint64_t parse_bytes(const std::string& typed) {
  std::string text = detail::normalize(typed);
  for (const std::string_view unit : {"bytes", "byte", "b"}) {
    if (text.ends_with(unit)) return parse_count(text.erase(text.size() - unit.size()));
  }
  return parse_count(text);
}

// Parses ROWSxCOLS, or one number for a square matrix.
inline Shape parse_shape(const std::string& typed) {
  const std::string text = detail::normalize(typed);
  const std::size_t times = text.find('x');
  const bool square = times == std::string::npos;
  const std::uint64_t rows = parse_count(text.substr(0, times));
  const std::uint64_t cols = square ? rows : parse_count(text.substr(times + 1));
  if (square && text.find_first_of(", ") != std::string::npos) {
    throw UsageError("this could be one number or two, so write it as ROWSxCOLS");
  }
  if (detail::multiply(rows, cols) > max_elements) throw UsageError("the value is too large");
  return {.rows = rows, .cols = cols};
}

// Parses MxNxK, or one number for all three.
inline std::array<std::size_t, 3> parse_three_sides(const std::string& typed) {
  const std::string text = detail::normalize(typed);
  const auto crosses = std::ranges::count(text, 'x');
  if (crosses == 0 && text.find_first_of(", ") == std::string::npos) {
    const std::size_t side = parse_shape(text).rows;
    return {side, side, side};
  }
  if (crosses != 2) throw UsageError("write three sides as MxNxK, or one without separators");
  const auto [m, n] = parse_shape(text.substr(0, text.rfind('x')));
  const std::size_t k = parse_count(text.substr(text.rfind('x') + 1));
  if (detail::multiply(std::max(m, n), k) > max_elements)
    throw UsageError("the value is too large");
  return {m, n, k};
}

}  // namespace stopwatch
