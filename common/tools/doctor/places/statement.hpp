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
inline const std::string members =
    R"((?:\s*(?:\.|->)\w+(?:\(\))?|\s*\)|\s*[*/]+\s*\d[\w.]*(?![\w.]))*)";
// - start, - (double)start, - float(start)
inline const std::string minus =
    R"(\s*-\s*(?:\(\s*[a-z ]+\)|(?:float|double|int|\w+_cast<[^()]*>)?\()?\s*)" + variable;
// A time or a difference is followed by < or >, but not by <<, >> or <int>.
inline const std::string compared =
    members + "(?:" + minus + members + R"()?\s*(?:<(?!<|[\w:, ]+[<>])|>(?!>)))";
inline const std::string clock_names =
    "now|utcnow|time|time_ns|perf_counter\\w*|monotonic\\w*|process_time\\w*|thread_time|timer|"
    "default_timer|clock|clock_gettime|gettimeofday|timespec_get|omp_get_wtime";
inline const std::string output = "print|log|Log|cout|cerr|strftime|localtime|to_time_t|seed|rand";

inline constexpr std::size_t longest_code =
    400;  // std::regex needs stack memory for each character.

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

// A variable can be named `time`, like Python's module.
inline std::string word(const std::string& name) {
  return "\\b" + name + R"(\b(?!\.(?:)" + clock_names + R"()\())";
}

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

// Matches code that subtracts from the variable. The first group is what it subtracts.
inline std::string subtracts_from(const std::string& name) { return word(name) + members + minus; }

inline bool is_in_a_difference(const std::string& name, const SourceLines& lines) {
  return is_anywhere(lines, name, subtracts(name) + "|" + subtracts_from(name));
}

inline bool holds_a_time(const std::string& name, const SourceLines& lines) {
  return is_anywhere(lines, name, word(name) + R"(\s*=\s*[\w:.]*\b(?:)" + clock_names + R"()\()");
}

inline std::size_t indent_of(const std::string& code) { return code.find_first_not_of(" \t"); }

// The statement around one call of a clock.
struct Statement {
  std::size_t indent;
  std::string before, arguments, after;
  std::vector<std::string> later;  // The code that follows, cut at each line break and semicolon.
};

inline std::optional<Statement> statement_at(const SourceLines& lines, std::size_t index,
                                             const std::string& function, std::size_t nth) {
  const std::string& line = lines[index];
  std::vector<std::smatch> calls;
  const std::string alias = R"(\w+\(()\))", macro = R"([A-Z_]+\((\w+)\))";
  for (const std::string& call :
       {"(?:" + function + R"()\s*\(((?:[^()]|\([^()]*\))*)\))", alias, macro}) {
    const std::regex& pattern = compiled(R"((?:\w+(?:::|\.|->))*\b)" + call);
    if (calls.empty()) calls.assign(std::sregex_iterator(line.begin(), line.end(), pattern), {});
    std::erase_if(calls, [](const std::smatch& one) {  // The line can also define a function.
      return find(one.prefix(), "def $") || find(one.suffix(), R"(^\s*(?:const |noexcept )*\{)");
    });
  }
  if (calls.empty()) return std::nullopt;
  const std::smatch& call = calls[nth % calls.size()];
  std::string before = call.prefix(), rest = call.suffix();
  if (index > 0 && find(lines[index - 1], R"([=(]\s*$)")) before = lines[index - 1] + before;
  constexpr std::size_t lines_ahead = 80;
  for (std::size_t i = index + 1; i < std::min(lines.size(), index + lines_ahead); ++i) {
    const bool continues = find(lines[i - 1], R"([-,(]\s*$)") || find(lines[i], R"(^\s*- )");
    rest += (continues ? " " : ";") + lines[i];
  }
  Statement statement = {indent_of(line), before.substr(before.rfind(';') + 1), call[1], "", {}};
  Fields parts(rest);
  statement.after = parts.word(';').substr(0, longest_code);
  while (!parts.empty()) statement.later.emplace_back(parts.word(';').substr(0, longest_code));
  return statement;
}

