#include "stopwatch/study/study.cuh"

namespace stopwatch {
namespace {

struct Outcome {
  std::string name;
  Measurement measured;
  Rounds rounds{};
  Limits limits{};
  [[nodiscard]] double us() const { return measured.time.median_us; }
  [[nodiscard]] Verdict verdict() const { return verdict_for(us(), limits); }
};

std::string verdict_text(const Outcome& one) {
  const Limits& limits = one.limits;
  return concat(
      "'", one.name, "' is ", one.verdict().text, ". It takes ", time_text(one.us()),
      ". Launching alone would take ", time_text(limits.launch_us),
      limits.memory_us > 0 ? ", its bytes " + time_text(limits.memory_us) : "",
      limits.arithmetic_us > 0 ? ", its operations " + time_text(limits.arithmetic_us) : "", ".");
}

std::string comparison_text(const Outcome& fastest, const Outcome& other) {
  const Gap gap = gap_between(fastest.rounds, other.rounds);
  const std::string figures = concat(": the gap is ", time_text(gap.us),
                                     gap.noise_us > 0 ? ", and the noise " + time_text(gap.noise_us)
                                                      : ", and one sample shows no noise",
                                     ".");
  if (!gap.is_real())
    return concat("'", fastest.name, "' and '", other.name, "' cannot be told apart", figures);
  return concat("'", fastest.name, "' is ", three_digits(other.us() / fastest.us()),
                "x as fast as '", other.name, "'", figures);
}

// A verdict for each that has a time, and each that can be believed against the fastest.
std::string conclusions(std::vector<Outcome> outcomes) {
  std::erase_if(outcomes, [](const Outcome& one) { return !(one.us() > 0); });
  std::string text;
  for (const Outcome& one : outcomes) text += wrap(verdict_text(one), "  - ");
  std::erase_if(outcomes, [](const Outcome& one) { return !one.verdict().is_possible; });
  std::ranges::sort(outcomes, {}, &Outcome::us);
  for (std::size_t k = 1; k < outcomes.size(); ++k) {
    text += wrap(comparison_text(outcomes[0], outcomes[k]), "  - ");
  }
  return text;
}

Claim is_believable(const Subject& subject, const std::vector<Outcome>& outcomes) {
  const Outcome* highest = nullptr;
  for (const Outcome& one : outcomes) {
    if (one.verdict().share > (highest != nullptr ? highest->verdict().share : 0)) highest = &one;
  }
  if (highest == nullptr) return {};
  return {.text = subject.title + ": no time is shorter than the card's limits allow.",
          .held = std::ranges::all_of(outcomes,
                                      [](const Outcome& one) { return one.verdict().is_possible; }),
          .evidence = concat("'", highest->name, "' is at ",
                             fixed(100 * highest->verdict().share, 1), "% of its limit"),
          .otherwise =
              "The counts are too high, the data stays in a cache, tensor cores do the "
              "arithmetic, or the work is on a stream that the candidate does not name.",
          .id = id_or_words(subject.id, subject.title) + "-within-limits"};
}

}  // namespace

Study::Study(Subject subject, const Settings& settings)
    : own_report_(std::make_shared<RunReport>(Results{.lesson = subject.title,
                                                      .device = current_device(),
                                                      .cuda_version = version_text(CUDART_VERSION),
                                                      .debug_build = settings.debug_build},
                                              settings)),
      report_(*own_report_),
      subject_(std::move(subject)) {
  check_counts();
}

Study::Study(RunReport& report, Subject subject) : report_(report), subject_(std::move(subject)) {
  check_counts();
}

void Study::check_counts() {
  const Work& work = subject_.work;
  if (work.bytes() == 0 && work.operations == 0) {
    throw std::invalid_argument(
        "a study needs the bytes or the operations of its work, and both are zero");
  }
  if (report_.has_gpu()) return;
  const auto bytes = static_cast<double>(work.bytes()),
             operations = static_cast<double>(work.operations);
  Table counts{.title = subject_.title, .size = subject_.size, .id = subject_.id};
  counts.add("counts", Measurement{.work = work})
      .with("bytes", bytes)
      .with("operations", operations)
      .with("ops/byte", operations / bytes);
  report_.show(counts);
}

void Study::require_same_size(const std::string& name, std::size_t start, std::size_t expected) {
  if (start == expected) return;
  throw std::invalid_argument(
      concat("'", name, "' starts with ", start, " elements, and ", expected, " are expected"));
}

Settings Study::settings_for(const Candidate& candidate) const {
  Settings settings = report_.settings();
  settings.stream = candidate.stream;
  settings.reset = [this, stream = candidate.stream] {
    for (const Output& out : outputs_) {
      if (out.bytes == 0) continue;
      STOPWATCH_CHECK(
          cudaMemcpyAsync(out.to, out.from, out.bytes, cudaMemcpyDeviceToDevice, stream));
    }
  };
  return settings;
}

std::string Study::fault_of(const Launch& launch) const {
  for (const auto& room : scratches_)
    STOPWATCH_CHECK(cudaMemset(room.data(), poison_byte, room.size()));
  for (const Output& out : outputs_) out.prepare();
  launch();
  for (const Output& out : outputs_) {
    if (const std::string fault = out.fault(); !fault.empty()) {
      return concat("in '", out.name, "'", subject_.size.empty() ? "" : " at size ", subject_.size,
                    ", ", fault);
    }
  }
  return "";
}

Table Study::time(const std::vector<Candidate>& candidates) {
  if (outputs_.empty())
    throw std::invalid_argument("nothing would be verified: give the study an output");
  const Check check = [this](const Launch& launch) { return fault_of(launch); };
  const WorkLimits baselines(subject_.work, subject_.arithmetic, report_.settings());
  std::vector<Outcome> outcomes;
  for (const Candidate& one : candidates) {
    const Measurement first = measure(one.launch, subject_.work, settings_for(one), check);
    outcomes.push_back({one.name, first, {first.time}, baselines.limits(one.launches, one.stream)});
  }
  // Again in the other order, to see how far a time drifts.
  for (std::size_t k = candidates.size(); candidates.size() > 1 && k-- > 0;) {
    if (outcomes[k].measured.correct == false) continue;
    outcomes[k].rounds[1] = measure(candidates[k].launch, {}, settings_for(candidates[k])).time;
  }

  Table table{.title = subject_.title, .size = subject_.size, .id = subject_.id};
  if (baselines.copy().time.samples > 0) table.add("memcpy", baselines.copy());
  for (const Outcome& one : outcomes) {
    Row& row = table.add(one.name, one.measured).with("% of limit", 100 * one.verdict().share);
    row.note = on_emulator ? "right" : one.verdict().limit;
  }
  report_.show(table);
  if (const Claim claim = is_believable(subject_, outcomes); !claim.text.empty()) {
    report_.print(conclusions(outcomes));
    report_.claim(claim);
  }
  return table;
}

}  // namespace stopwatch
