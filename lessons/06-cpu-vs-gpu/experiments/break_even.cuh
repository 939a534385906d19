// The same race over many sizes and amounts of work, beside the model's predictions.
#pragma once

#include <cmath>

#include "support/model.hpp"
#include "support/workload.cuh"

using namespace stopwatch;

constexpr int kept_launches = 20;  // For each round trip, when the data is kept on the GPU.
// A short trip takes one of two times, some microseconds apart, and a median of single trips would
// jump between them. So each sample is several trips.
constexpr int trips_per_sample = 8;

// One job's times.
struct Race {
  std::string label;
  double bytes = 0;
  double cpu_us = no_figure;  // The better of one core and all.
  double round_trip_us = no_figure;
  double in_place_us = no_figure;
  double kept_us = no_figure;    // For each launch.
  double kernel_us = no_figure;  // By events, less their floor.
};

// Its rows go to the result files, and not to the screen.
inline Race race(Lesson& lesson, const Job& job, const std::string& label) {
  Settings brief = lesson.settings();
  brief.repeats = lesson.repeats(7);

  OnHost host(job);
  Table table{.title = concat(job.name, ", ", label),
              .size = job.shape.text(),
              .id = id_or_words("", "race " + job.name)};
  const auto us = [&](const std::string& name, const Measurement& measurement) {
    return table.add(name, measurement).time.median_us;
  };
  Race result{.label = label, .bytes = static_cast<double>(job.bytes())};
  result.cpu_us = us("one core", host.measure(Cores::one, brief));
  result.cpu_us = std::min(result.cpu_us, us("all cores", host.measure(Cores::all, brief)));
  if (lesson.has_gpu()) {
    const OnDevice gpu(host);
    const Measurement trips = gpu.measure_trips({.count = trips_per_sample}, brief);
    result.round_trip_us = us(concat(trips_per_sample, " round trips"), trips) / trips_per_sample;
    result.in_place_us = us("in place", gpu.measure_in_place(brief));
    result.kept_us =
        us("kept", gpu.measure_trips({.launches_each = kept_launches}, brief)) / kept_launches;
    const Measurement kernel = gpu.measure_kernel([&] { gpu.launch(); }, brief);
    result.kernel_us = us("kernel", kernel) - kernel.floor_us;
  }
  lesson.record(table);
  return result;
}

// From adds whose sizes are in no sweep, so that every prediction is a real one.
inline Model calibrate(Lesson& lesson) {
  const auto trip = [&](std::size_t n) {
    const Race add = race(lesson, sum_job({n, n}), "to fit the model");
    return Trip{add.bytes, add.round_trip_us - add.kernel_us};
  };
  const std::vector<Trip> small = {trip(150), trip(200), trip(250), trip(350), trip(400)};
  return fit(small, trip(1500));
}

inline double error_percent(const Race& race, const Model& model) {
  return 100 * (model.predict_us(race.bytes, race.kernel_us) / race.round_trip_us - 1);
}

inline std::string break_even_text(const std::vector<Race>& races, double Race::* gpu_time) {
  std::vector<double> cpu_us, gpu_us;
  for (const Race& race : races) {
    cpu_us.push_back(race.cpu_us);
    gpu_us.push_back(race.*gpu_time);
  }
  const std::optional<std::size_t> first = break_even(cpu_us, gpu_us);
  if (!first) return "none up to " + races.back().label;
  return first == 0U ? "the GPU wins throughout" : "from " + races[*first].label;
}

inline void show_sweep(Lesson& lesson, const std::string& title, const std::string& id,
                       const std::vector<Race>& races, const Model& model) {
  Table table{.title = title + ", in microseconds", .id = id};
  for (const Race& race : races) {
    Row& row = table.add(race.label).with("CPU", race.cpu_us);
    if (!lesson.has_gpu()) continue;
    row.with("round trip", race.round_trip_us)
        .with("in place", race.in_place_us)
        .with("kept", race.kept_us)
        .with("model", model.predict_us(race.bytes, race.kernel_us))
        .with("error, %", error_percent(race, model));
  }
  lesson.show(table);
  if (!lesson.has_gpu()) return;
  lesson.print(concat(title, ": the break-even\n  with transfers         ",
                      break_even_text(races, &Race::round_trip_us), "\n  without them           ",
                      break_even_text(races, &Race::in_place_us), "\n  data kept on the card  ",
                      break_even_text(races, &Race::kept_us), '\n'));
}

inline void judge_model(Lesson& lesson, const Model& model, const std::vector<Race>& races) {
  double worst = 0;
  for (const Race& one : races) {
    const double error = std::abs(error_percent(one, model));
    if (one.bytes >= 1 << 20 && (error > worst || std::isnan(error))) worst = error;
  }
  lesson.claim({
      .text = "Fixed cost + bytes / link + kernel predicts a round trip within 15%, from 1 MiB up.",
      .held = worst <= 15,
      .evidence = concat("with ", time_text(model.fixed_us), " and ", three_digits(model.pcie_gbps),
                         " GB/s, the worst error is ", fixed(worst, 1), "%"),
      .otherwise = "The link's rate varies: something else uses it, or the host's memory.",
      .id = "model-predicts",
  });
}

inline void sweep(Lesson& lesson) {
  const Model model =
      lesson.gpu_for("the break-evens, and the model") ? calibrate(lesson) : Model{};
  std::vector<Race> sums, products, stirred;
  // At 300 x 300 a round trip moves just over 1 MiB.
  for (const std::size_t n : {16, 64, 128, 300, 512, 1024, 2048, 3072}) {
    const Shape square{n, n};
    sums.push_back(race(lesson, sum_job(square), square.text()));
    if (n <= 512) products.push_back(race(lesson, product_job(square), square.text()));
  }
  for (const int rounds : {0, 4, 16, 64, 256}) {
    const Job job = stirring_job({512, 512}, rounds);
    stirred.push_back(
        race(lesson, job, three_digits(job.operations_per_byte()) + " operations a byte"));
  }
  show_sweep(lesson, "Adds of each size", "add-sizes", sums, model);
  show_sweep(lesson, "Products of each size", "multiply-sizes", products, model);
  show_sweep(lesson, "More work on the same 512x512 elements", "more-work", stirred, model);
  if (!lesson.has_gpu()) return;

  std::vector<Race> all = sums;
  for (const auto& more : {products, stirred}) all.insert(all.end(), more.begin(), more.end());
  judge_model(lesson, model, all);
  lesson.claim({
      .text = "A small add is quicker on the CPU, even with its data on the card already.",
      .held = 2 * sums.front().cpu_us < sums.front().in_place_us,
      .evidence = concat(time_text(sums.front().cpu_us), " against ",
                         time_text(sums.front().in_place_us), " at ", sums.front().label),
      .otherwise = "This is a debug build.",
      .id = "small-add-on-cpu",
  });
}
