// Lesson 11: is my kernel bound by memory or by arithmetic?
// Count its operations for each byte. That picks the roof, and the roof says how much is left.
#include "stopwatch.cuh"
#include "sweep.cuh"
#include "with_cublas.cuh"
#include "workload.cuh"

using namespace stopwatch;

Work adding(std::size_t n) {
  return {.bytes_read = 8 * n, .bytes_written = 4 * n, .operations = n};
}
Work converting(std::size_t n) {
  return {.bytes_read = n, .bytes_written = 4 * n, .operations = n};
}

void count(Lesson& lesson, Shape shape) {
  Table table{.title = "Operations for each byte"};
  const auto add_row = [&](const std::string& name, const Work& work) -> Row& {
    return table.add(name).with("that must move", intensity_of(work));
  };
  add_row("add", adding(1));
  add_row("char to float", converting(1));
  for (const Variant& variant : variants) {
    add_row(concat(shape.text(), " product, ", variant.name), work_of(shape))
        .with("that it asks for", intensity_of(requests_of(shape, variant.side)));
  }
  lesson.show(table);
}

Roofs find_roofs(Lesson& lesson, std::vector<Mark>& marks) {
  const Table sweep = sweep_steps(lesson.settings());
  lesson.show(sweep);
  for (const Row& row : sweep.rows) marks.push_back({'o', intensity_of(row.work), row.gflops()});
  const Roofs roofs = roofs_of(sweep);
  lesson.say(concat("The roofs are ", fixed(roofs.gbps, 0), " GB/s and ", fixed(roofs.gflops, 0),
                    " GFLOP/s. They meet at the ridge, ", three_digits(roofs.ridge()),
                    " operations a byte."));
  judge_sweep(lesson, sweep);
  lesson.claim({
      .text = "Well left of the ridge, arithmetic is free: eight times as much takes no longer.",
      .held = sweep.speedup("1", "8") < 1.05,
      .evidence = sweep.versus("8", "1"),
      .otherwise = "This card's ridge is low, or this is a debug build.",
  });
  return roofs;
}

struct Sum {
  __host__ __device__ float operator()(std::size_t i) const { return Floats{1}(i) + Floats{2}(i); }
};
struct Converted {
  __host__ __device__ float operator()(std::size_t i) const { return Random<std::int8_t>{}(i); }
};

Table time_streaming_kernels(const Settings& settings) {
  const std::size_t n = large_working_set_bytes() / 16;
  Table table{.title = "Kernels that pass over their data once", .size = concat(n)};
  const DeviceArray<float> a(n), b(n), out(n);
  const DeviceArray<std::int8_t> chars(n);
  fill(a.span(), Floats{1});
  fill(b.span(), Floats{2});
  fill(chars.span(), Random<std::int8_t>{});
  table.add("add", measure([&] { launch_add(a.data(), b.data(), out.data(), n); }, adding(n),
                           settings, matches(out.span(), Sum{})));
  table.add("char to float", measure([&] { launch_convert(chars.data(), out.data(), n); },
                                     converting(n), settings, matches(out.span(), Converted{})));
  return table;
}

Table time_products(Shape shape, const Settings& settings) {
  Table table{.title = "The matrix product, step by step", .size = shape.text()};
  const Product product(shape);
  for (const Variant& variant : variants)
    table.add(variant.name, product.measure(variant.launch, settings));
  table.add("cublas", product.measure(Cublas(), settings));
  return table;
}

double percent_of_roof(const Row& row, const Roofs& roofs) {
  return 100 * row.gflops() / roofs.gflops_at(intensity_of(row.work));
}

void place_on_chart(Lesson& lesson, const std::vector<Row>& kernels, const Roofs& roofs,
                    std::vector<Mark> marks) {
  Table verdicts{.title = "What binds each kernel"};
  char letter = 'A';
  for (const Row& row : kernels) {
    const double intensity = intensity_of(row.work), percent = percent_of_roof(row, roofs);
    marks.push_back({letter, intensity, row.gflops()});
    verdicts.add(concat(letter++, "  ", row.name))
        .with("ops/byte", intensity)
        .with("% of roof", percent)
        .note = roofs.verdict(intensity, row.gflops());
  }
  lesson.print(chart(roofs, marks));
  lesson.show(verdicts);
}

void judge_add(Lesson& lesson, const Table& table, const Roofs& roofs) {
  const double percent = percent_of_roof(table["add"], roofs);
  lesson.claim({
      .text = "The add uses a sliver of the card's arithmetic, and yet has little left to gain.",
      .held = table["add"].gflops() < roofs.gflops / 20 && percent > 85,
      .evidence = concat(fixed(100 * table["add"].gflops() / roofs.gflops, 1),
                         "% of the arithmetic roof, and ", fixed(percent, 1), "% of its own"),
      .otherwise = "This is a debug build, or something else is using the card.",
  });
}

void judge_products(Lesson& lesson, const Table& table) {
  bool each_gains = true;
  std::string rates = fixed(table[variants.front().name].gflops(), 0);
  for (std::size_t k = 1; k < variants.size(); ++k) {
    each_gains = each_gains && table.speedup(variants[k].name, variants[k - 1].name) > 1;
    rates += ", " + fixed(table[variants[k].name].gflops(), 0);
  }
  lesson.claim({
      .text = "Each step of the product does the same operations faster than the one before.",
      .held = each_gains,
      .evidence = rates + " GFLOP/s; " + table.versus("tuned", "cublas"),
      .otherwise = "The matrix is too thin to fill a tile, or too small to fill the card.",
  });
}

void teach(Lesson& lesson) {
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 2048, .cols = 2048});
  count(lesson, shape);
  if (!lesson.gpu_for("the two roofs, and each kernel's place under them")) return;

  const Table products = time_products(shape, lesson.settings());  // First: it may not fit.
  std::vector<Mark> marks;
  const Roofs roofs = find_roofs(lesson, marks);
  const Table streaming = time_streaming_kernels(lesson.settings());
  lesson.show(streaming);
  lesson.show(products);

  std::vector<Row> kernels = streaming.rows;
  kernels.insert(kernels.end(), products.rows.begin(), products.rows.end());
  place_on_chart(lesson, kernels, roofs, marks);
  judge_add(lesson, streaming, roofs);
  judge_products(lesson, products);
}

int main(int argc, char** argv) {
  return run({.name = "11-roofline",
              .question = "Is my kernel bound by memory or by arithmetic?",
              .size = "the product's result, which is ROWSxCOLS times COLSxCOLS",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, teach);
}