// Finds code that passes on two times, such as elapsed(&start, &stop) or `return start, stop`. It
// returns the variable that is not `name`.
inline std::optional<std::string> passed_with(const std::string& name, const std::string& code,
                                              const SourceLines& lines) {
  const std::string call = R"((?:[Dd]iff|[Ee]lapsed|[Tt]ime|[Dd]uration|sub|sec|ms|us)\w*\(\s*&?)";
  const std::string left = R"((\w+),\s*&?)" + name + R"(\s*(?:\)|$))";
  const std::string right = word(name) + R"(,\s*&?([A-Za-z_]\w*)\s*(?:[,)]|$))";
  for (const std::string& pair : {left, right}) {
    auto partner = find(code, pair);
    if (partner && (find(code, call + pair) || holds_a_time(*partner, lines))) return partner;
  }
  return std::nullopt;
}

// True if the code prints the variable as it is, or puts it into a text.
inline bool shows(const std::string& name, const std::string& code) {
  if (contains(code, {"-"})) return false;
  return find(code, "(?:" + output + R"()[\w.]*\([^()]*(?:\(\w+\))?)" + word(name)) ||
         find(code, R"(\{)" + name + "[:}]") ||
         (find(code, output) && !contains(code, {name + ",", name + ")"}));
}

// Follows the variable `name` until it gets another time. Returns true if the function returns it.
inline bool follow(std::string name, const Statement& statement, const SourceLines& lines,
                   ClockUse& use) {
  constexpr std::size_t soon = 3, same_function = 12;  // In statements.
  std::string passed;
  for (std::size_t i = 0; i < statement.later.size(); ++i) {
    const std::string& code = statement.later[i];
    const bool is_other_branch = i > 0 && indent_of(statement.later[i - 1]) < statement.indent &&
                                 contains(statement.later[i - 1], {"else"});
    passed += code + ";";
    if (!contains(code, {name}) || !find(code, word(name))) continue;
    if (const auto copy = find(code, R"((\w+)\s*=\s*(?:[^=]{0,80},\s*)?)" + name + R"(\s*$)")) {
      use.stored_in += *copy + " ";
      const bool restarts = contains(use.minus, {names_in(*copy)});
      if (restarts && indent_of(code) > statement.indent) use.is_restarted_sometimes = true;
    }
    const std::string converted = R"((\w+)\s*=[^=-]{0,80}\b)" + name + R"(\.(?:tv_|time_since))";
    if (const auto other = find(code, subtracts_from(name))) {
      use.minus += names_in(*other);
      use.is_stop = true;
    } else if (find(code, stores_in(name))) {
      if (!is_other_branch) break;
    } else if (const auto number = find(code, converted); number && i < soon) {
      name = *number;
      use.stored_in += name + " ";
    } else if (const auto partner = passed_with(name, code, lines)) {
      const bool partner_is_later = find(passed, stores_in(*partner)).has_value();
      use.is_start = use.is_start || partner_is_later;
      if (!partner_is_later) use.minus += names_in(*partner);
    } else if (i < soon && shows(name, code)) {
      use.is_timer = false;
    } else if (i < same_function && find(code, word("return")) && !find(code, subtracts(name))) {
      return true;
    }
    if (i < same_function && find(code, word("return")) && use.is_stop) return true;
  }
  return false;
}

// The variable that gets the statement's value: t = now(), t{now()}, GET_TIME(t) or get_time(&t).
inline std::optional<std::string> target_of(const Statement& statement, const SourceLines& lines) {
  auto filled = find(statement.arguments, R"(&\(?(?:\w+(?:\.|->))*(\w+)(?![\w.\[]|->))");
  if (filled) return filled;
  // Other code has these forms too. The last one is the first name of a = b = now().
  for (auto name :
       {find(statement.before, R"((\w+)[({]\s*$)"), find(statement.arguments, R"(^(\w+)$)"),
        find(statement.before, R"((\w+) = \w+ = $)")}) {
    if (name && is_in_a_difference(*name, lines)) return name;
  }
  return find(statement.before, R"((\w+)\s*[-+:]?=(?!=)[^=]*$)");
}

