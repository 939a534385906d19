// Reads in the source what one statement does with a time. A trace has only the reads of the clock,
// but `stop - start` shows which two of them belong together. This works for C++ and for Python.
#pragma once

#include <optional>
#include <regex>

#include "sites.hpp"

namespace doctor::source {

// Parts of the patterns below.
inline const std::string variable = R"(([A-Za-z_](?:\w|\.|->)*))";  // start, self.start
// What may follow a time and leave it a time: .tv_sec, .count()), * 1e3
inline const std::string members = R"((?:\s*(?:\.|->)\w+(?:\(\))?|\s*\)|\s*[*/]+\s*\d[\w.]*)*)";
inline const std::string minus =
    R"(\s*-\s*(?:\(\s*[a-z ]+\)|\()?\s*)" + variable;  // - (double)start
// A time or a difference is followed by < or >, but not by <<, >> or <int>.
inline const std::string compared =
    members + "(?:" + minus + members + R"()?\s*(?:<(?!<|[\w:, ]+[<>])|>(?!>)))";
inline const std::string clock_names =
    "now|utcnow|time|time_ns|perf_counter\\w*|monotonic\\w*|process_time\\w*|thread_time|timer|"
    "default_timer|clock|clock_gettime|gettimeofday|timespec_get|omp_get_wtime";
inline const std::string output = "print|log|Log|cout|cerr|strftime|localtime|to_time_t|seed|rand";

inline const std::regex& compiled(const std::string& pattern) {
  static std::map<std::string, std::regex> known;
  const auto found = known.find(pattern);
  return found != known.end() ? found->second : known.emplace(pattern, pattern).first->second;
}

// Returns the first group of the first match, or an empty string if the pattern has no group.
inline std::optional<std::string> find(const std::string& text, const std::string& pattern) {
  std::smatch match;
  if (!std::regex_search(text, match, compiled(pattern))) return std::nullopt;
  return match[1];
}

// "self.start" gives " self start ".
inline std::string names_in(const std::string& name) {
  return " " + std::regex_replace(name, compiled(R"(\W+)"), " ") + " ";
}

inline std::string word(const std::string& name) { return "\\b" + name + "\\b"; }

// Matches a statement that gives the variable a new time.
inline std::string stores_in(const std::string& name) {
  return word(name) + R"(\s*=[^=]|(?:gettime|timeofday|timespec_get)\w*\([^()]*&[\w.>-]*)" +
         word(name);
}

inline bool is_anywhere(const SourceLines& lines, const std::string& name,
                        const std::string& pattern) {
  const auto has_it = [&](auto& line) { return contains(line, {name}) && find(line, pattern); };
  return std::ranges::any_of(lines, has_it);
}

// Matches code that subtracts the variable.
inline std::string subtracts(const std::string& name) {
  return R"(-\s*(?:\([a-z ]+\))?[\s(]*(?:\w+(?:\.|->))*)" + word(name) + R"((?!\s*\())";
}

// The statement around one call of a clock.
struct Statement {
  std::string before, arguments, after;
  std::vector<std::string> later;  // The code that follows, cut at each line break and semicolon.
};

inline std::optional<Statement> statement_at(const SourceLines& lines, std::size_t index,
                                             const std::string& function, std::size_t nth) {
  const std::string& line = lines[index];
  std::vector<std::smatch> calls;
  for (const std::string& call : {"(?:" + function + R"()\s*\(((?:[^()]|\([^()]*\))*)\))",
                                  std::string(R"(\w+\(()\))")}) {  // An alias has another name.
    const std::regex& pattern = compiled(R"((?:\w+(?:::|\.|->))*\b)" + call);
    if (calls.empty()) calls.assign(std::sregex_iterator(line.begin(), line.end(), pattern), {});
  }
  if (calls.empty()) return std::nullopt;
  const std::smatch& call = calls[nth % calls.size()];
  std::string before = call.prefix(), rest = call.suffix();
  if (index > 0 && find(lines[index - 1], R"([=(]\s*$)")) before = lines[index - 1] + before;
  constexpr std::size_t lines_ahead = 80;
  for (std::size_t i = index + 1; i < std::min(lines.size(), index + lines_ahead); ++i) {
    rest += (find(lines[i - 1], R"([-,(]\s*$)") ? " " : ";") + lines[i];
  }
  Statement statement = {before.substr(before.rfind(';') + 1), call[1], "", {}};
  Fields parts(rest);
  statement.after = parts.word(';');
  while (!parts.empty()) statement.later.emplace_back(parts.word(';'));
  return statement;
}

// Finds a call such as time_diff(&start, &stop) or elapsed(stop, start), and returns the variable
// that is not `name`.
inline std::optional<std::string> passed_with(const std::string& name, const std::string& code) {
  const std::string call = R"((?:[Dd]iff|[Ee]lapsed|[Tt]ime|[Dd]uration|sub|sec|ms|us)\w*\(\s*&?)";
  const auto before = find(code, call + R"((\w+),\s*&?)" + name + R"(\))");
  return before ? before : find(code, call + name + R"(,\s*&?([A-Za-z_]\w*)[,)])");
}

// Follows the variable `name` until it gets another time. Returns true if the function returns it.
inline bool follow(const std::string& name, const Statement& statement, ClockUse& use) {
  constexpr std::size_t soon = 3, same_function = 12;  // In statements.
  const std::string subtraction = word(name) + members + minus;
  const std::string copying = R"((\w+)\s*=\s*(?:[^=]{0,80},\s*)?)" + name + R"(\s*$)";
  std::string passed;
  for (std::size_t i = 0; i < statement.later.size(); ++i) {
    const std::string& code = statement.later[i];
    passed += code + ";";
    if (!contains(code, {name}) || !find(code, word(name))) continue;
    if (const auto copy = find(code, copying)) use.stored_in += *copy + " ";
    if (const auto other = find(code, subtraction)) {
      use.minus += names_in(*other);
    } else if (find(code, stores_in(name))) {
      break;
    } else if (const auto partner = passed_with(name, code)) {
      const bool partner_is_later = find(passed, stores_in(*partner)).has_value();
      use.is_start = use.is_start || partner_is_later;
      if (!partner_is_later) use.minus += names_in(*partner);
    } else if (i < soon && find(code, output) && !contains(code, {"-", name + ",", name + ")"})) {
      use.is_timer = false;
    }
    if (i < same_function && find(code, word("return")) && !find(code, subtracts(name)))
      return true;
  }
  return false;
}

// The variable that gets the statement's value, as in t = now(), t{now()} or gettimeofday(&t, 0).
inline std::optional<std::string> target_of(const Statement& statement, const SourceLines& lines) {
  auto filled = find(statement.arguments, R"(&\(?(?:\w+(?:\.|->))*(\w+)(?![\w.\[]|->))");
  if (filled) return filled;
  auto built = find(statement.before, R"((\w+)[({]\s*$)");  // This can also be a call.
  if (built && is_anywhere(lines, *built, subtracts(*built) + "|" + word(*built) + minus))
    return built;
  return find(statement.before, R"((\w+)\s*[-+:]?=(?!=)[^=]*$)");
}

// True if the time, or the time since a start, is only compared with a limit, and not in a test.
inline bool is_polled(const Statement& statement) {
  if (contains(statement.before, {":=", "assert"})) return false;
  return find(statement.after, "^" + compared) || find(statement.before, R"(\s[<>]=?\s*$)");
}

// True if the statement's value is also compared with a limit.
inline bool is_compared(const Statement& statement, const SourceLines& lines) {
  const auto name = target_of(statement, lines);
  return find(statement.after, "^" + compared) ||
         (name && is_anywhere(lines, *name, word(*name) + compared));
}

// True if the time becomes a part of a text, such as the name of a file.
inline bool is_text(const Statement& statement) {
  return find(statement.before, R"(\bf["'][^"']*\{[^}]*$|\b(?:str|to_string)\([\w(]*$)") ||
         find(statement.after, R"(^\.(?:strftime|isoformat))");
}

// What one frame does with the time. `returns` says whether it passes the time to its caller.
inline ClockUse use_in(const Statement& statement, const SourceLines& lines, bool& returns) {
  ClockUse use;
  const std::string &before = statement.before, &after = statement.after;
  const auto other = find(after, "^" + members + minus);
  const auto name = other ? std::nullopt : target_of(statement, lines);
  returns = find(before, word("return")).has_value();
  const bool sets_deadline = name && find(after, R"(^\s*\+)");
  if (sets_deadline || is_polled(statement) || (!other && is_text(statement))) {
    use.is_timer = false;
  } else if (other) {
    use.minus = names_in(*other);
  } else if (const auto key = find(before, R"(["'](\w+)["']\s*:[\w\s(]*$)")) {
    use.is_start = true;  // An entry of a dictionary is a start or a time stamp.
    use.stored_in = names_in("_" + *key);
  } else if (name && find(before, R"(\+=)")) {
    use.minus = names_in(*name);
  } else if (name) {
    use.stored_in = names_in(*name);
    returns = follow(*name, statement, use);
    use.is_start =
        use.is_start || contains(before, {"-"}) || is_anywhere(lines, *name, subtracts(*name));
    use.is_timer = use.is_timer || use.is_start || !use.minus.empty();
  } else {
    use.is_timer = returns || !find(before + after, output);
  }
  use.is_stop = !use.minus.empty();
  use.is_compared = use.is_stop && is_compared(statement, lines);
  return use;
}

// Rewrites `t: float = x` as `t = x`, and t[0] and t["a"] as t._0 and t._a. The patterns above
// expect that.
inline std::string simplified(const std::string& line) {
  const std::string untyped =
      std::regex_replace(line, compiled(R"(: (?:float|int|[\w.]*datetime)\b(?= =))"), "");
  return std::regex_replace(untyped, compiled(R"re(\b\[(?:(\d+)|["'](\w+)["'])\])re"), "._$1$2");
}

}  // namespace doctor::source
