// The same race over many sizes and amounts of work, beside the model's predictions.
#pragma once

#include <cmath>

#include "model.hpp"
#include "workload.cuh"

constexpr int kept_launches = 20;  // For each round trip, when the data is kept on the card.
// A short trip takes one of two times, some microseconds apart, and a median of single trips would
// jump between them. So each sample is several trips.
constexpr int trips_a_sample = 8;

// One job's times.
struct Race {
  std::string label;
  double bytes = 0;
  double cpu_us = stopwatch::no_figure;  // The better of one core and all.
  double round_trip_us = stopwatch::no_figure;
  double in_place_us = stopwatch::no_figure;
  double kept_us = stopwatch::no_figure;    // For each launch.
  double kernel_us = stopwatch::no_figure;  // By events, less their floor.
};

// Its rows go to the result files, and not to the screen.
inline Race race(stopwatch::Lesson& lesson, const Job& job, const std::string& label) {
  using namespace stopwatch;
  Settings brief = lesson.settings();
  brief.repeats = lesson.repeats(7);

  OnHost host(job);
  Table table{.title = concat(job.name, ", ", label), .size = job.shape.text()};
  const auto us = [&](const std::string& name, const Measurement& measurement) {
    return table.add(name, measurement).time.median_us;
  };
  Race result{.label = label, .bytes = static_cast<double>(job.bytes())};
  result.cpu_us = us("one core", host.measure(Cores::one, brief));
  result.cpu_us = std::min(result.cpu_us, us("all cores", host.measure(Cores::all, brief)));
  if (lesson.has_gpu()) {
    const OnCard card(host);
    const Measurement trips = card.measure_trips({.count = trips_a_sample}, brief);
    result.round_trip_us = us(concat(trips_a_sample, " round trips"), trips) / trips_a_sample;
    result.in_place_us = us("in place", card.measure_in_place(brief));
    result.kept_us =
        us("kept", card.measure_trips({.launches_each = kept_launches}, brief)) / kept_launches;
    const Measurement kernel = card.measure_kernel([&] { card.launch(); }, brief);
    result.kernel_us = us("kernel", kernel) - kernel.floor_us;
  }
  lesson.record(table);
  return result;
}

// From adds whose sizes are in no sweep, so that every prediction is a real one.
inline Model calibrate(stopwatch::Lesson& lesson) {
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

inline void show_sweep(stopwatch::Lesson& lesson, const std::string& title,
                       const std::vector<Race>& races, const Model& model) {
  stopwatch::Table table{.title = title + ", in microseconds"};
  for (const Race& race : races) {
    stopwatch::Row& row = table.add(race.label).with("CPU", race.cpu_us);
    if (!lesson.has_gpu()) continue;
    row.with("round trip", race.round_trip_us)
        .with("in place", race.in_place_us)
        .with("kept", race.kept_us)
        .with("model", model.predict_us(race.bytes, race.kernel_us))
        .with("error, %", error_percent(race, model));
  }
  lesson.show(table);
  if (!lesson.has_gpu()) return;
  lesson.print(
      stopwatch::concat(title, ": the break-even\n  with transfers         ",
                        break_even_text(races, &Race::round_trip_us), "\n  without them           ",
                        break_even_text(races, &Race::in_place_us), "\n  data kept on the card  ",
                        break_even_text(races, &Race::kept_us), '\n'));
}
