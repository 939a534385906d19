// Reads sizes as people type them: 10,240,000, 1e7, 16Mi, 2^28, 8191x8193.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>

#include "stopwatch/core/errors.cuh"
#include "stopwatch/core/grid.hpp"

namespace stopwatch {

// Beyond any GPU's memory, yet small enough that no count of bytes overflows 64 bits.
inline constexpr std::uint64_t max_elements = std::uint64_t{1} << 40;

namespace detail {

// Lower case, one spelling for each operator and space, and no space at either end.
inline std::string normalise(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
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
  if (b != 0 && a > (UINT64_MAX - 9) / b) throw UsageError("it is too large");  // Room for a digit.
  return a * b;
}

inline std::uint64_t power(std::uint64_t base, std::uint64_t exponent) {
  std::uint64_t result = 1;  // 65 rounds overflow any base but 0 and 1.
  for (std::uint64_t i = 0; i < exponent && i < 65; ++i) result = multiply(result, base);
  return result;
}

// Digits, perhaps in groups of three. "1,5" is refused: its comma may be a decimal point.
inline std::uint64_t whole_number(const std::string& typed) {
  const std::string text = normalise(typed);
  if (text.empty()) throw UsageError("a number is missing");
  const std::size_t mark = text.find_first_of(",_' ");
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (mark != std::string::npos && (text.size() - i) % 4 == 0) {
      if (i == 0 || text[i] != text[mark]) throw UsageError("its digits are not grouped in threes");
    } else if (text[i] >= '0' && text[i] <= '9') {
      value = multiply(value, 10) + (text[i] - '0');
    } else {
      throw UsageError(i == mark ? "its digits are not grouped in threes" : "it is not a number");
    }
  }
  return value;
}

// What the letters after a number multiply it by: e7, k, Mi.
inline std::uint64_t scale_of(const std::string& suffix) {
  if (suffix.empty()) return 1;
  if (suffix[0] == 'e') return power(10, whole_number(suffix.substr(suffix[1] == '+' ? 2 : 1)));
  if (suffix.back() == 'b') throw UsageError("it counts elements, not bytes");
  const bool binary = suffix.substr(1) == "i";
  if (suffix.size() > 1 && !binary) throw UsageError("it is not a number");
  return power(binary ? 1024 : 1000, std::string_view("kmgt").find(suffix[0]) + 1);
}

// In integers throughout, so that 1.024e7 is exactly 10,240,000.
inline std::uint64_t evaluate(const std::string& text) {
  if (const auto at = text.find('^'); at != std::string::npos) {
    return power(whole_number(text.substr(0, at)), whole_number(text.substr(at + 1)));
  }
  const std::size_t end = std::min(text.find_first_of("ekmgt"), text.size());
  const std::string number = normalise(text.substr(0, end));
  if (number.empty()) throw UsageError(text.empty() ? "a number is missing" : "it is not a number");
  const std::size_t point = number.find('.');
  const std::uint64_t whole = point == 0 ? 0 : whole_number(number.substr(0, point));
  const std::uint64_t scale = scale_of(text.substr(end));
  if (point == std::string::npos) return multiply(whole, scale);

  const std::string decimals = number.substr(point + 1);
  if (decimals.size() >= 3 && scale == 1) throw UsageError("its point may mark thousands");
  const std::uint64_t digits = whole_number(concat(whole, decimals));
  const std::uint64_t divisor = power(10, decimals.size());
  const std::uint64_t common = std::gcd(scale, divisor);  // Cancelled first, so nothing overflows.
  if (digits % (divisor / common) != 0) throw UsageError("it is not a whole number");
  return multiply(digits / (divisor / common), scale / common);
}

}  // namespace detail

// A number from 1 to `most`. Otherwise it throws a UsageError that gives the cause.
inline std::uint64_t parse_count(const std::string& typed, std::uint64_t most = max_elements) {
  const std::string text = detail::normalise(typed);
  if (text.starts_with('-')) throw UsageError("it is negative");
  if (text.find('x') != std::string::npos) throw UsageError("it is not a single number");
  const std::uint64_t value = detail::evaluate(text.substr(text.starts_with('+') ? 1 : 0));
  if (value == 0) throw UsageError("it is zero");
  if (value > most) throw UsageError("it is too large");
  return value;
}

// A count that may end in its unit: 64MB, 1 GiB, 4096 bytes.
inline std::uint64_t parse_bytes(const std::string& typed) {
  std::string text = detail::normalise(typed);
  for (const std::string_view unit : {"bytes", "byte", "b"}) {
    if (text.ends_with(unit)) return parse_count(text.erase(text.size() - unit.size()));
  }
  return parse_count(text);
}

// ROWSxCOLS, or the side of a square.
inline Shape parse_shape(const std::string& typed) {
  const std::string text = detail::normalise(typed);
  const std::size_t times = text.find('x');
  const bool square = times == std::string::npos;
  const std::uint64_t rows = parse_count(text.substr(0, times));
  const std::uint64_t cols = square ? rows : parse_count(text.substr(times + 1));
  if (square && text.find_first_of(", ") != std::string::npos) {
    throw UsageError("it may be one number or two, so write it with an x");
  }
  if (detail::multiply(rows, cols) > max_elements) throw UsageError("it is too large");
  return {.rows = rows, .cols = cols};
}

}  // namespace stopwatch
