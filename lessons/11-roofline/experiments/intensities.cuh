// The arithmetic intensity of each kernel. This needs no GPU.
#pragma once

#include "stopwatch.cuh"
#include "support/workload.cuh"
#include "sweep.cuh"

using namespace stopwatch;

inline Work adding(std::size_t n) {
  return {.bytes_read = 8 * n, .bytes_written = 4 * n, .operations = n};
}
inline Work converting(std::size_t n) {
  return {.bytes_read = n, .bytes_written = 4 * n, .operations = n};
}

inline void count(Lesson& lesson, Shape shape) {
  Table table{.title = "Operations for each byte", .id = "intensities"};
  const auto add_row = [&](const std::string& name, const Work& work) -> Row& {
    return table.add(name).with("that must move", intensity_of(work));
  };
  add_row("add", adding(1));
  add_row("char to float", converting(1));
  for (const Variant& variant : variants) {
    add_row(concat(shape.text(), " product, ", variant.name), work_of(shape))
        .with("that it asks for", intensity_of(requests_of(shape, variant.side)))
        .id = id_or_words("", variant.name);
  }
  lesson.show(table);
}
