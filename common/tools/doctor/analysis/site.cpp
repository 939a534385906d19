#include "site.hpp"

#include <optional>

#include "stopwatch/core/text.hpp"

namespace doctor {
namespace {

using stopwatch::concat;
using Frames = std::vector<Frame>;

std::string number_of(const Frame& frame) {
  return frame.file.empty() ? concat("0x", std::hex, frame.line) : concat(frame.line);
}

std::string place_of(const Frame& frame) {
  return (frame.file.empty() ? frame.function + " at " : frame.file + ":") + number_of(frame);
}

// Finds the innermost function that has both the start and the stop. A helper function that reads
// the clock for both is in both stacks too, but with the same line.
std::pair<std::size_t, std::size_t> shared_function(const Frames& start, const Frames& stop) {
  std::optional<std::pair<std::size_t, std::size_t>> same_line;
  for (std::size_t i = 0; i < start.size(); ++i) {
    for (std::size_t k = 0; k < stop.size(); ++k) {
      if (start[i].function != stop[k].function || start[i].file != stop[k].file) continue;
      if (start[i].line != stop[k].line) return {i, k};
      if (!same_line || same_line->first + same_line->second == 0) same_line = {i, k};
    }
  }
  return same_line.value_or(std::pair(start.size() - 1, stop.size() - 1));
}

}  // namespace

std::string site_line(const Site& site) {
  const ClockUse& use = site.use;
  std::string line =
      concat(site.is_python, ' ', use.is_timer, ' ', use.is_start, ' ', use.is_stop, ' ',
             use.is_only_compared, ' ', use.is_restarted_sometimes, ' ', use.frame, ' ',
             use.stored_in, '\t', use.minus, '\t', use.object, '\t', site.library);
  for (const Frame& frame : site.frames) {
    line += concat('\t', frame.line, '\t', frame.function, '\t', frame.file);
  }
  return line;
}

Site parse_site(Fields fields) {
  const auto flag = [&] { return fields.number() != 0; };
  const auto text = [&] { return std::string(fields.word('\t')); };
  Site site = {.is_python = flag()};
  site.use = {flag(), flag(), flag(), flag(), flag(), fields.number(), text(), text(), text()};
  site.library = text();
  while (!fields.empty()) site.frames.push_back({fields.number<std::uint64_t>(), text(), text()});
  return site;
}

Location locate(const Site& start, const Site& stop) {
  Location location = {.range = "A timer", .start = "its start", .stop = "its stop"};
  location.is_python = start.is_python;
  Frames starts = start.frames, stops = stop.frames;
  for (Frames* frames : {&starts, &stops}) {
    const auto is_timeit = [](const Frame& frame) { return frame.file.ends_with("timeit-src>"); };
    if (frames->size() > 1 && std::erase_if(*frames, is_timeit) > 0) location.is_timeit = true;
    if (frames->empty()) return location;
  }
  if (location.is_timeit) starts.resize(1);
  const bool is_one_site = starts == stops && start.use.frame < starts.size();
  const auto [i, k] =
      is_one_site ? std::pair(start.use.frame, start.use.frame) : shared_function(starts, stops);
  const Frame &first = starts[i], &last = stops[k];
  const bool is_one_file = first.file == last.file;
  location.has_lines = !first.file.empty();
  location.first = place_of(first);
  location.range = location.first;
  if (first != last) location.range += "-" + (is_one_file ? number_of(last) : place_of(last));
  const std::string word = location.has_lines ? "line " : "address ";
  location.start = word + number_of(first);
  location.stop = is_one_file ? word + number_of(last) : place_of(last);
  for (std::size_t n = i + 1; n < starts.size(); ++n)
    location.callers.push_back(place_of(starts[n]));
  return location;
}

}  // namespace doctor
