// The CPU's side of the race. In every job `a` and `c` have the given shape, stored row after row.
// So has `b`, except in a product, where it is cols x cols.
#pragma once

#include "stopwatch/core/grid.hpp"

using stopwatch::Shape;

enum class Cores : std::uint8_t { one, all };
int all_cores();  // How many that is.

void add_on_cpu(const int* a, const int* b, int* c, Shape shape, Cores cores);
void multiply_naively(const int* a, const int* b, int* c, Shape shape);
void multiply_on_cpu(const int* a, const int* b, int* c, Shape shape, Cores cores);
void add_and_stir_on_cpu(const int* a, const int* b, int* c, Shape shape, int rounds, Cores cores);
