// Follows a time from the read of a clock through helper functions, to the code that uses it.
#include "statement.hpp"

namespace doctor {
namespace {

using namespace source;

constexpr std::size_t function_lines = 30;  // How far a function can start above a statement.
const std::string zero = R"(0\.?0*[fFuUlL]*)";

std::string name_of(const Frame& frame) {
  return find(frame.function, R"((\w+)\W*$)").value_or(clock_names);
}

// True for a function that measures an interval, and false for one that returns the time since a
// fixed moment.
bool subtracts_a_local(const ClockUse& use, const SourceLines& lines, std::size_t index) {
  for (Fields names(use.minus); !names.empty();) {
    const std::string name(names.word());
    for (std::size_t i = index - std::min(index, function_lines); i <= index && !name.empty();
         ++i) {
      if (find(lines[i], "^\\s(?!.*static).*(?:" + stores_in(name) + ")")) return true;
    }
  }
  return false;
}

// If the statement subtracts a parameter, as in since(start), this returns the function's name.
std::optional<std::string> function_that_gets(const ClockUse& use, const SourceLines& lines,
                                              std::size_t index) {
  const std::string name = find(use.minus, R"((\w+))").value_or("");
  if (name.empty() || name == "self") return std::nullopt;
  const std::string in_python = R"(\b(?:def \w+\(|lambda)[^)]*)" + word(name) + ".*:";
  const std::string in_cpp =
      R"(\([^"'()]*\w>*[&*]?\s+[&*]?)" + name + R"(\s*(?:=\s*)" + zero + R"(\s*)?[,)])";
  for (std::size_t above = 0; above <= std::min(index, function_lines); ++above) {
    const std::string& line = lines[index - above];
    if (find(line, in_python) || find(line, in_cpp)) {
      return find(line, R"((\w+)\s*(?:\(|=\s*(?:\[|lambda)))");
    }
    if (find(line, R"(^\w|\bdef )")) break;
  }
  return std::nullopt;
}

// True if that parameter is 0 in this call. `lines` are those of the function.
bool gets_zero(const Statement& call, const ClockUse& use, const SourceLines& lines) {
  if (find(call.arguments, R"(\S)"))
    return find(call.arguments, R"(^\s*)" + zero + R"(\s*$)").has_value();
  const std::string name = find(use.minus, R"((\w+))").value_or("");
  return is_anywhere(lines, name, word(name) + R"(\s*=\s*)" + zero + R"(\s*[,)])");
}

// The caller of such a function says which start it means, and whether it only polls the clock.
void add_arguments(const Statement& call, const SourceLines& lines, ClockUse& use) {
  const std::string values = std::regex_replace(call.arguments, compiled(R"(".*?"|'.*?')"), "");
  use.minus.replace(0, use.minus.find(' ', 1), names_in(values));
  use.is_timer = !is_polled(call);
  use.is_only_compared = is_only_compared(call, lines);
  ++use.frame;
}

// For a read in a method, this returns "timer" for timer.start() or for sdkStartTimer(&timer).
std::string object_of(const std::vector<Frame>& frames, std::size_t method,
                      const SourceOf& source_of) {
  for (std::size_t i = method + 1; i < std::min(frames.size(), method + 3); ++i) {
    const SourceLines& lines = source_of(frames[i].file);
    if (frames[i].line - 1 >= lines.size()) break;
    const std::string& line = lines[frames[i].line - 1];
    const std::string call =
        R"(\b(?!self\b|this\b)(\w+)(?:["']\))?(?:\.|->))" + name_of(frames[method]);
    if (const auto object = find(line, call + R"(\()")) return *object;
    if (const auto object = find(line, R"(Timer\(&(\w+)\))")) return *object;
  }
  return "";
}

// If the source does not show the read, a name such as tic, Timer::stop or timer_start(t) may help.
ClockUse use_by_name(const std::vector<Frame>& frames, const SourceOf& source_of) {
  const auto names = [](const std::string& verbs) {
    return R"((?:\b(?:)" + verbs + R"()|[Tt]imer_?(?:)" + verbs + ")|(?:" + verbs +
           R"()_?[Tt]imer))" + R"(\((?:&?(\w+)\))?)";
  };
  ClockUse use;
  for (std::size_t i = 0; i < std::min<std::size_t>(frames.size(), 4); ++i) {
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
  const auto call_in = [&](std::size_t i, const std::string& function) -> std::optional<Statement> {
    if (i == frames.size() || frames[i].line - 1 >= source_of(frames[i].file).size()) return {};
    return statement_at(source_of(frames[i].file), frames[i].line - 1, function, nth);
  };
  ClockUse found;
  std::string list;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const auto statement = call_in(i, i == 0 ? clock_names : name_of(frames[i - 1]));
    if (!statement && !found.is_stop) found = {};  // What a helper function returns is not known.
    if (!statement) break;
    const SourceLines& lines = source_of(frames[i].file);
    const std::size_t index = frames[i].line - 1;
    list = list_of(*statement);
    bool returns = false;
    const ClockUse use = use_in(*statement, lines, returns);
    if (!found.is_stop || use.is_start || use.is_stop || is_polled(*statement)) {
      found = use;
      found.frame = i;
    } else if (is_only_compared(*statement, lines)) {
      found.is_only_compared = true;
    }
    if (const auto helper = function_that_gets(use, lines, index)) {
      const auto call = call_in(i + 1, *helper);
      if (call && gets_zero(*call, use, lines)) {
        found = {};  // The time since 0 is an ordinary read, which the caller stores.
        continue;
      }
      if (call) add_arguments(*call, source_of(frames[i + 1].file), found);
      break;
    }
    if (!returns || subtracts_a_local(use, lines, index)) break;
  }
  const bool is_known =
      found.is_start || found.is_stop || !found.is_timer || !found.stored_in.empty();
  if (is_known) {
    found.object = object_of(frames, found.frame, source_of);
  } else {
    found = use_by_name(frames, source_of);
  }
  if (!found.is_stop && found.object.empty()) found.object = list;
  return found;
}

void mark_starts(std::vector<Site>& sites) {
  std::string subtracted;
  for (const Site& site : sites) subtracted += site.use.is_timer ? site.use.minus : "";
  for (Site& site : sites) {
    for (Fields names(site.use.stored_in); !names.empty() && !site.use.is_stop;) {
      const std::string name(names.word());
      if (name.empty() || !contains(subtracted, {" " + name + " "})) continue;
      site.use.is_start = site.use.is_timer = true;
    }
  }
}

}  // namespace doctor