// "marks" for marks.append(now()), marks[i] = now() and marks = [now()].
inline std::string list_of(const Statement& statement) {
  const std::string stores = R"(\.(?:append|\w+_back)\(|(?:\._\w+|\[.*\])\s*=|\s*=\s*[\[{])";
  return find(statement.before, R"((\w+)(?:)" + stores + ")").value_or("");
}

// True if the time, or the time since a start, is only compared with a limit, and not in a test.
inline bool is_polled(const Statement& statement) {
  if (contains(statement.before, {":=", "assert"})) return false;
  return find(statement.after, "^" + compared) || find(statement.before, R"(\s[<>]=?\s*$)");
}

// True if the statement's value is compared with a limit, and the code after it has no other use.
inline bool is_only_compared(const Statement& statement, const SourceLines& lines) {
  const bool is_compared_here = find(statement.after, "^" + compared).has_value();
  const auto name = target_of(statement, lines);
  if (!name) return is_compared_here;
  const std::string other_use = word(*name) + R"((?!\s*=[^=]|)" + compared + ")";
  return (is_compared_here || is_anywhere(lines, *name, word(*name) + compared)) &&
         !is_anywhere(statement.later, *name, other_use);
}

// True if the time becomes a part of a text, such as the name of a file.
inline bool is_text(const Statement& statement) {
  return find(statement.before, R"(\bf["'][^"']*\{[^}]*$|\b(?:str|to_string)\([\w(]*$)") ||
         find(statement.after, R"(^\.(?:strftime|isoformat))");
}

// What the code does with a time that it has stored in `name`.
inline ClockUse use_of_variable(const std::string& name, const Statement& statement,
                                const SourceLines& lines, bool& returns) {
  ClockUse use = {.stored_in = names_in(name)};
  returns = follow(name, statement, lines, use);
  use.is_start = use.is_start || contains(statement.before, {"-"}) ||
                 is_anywhere(lines, name, subtracts(name));
  if (use.is_timer && !use.is_start && use.minus.empty() && !returns) {
    // A method further up may subtract.
    for (const std::string& line : lines) {
      if (!contains(line, {name})) continue;
      if (const auto other = find(line, subtracts_from(name))) use.minus = names_in(*other);
    }
  }
  const bool limits_logging =
      use.is_restarted_sometimes && is_anywhere(statement.later, name, word(name) + compared);
  use.is_timer = !limits_logging && (use.is_timer || use.is_start || !use.minus.empty());
  return use;
}

// What one frame does with the time. `returns` says whether it passes the time to its caller.
inline ClockUse use_in(const Statement& statement, const SourceLines& lines, bool& returns) {
  ClockUse use;
  const std::string &before = statement.before, &after = statement.after;
  const auto other = find(after, "^" + members + minus);
  const auto name = other ? std::nullopt : target_of(statement, lines);
  const auto partner = find(before, R"((\w+),\s*$)");
  const bool fills_a_pointer =
      !name && find(statement.arguments, R"(^\w+, \w+$)") && !find(before, R"(\S)");
  returns = fills_a_pointer || find(before, word("return"));
  const bool sets_deadline = name && find(after, R"(^\s*\+)");
  if (sets_deadline || is_polled(statement) || (!other && is_text(statement))) {
    use.is_timer = false;
  } else if (other) {
    use.minus = names_in(*other);
  } else if (partner && holds_a_time(*partner, lines)) {
    use.minus = names_in(*partner);
  } else if (const auto key = find(before, R"(["'](\w+)["']\s*:[\w\s(]*$)")) {
    use.is_start = true;  // An entry of a dictionary is a start or a time stamp.
    use.stored_in = names_in("_" + *key);
  } else if (name && find(before, R"(\+=)")) {
    use.minus = names_in(*name);
  } else if (name) {
    use = use_of_variable(*name, statement, lines, returns);
  } else {
    use.is_timer =
        returns || find(before, R"((?:append|_back)\($)") || !find(before + after, output);
  }
  use.is_stop = !use.minus.empty();
  use.is_only_compared = use.is_stop && is_only_compared(statement, lines);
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
