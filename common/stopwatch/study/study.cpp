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
      ". The limits are ", time_text(limits.launch_us), " for launch overhead",
      limits.memory_us > 0 ? ", " + time_text(limits.memory_us) + " for memory traffic" : "",
      limits.arithmetic_us > 0 ? ", " + time_text(limits.arithmetic_us) + " for arithmetic" : "",
      ".");
}

std::string comparison_text(const Outcome& fastest, const Outcome& other) {
  const Gap gap = gap_between(fastest.rounds, other.rounds);
  const std::string evidence =
      concat(". The difference is ", time_text(gap.us),
             gap.noise_us > 0 ? ", and the noise is " + time_text(gap.noise_us)
                              : ", but the noise cannot be estimated from one sample",
             ".");
  if (!gap.is_real())
    return concat("'", fastest.name, "' and '", other.name, "' are not measurably different",
                  evidence);
  return concat("'", fastest.name, "' is ", three_digits(other.us() / fastest.us()),
                "x as fast as '", other.name, "'", evidence);
}

// Gives a verdict for each timed candidate, then compares the plausible ones with the fastest.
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

Claim within_limits_claim(const Subject& subject, const std::vector<Outcome>& outcomes) {
  const Outcome* highest = nullptr;
  for (const Outcome& one : outcomes) {
    if (one.verdict().share > (highest != nullptr ? highest->verdict().share : 0)) highest = &one;
  }
  if (highest == nullptr) return {};
  return {.text = subject.title + ": no time is shorter than the GPU's limits allow.",
          .held = std::ranges::all_of(outcomes,
                                      [](const Outcome& one) { return one.verdict().is_possible; }),
          .evidence = concat("'", highest->name, "' is at ",
                             fixed(100 * highest->verdict().share, 1), "% of its limit"),
          .otherwise =
              "The byte or operation count is too high, the data stays in a cache, the kernel "
              "uses Tensor Cores, or it runs on a stream other than Candidate::stream.",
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
        "a study needs a byte count or an operation count, but both are zero. Set Subject::work");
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
  throw std::invalid_argument(concat("'", name, "' has ", start, " initial values but ", expected,
                                     " expected values. The two sizes must be equal"));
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
  for (const auto& buffer : scratches_)
    STOPWATCH_CHECK(cudaMemset(buffer.data(), poison_byte, buffer.size()));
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
    throw std::invalid_argument(
        "the study has no output to verify. Call output() or in_place() before time()");
  const Check check = [this](const Launch& launch) { return fault_of(launch); };
  const WorkLimits baselines(subject_.work, subject_.arithmetic, report_.settings());
  std::vector<Outcome> outcomes;
  for (const Candidate& one : candidates) {
    const Measurement first = measure(one.launch, subject_.work, settings_for(one), check);
    outcomes.push_back({one.name, first, {first.time}, baselines.limits(one.launches, one.stream)});
  }
  // Measures again in reverse order, to see how much each time drifts.
  for (std::size_t k = candidates.size(); candidates.size() > 1 && k-- > 0;) {
    if (outcomes[k].measured.correct == false) continue;
    outcomes[k].rounds[1] = measure(candidates[k].launch, {}, settings_for(candidates[k])).time;
  }

  Table table{.title = subject_.title, .size = subject_.size, .id = subject_.id};
  if (baselines.copy().time.samples > 0) table.add("memcpy", baselines.copy());
  for (const Outcome& one : outcomes) {
    Row& row = table.add(one.name, one.measured).with("% of limit", 100 * one.verdict().share);
    row.note = on_emulator ? "correct" : one.verdict().limit;
  }
  report_.show(table);
  if (const Claim claim = within_limits_claim(subject_, outcomes); !claim.text.empty()) {
    report_.print(conclusions(outcomes));
    report_.claim(claim);
  }
  return table;
}

}  // namespace stopwatch
