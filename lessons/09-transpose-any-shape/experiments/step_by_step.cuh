// Each step, on the shape that needs it.
#pragma once

#include "stopwatch.cuh"
#include "support/race.cuh"

using namespace stopwatch;

// One line for each table.
inline void side_by_side(Lesson& lesson, const std::string& title, const std::string& id,
                         const std::vector<Table>& tables, const Step& step) {
  Table summary{.title = title + ", in per cent of a copy's speed", .id = id};
  for (const Table& table : tables) {
    summary.add(table.size)
        .with("cublas", 100 * table.speedup("cublas", "memcpy"))
        .with(step.name, 100 * table.speedup(step.name, "memcpy"));
  }
  lesson.show(summary);
}

inline void judge_step(Lesson& lesson, const Table& table, const Step& after, const Step& before,
                       double gain, const std::string& text) {
  lesson.show(table);
  lesson.claim({
      .text = text,
      .held = table.speedup(after.name, before.name) > gain,
      .evidence = table.versus(after.name, before.name) + " at " + table.size,
      .otherwise = "The shape suits an L2 of another size, slow memory hides the difference, or "
                   "this is a debug build.",
      .id = table.id + "-gains",
  });
}

inline void fix_step_by_step(Lesson& lesson) {
  const Table squares = race(lesson, "A square", "square", square, {plain_tiles, tuned});
  const Table sectors =
      race(lesson, "Sectors written in halves", "odd", odd, {plain_tiles, whole_sectors, tuned});
  const Table order = race(lesson, "The order of the blocks", "long-strips", long_strips, steps);
  const Table tall = race(lesson, "Few columns", "tall", few_cols, steps);
  const Table wide = race(lesson, "Few rows", "wide", few_rows, {plain_tiles, tuned});
  const std::vector<Table> all = {squares, sectors, order, tall, wide};
  lesson.record(squares);

  side_by_side(lesson, "The collapse", "before", all, plain_tiles);
  judge_step(lesson, sectors, whole_sectors, plain_tiles, 1.1,
             "Writing whole sectors gains over a tenth, though it loads more rows.");
  judge_step(lesson, order, across, whole_sectors, 1.05,
             "Where the strips are long, it pays to walk across them.");
  judge_step(lesson, tall, tuned, across, 2,
             "With few columns, a tile shaped to fit is over twice as fast.");
  judge_step(lesson, wide, tuned, plain_tiles, 2, "So it is with few rows.");
  side_by_side(lesson, "Mended", "after", all, tuned);
  judge_tuned(lesson, all);
}
