#include "stopwatch/core/text.hpp"

#include <cmath>
#include <iomanip>

namespace stopwatch {

std::string fixed(double value, int decimals) {
  if (!std::isfinite(value)) return "-";
  const std::string text = concat(std::fixed, std::setprecision(decimals), value);
  const bool is_negative_zero =
      text[0] == '-' && text.find_first_not_of("-0.") == std::string::npos;
  return text.substr(is_negative_zero ? 1 : 0);
}

std::string three_digits(double value) {
  return fixed(value, int{std::abs(value) < 99.95} + int{std::abs(value) < 9.995});
}

std::string time_text(double us) {
  if (!std::isfinite(us)) return "-";
  if (us > 0 && us < 0.9995) return three_digits(us * 1e3) + " ns";
  if (us < 999.5) return three_digits(us) + " us";
  return us < 999.5e3 ? three_digits(us / 1e3) + " ms" : three_digits(us / 1e6) + " s";
}

std::string bytes_text(std::uint64_t bytes) {
  std::string unit = "bytes";
  auto value = static_cast<double>(bytes);
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (value < 1024) break;
    value /= 1024;
    unit = larger;
  }
  return concat(value == std::floor(value) ? fixed(value, 0) : three_digits(value), " ", unit);
}

std::string wrap(const std::string& text, const std::string& lead) {
  std::istringstream words(text);
  std::string done;
  std::string line = lead;
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && line.size() + 1 + word.size() > line_width) {
      done += line + '\n';
      line.assign(lead.size(), ' ');
    }
    line += (line.size() > lead.size() ? " " : "") + word;
  }
  return done + line + '\n';
}

std::string json_string(const std::string& text) {
  std::string out = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20) {
      out += concat("\\u", std::hex, std::setfill('0'), std::setw(4), int{c});
    } else {
      out += concat(c == '"' || c == '\\' ? "\\" : "", c);
    }
  }
  return out + '"';
}

}  // namespace stopwatch
