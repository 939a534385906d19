#include "clock_use.hpp"

#include <optional>
#include <regex>

namespace doctor {
namespace {

// Parts of the patterns below.
const std::string variable = R"(([A-Za-z_](?:\w|\.|->)*))";                  // start, self.start
const std::string members = R"((?:\s*(?:\.|->)\w+(?:\(\))?|\s*\))*)";        // .tv_sec, .count())
const std::string minus = R"(\s*-\s*(?:\(\s*[a-z ]+\)|\()?\s*)" + variable;  // - (double)start
const std::string clock_names =
    "now|utcnow|time|time_ns|perf_counter\\w*|monotonic\\w*|process_time\\w*|thread_time|timer|"
    "default_timer|clock|clock_gettime|gettimeofday|timespec_get|omp_get_wtime";
const std::string output = "print|log|Log|cout|cerr|strftime|localtime|to_time_t|seed|rand";

const std::regex& compiled(const std::string& pattern) {
  static std::map<std::string, std::regex> known;
  const auto found = known.find(pattern);
  return found != known.end() ? found->second : known.emplace(pattern, pattern).first->second;
}

// Returns the first group of the first match, or an empty string if the pattern has no group.
std::optional<std::string> find(const std::string& text, const std::string& pattern) {
  std::smatch match;
  if (!std::regex_search(text, match, compiled(pattern))) return std::nullopt;
  return match[1];
}

// "self.start" gives " self start ".
std::string names_in(const std::string& name) {
  return " " + std::regex_replace(name, compiled(R"(\W+)"), " ") + " ";
}

std::string word(const std::string& name) { return "\\b" + name + "\\b"; }

// Matches a statement that gives the variable a new time.
std::string stores_in(const std::string& name) {
  return word(name) + R"(\s*=[^=]|(?:gettime|timeofday|timespec_get)\w*\([^()]*&[\w.>-]*)" +
         word(name);
}

// The statement around one call of a clock.
struct Statement {
  std::string before, arguments, after;
  std::vector<std::string> later;  // The code that follows, cut at each line break and semicolon.
};

std::optional<Statement> statement_at(const SourceLines& lines, std::size_t index,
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
std::optional<std::string> passed_with(const std::string& name, const std::string& code) {
  const std::string call = R"((?:[Dd]iff|[Ee]lapsed|[Tt]ime|[Dd]uration|sub|sec|ms|us)\w*\(\s*&?)";
  const auto before = find(code, call + R"((\w+),\s*&?)" + name + R"(\))");
  return before ? before : find(code, call + name + R"(,\s*&?([A-Za-z_]\w*)[,)])");
}

// Follows the variable `name` until it gets another time. Returns true if the function returns it.
bool follow(const std::string& name, const Statement& statement, ClockUse& use) {
  constexpr std::size_t soon = 3, same_function = 12;  // In statements.
  const std::string subtraction = word(name) + members + minus;
  const std::string copying = R"((\w+)\s*=\s*)" + name + R"(\s*$)";
  std::string passed;
  for (std::size_t i = 0; i < statement.later.size(); ++i) {
    const std::string& code = statement.later[i];
    passed += code + ";";
    if (!contains(code, {name}) || !find(code, word(name))) continue;
    if (const auto other = find(code, subtraction)) {
      use.minus += names_in(*other);
    } else if (find(code, stores_in(name))) {
      break;
    } else if (const auto copy = find(code, copying)) {
      use.stored_in += *copy + " ";
    } else if (const auto partner = passed_with(name, code)) {
      const bool partner_is_later = find(passed, stores_in(*partner)).has_value();
      use.is_start = use.is_start || partner_is_later;
      if (!partner_is_later) use.minus += names_in(*partner);
    } else if (i < soon && find(code, output) && !contains(code, {"-", name + ",", name + ")"})) {
      use.is_timer = false;
    }
    if (i < same_function && find(code, word("return"))) return true;
  }
  return false;
}

// What one frame does with the time. `returns` says whether it passes the time to its caller.
ClockUse use_in(const Statement& statement, const SourceLines& lines, bool& returns) {
  ClockUse use;
  const std::string &before = statement.before, &after = statement.after;
  const auto other = find(after, "^" + members + minus);
  auto name = find(statement.arguments, R"(&\(?(?:\w+(?:\.|->))*(\w+))");
  if (!name && !other) name = find(before, R"((\w+)\s*[-+]?=(?!=)[^=]*$)");
  returns = find(before, word("return")).has_value();
  const std::string compared = R"(\s*(?:<(?!<)|>(?!>)))";
  if (find(after, "^" + members + "(?:" + minus + members + ")?" + compared) ||
      find(before, R"(\s[<>]=?\s*$)") || (name && find(after, R"(^\s*\+)"))) {
    use.is_timer = false;  // It is a deadline, or it is compared with one.
  } else if (other) {
    use.minus = names_in(*other);
  } else if (name && find(before, R"(\+=)")) {
    use.minus = names_in(*name);
  } else if (name) {
    use.stored_in = names_in(*name);
    returns = follow(*name, statement, use);
    const std::string subtracted = R"(-\s*(?:\([a-z ]+\))?[\s(]*(?:\w+(?:\.|->))*)" + word(*name);
    const auto subtracts = [&](const std::string& line) {
      return contains(line, {*name}) && find(line, subtracted);
    };
    use.is_start = use.is_start || contains(before, {"-"}) || std::ranges::any_of(lines, subtracts);
    use.is_timer = use.is_timer || use.is_start || !use.minus.empty();
  } else {
    use.is_timer = returns || !find(before + after, output);
  }
  use.is_stop = !use.minus.empty();
  return use;
}

// True for a function that measures an interval, and false for one that returns the time since a
// fixed moment.
bool subtracts_a_local(const ClockUse& use, const SourceLines& lines, std::size_t index) {
  for (Fields names(use.minus); !names.empty();) {
    const std::string name(names.word());
    for (std::size_t i = index - std::min<std::size_t>(index, 30); i <= index && !name.empty();
         ++i) {
      if (find(lines[i], "^\\s(?!.*static).*(?:" + stores_in(name) + ")")) return true;
    }
  }
  return false;
}

// If the source does not show the read, a name such as tic, Timer::stop or timer_start(t) may help.
ClockUse use_by_name(const std::vector<Frame>& frames, const SourceOf& source_of) {
  const auto names = [](const std::string& verbs) {
    return R"((?:\b(?:)" + verbs + R"()|[Tt]imer_?(?:)" + verbs + ")|(?:" + verbs +
           R"()_?[Tt]imer))" + R"(\((?:&?(\w+)\))?)";
  };
  ClockUse use;
  for (std::size_t i = 0; i < std::min<std::size_t>(frames.size(), 3); ++i) {
    const SourceLines& lines = source_of(frames[i].file);
    std::string text = i > 0 ? frames[i - 1].function + "(" : "";
    if (frames[i].line - 1 < lines.size()) text.insert(0, lines[frames[i].line - 1] + " ");
    if (const auto timer = find(text, names("tic|[Ss]tart"))) {
      use = {.is_start = true, .frame = i, .stored_in = timer->empty() ? "" : names_in(*timer)};
    } else if (const auto same = find(text, names("toc|[Ss]top|[Ee]lapsed"))) {
      use = {.is_stop = true, .frame = i, .minus = same->empty() ? "" : names_in(*same)};
    }
  }
  return use;
}

}  // namespace

ClockUse clock_use(const std::vector<Frame>& frames, std::size_t nth, const SourceOf& source_of) {
  ClockUse found;
  std::string function = clock_names;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const SourceLines& lines = source_of(frames[i].file);
    const std::size_t index = frames[i].line - 1;
    const auto statement =
        index < lines.size() ? statement_at(lines, index, function, nth) : std::nullopt;
    if (!statement && !found.is_stop) found = {};  // What a helper function returns is not known.
    if (!statement) break;
    bool returns = false;
    const ClockUse use = use_in(*statement, lines, returns);
    if (use.is_start || use.is_stop || !use.is_timer || !found.is_stop) {
      found = use;
      found.frame = i;
    }
    if (!returns || subtracts_a_local(use, lines, index)) break;
    function = find(frames[i].function, R"((\w+)\W*$)").value_or(clock_names);
  }
  const bool is_known =
      found.is_start || found.is_stop || !found.is_timer || !found.stored_in.empty();
  return is_known ? found : use_by_name(frames, source_of);
}

}  // namespace doctor
