// Parses the command-line flags that all lessons share.
#pragma once

#include <iomanip>
#include <set>
#include <string>
#include <vector>

#include "stopwatch/course/lesson.hpp"
#include "stopwatch/course/sizes.hpp"
#include "stopwatch/report/result_files.hpp"

namespace stopwatch {

inline constexpr std::size_t max_repeats = 100'000;

namespace detail {

struct Flag {
  std::string name, value, meaning, accepted;
};

inline Flag size_flag(const About& about) {
  if (about.size_is_matmul) {
    return {"--size", "MxNxK", about.size,
            "three sides such as 512x4096x1024, or one number for all three, with at most 2^40 "
            "elements per matrix"};
  }
  if (about.size_is_shape) {
    return {"--size", "ROWSxCOLS", about.size,
            "a shape such as 8191x8193, or one number for a square, with 1 to 2^40 elements"};
  }
  return {"--size", "N", about.size,
          about.size_is_bytes ? "1 to 2^40, for example 4096, 32,000,000, 64MB or 1GiB"
                              : "1 to 2^40, for example 10240000, 10,240,000, 1e7, 10M or 256Mi"};
}

inline std::vector<Flag> flags_of(const About& about) {
  std::vector<Flag> flags;
  const auto add = [&](bool taken, const Flag& flag) {
    if (taken) flags.push_back(flag);
  };
  const std::string file = "a file name, or - for standard output";
  add(!about.size.empty(), size_flag(about));
  add(about.repeats, {"--repeats", "N", "samples per measurement", concat("1 to ", max_repeats)});
  add(about.cache, {"--cache", "STATE", "the state of the L2 cache before each sample",
                    "cold (the default) or warm"});
  add(about.cache,
      {"--sustained", "TIME", "run the work back to back for this long",
       concat("seconds from 0.1 to ", max_sustained_seconds, ", for example 2, 0.5 or 500ms")});
  add(about.cache, {"--timer", "NAME", "what measures the time", "events (the default) or cupti"});
  add(true, {"--device", "N", "the GPU to use", "a device index, starting at 0"});
  add(true, {"--json", "FILE", "write the results as JSON", file});
  add(true, {"--csv", "FILE", "write the rows as CSV", file});
  add(!about.own_file.flag.empty(), {about.own_file.flag, "FILE", about.own_file.meaning, file});
  add(true, {"--require-gpu", "", "exit with code 3 if there is no usable GPU", "no value"});
  add(true, {"--strict", "", "exit with code 1 if a claim does not hold", "no value"});
  add(true, {"--help", "", "show this text", "no value"});
  return flags;
}

inline double parse_seconds(const std::string& typed) {
  std::istringstream text(normalize(typed));
  text.imbue(std::locale::classic());
  double seconds = 0;
  std::string unit;
  if (!(text >> seconds)) throw UsageError("the value is not a number");
  std::getline(text >> std::ws, unit);
  if (unit.starts_with(',')) throw UsageError("write the decimal point as '.'");
  if (unit == "ms") {
    seconds /= 1000;
  } else if (unit == "min") {
    seconds *= 60;
  } else if (!std::set<std::string>{"", "s", "sec", "second", "seconds"}.contains(unit)) {
    throw UsageError("the unit is not s, ms or min");
  }
  if (seconds < 0.1) throw UsageError("the time is too short");
  if (seconds > max_sustained_seconds) throw UsageError("the time is too long");
  return seconds;
}

// A sustained run has no pause between launches, so it cannot flush the cache or read a trace.
inline void reject_conflicts(const Options& options, const std::set<std::string>& given) {
  const auto reject = [&](bool is_given, const std::string& other) {
    if (!is_given || options.sustained_seconds == 0) return;
    throw UsageError("--sustained runs back to back for a fixed time, so it cannot be used with " +
                     other);
  };
  reject(given.contains("--repeats"), "--repeats");
  reject(given.contains("--cache") && options.cache == Cache::cold, "--cache cold");
  reject(options.timer == TimeSource::cupti, "--timer cupti");
}

inline bool is_standard_output(const std::string& file) {
  return file == "/dev/stdout" || file == "/dev/fd/1" || file == "/proc/self/fd/1";
}

// In `--json -h`, the user forgot the value. In `--size -5`, the value has its own error message.
inline void reject_flag_as_value(const Flag& flag, const std::string& value) {
  if (!looks_like_flag(value)) return;
  const bool is_number = flag.value != "FILE" && std::isdigit(value[1], std::locale::classic());
  if (!is_number) throw UsageError("this looks like a flag, so the value is missing");
}

inline void set_size(Options& options, const About& about, const std::string& value) {
  if (about.size_is_matmul) {
    const auto [m, n, k] = parse_three_sides(value);
    options.shape = Shape{m, n};
    options.depth = k;
  } else if (about.size_is_shape) {
    options.shape = parse_shape(value);
  } else {
    options.size = about.size_is_bytes ? parse_bytes(value) : parse_count(value);
  }
}

inline void set(Options& options, const About& about, const Flag& flag, const std::string& value) {
  const std::string& name = flag.name;
  if (flag.value.empty() != value.empty()) {
    throw UsageError(value.empty() ? "the value is missing" : "this flag is a switch");
  }
  reject_flag_as_value(flag, value);
  if (name == "--help") options.help = true;
  if (name == "--require-gpu") options.require_gpu = true;
  if (name == "--strict" && name != about.own_file.flag) options.strict = true;
  const std::string file = is_standard_output(value) ? "-" : value;
  if (name == "--json") options.json = file;
  if (name == "--csv") options.csv = file;
  if (name == about.own_file.flag) options.own_file = file;
  if (name == "--size") set_size(options, about, value);
  if (name == "--repeats") options.repeats = parse_count(value, max_repeats);
  if (name == "--device" && value != "0") {
    options.device = static_cast<int>(parse_count(value, INT32_MAX));
  }
  if (name == "--cache" && normalize(value) != "cold") {
    if (normalize(value) != "warm") throw UsageError("unknown cache state");
    options.cache = Cache::warm;
  }
  if (name == "--sustained") options.sustained_seconds = parse_seconds(value);
  if (name == "--timer" && normalize(value) != "events") {
    if (normalize(value) != "cupti") throw UsageError("unknown timer");
    options.timer = TimeSource::cupti;
  }
}

// The shell passes an unquoted `8191 x 8193` as three arguments.
inline bool continues_shape(const std::string& so_far, const std::string& next) {
  return !next.starts_with("--") &&
         (normalize(so_far).ends_with('x') || normalize(next).starts_with('x'));
}

}  // namespace detail

inline Options parse_options(const About& about, const std::vector<std::string>& args) {
  const std::vector<detail::Flag> flags = detail::flags_of(about);
  Options options;
  std::set<std::string> seen;
  for (auto next = args.begin(); next != args.end();) {
    const std::string arg = *next == "-h" ? "--help" : *next;
    ++next;
    const std::string name = arg.substr(0, arg.find('='));
    const auto flag = std::ranges::find(flags, name, &detail::Flag::name);
    if (flag == flags.end()) {
      std::string known;
      for (const detail::Flag& one : flags) known += " " + one.name;
      throw UsageError(concat("'", arg, "' is not a flag of this lesson. Its flags are", known));
    }
    std::string value = name == arg ? "" : arg.substr(name.size() + 1);
    if (name == arg && !flag->value.empty() && next != args.end() && !next->starts_with("--")) {
      value = *next++;
    }
    while (name == "--size" && next != args.end() && detail::continues_shape(value, *next)) {
      value += " " + *next++;
    }
    try {
      if (!seen.insert(name).second) throw UsageError("the flag is given twice");
      detail::set(options, about, *flag, value);
    } catch (const UsageError& cause) {
      throw UsageError(
          concat(name, " '", value, "': ", cause.what(), ". Expected ", flag->accepted));
    }
  }
  detail::reject_conflicts(options, seen);
  return options;
}

inline std::string help_text(const About& about) {
  std::string text = concat(about.name, ": ", about.question, "\n\n");
  for (const detail::Flag& flag : detail::flags_of(about)) {
    text += wrap(flag.meaning + (flag.value.empty() ? "" : ": " + flag.accepted),
                 concat("  ", std::left, std::setw(18), flag.name + " " + flag.value));
  }
  return text +
         "\nExit codes:\n"
         "  0  every result was correct\n"
         "  1  a wrong result, a CUDA error, too little memory, or a file could not be written;\n"
         "     with --strict, also a claim that did not hold\n"
         "  2  an invalid command line, or it names a file that is not a result file\n"
         "  3  --require-gpu was given, and there is no usable GPU\n";
}

}  // namespace stopwatch
