// Exercise 18: remove the bank conflicts from slices that are 32 numbers long along K.
// The lesson's README.md describes the task.
#include "../kernels/2_mma.cuh"

namespace exercise {

// A row of a slice is 4 chunks, or 64 bytes. So two rows together cover the 32 banks.
struct Layout {
  static constexpr unsigned chunks_per_row = 4;
  static constexpr unsigned size = tile * chunks_per_row;  // The chunks that the slice takes.

  // Where a chunk is in shared memory. The row is from 0 to 127, and the chunk from 0 to 3.
  static __host__ __device__ unsigned index(unsigned row, unsigned chunk) {
    return row * chunks_per_row + chunk;
  }
};

// The grader calls these three.
void multiply(const Matmul& job) { launch_with_layout<Layout>(job); }
unsigned place_of(unsigned row, unsigned chunk) { return Layout::index(row, chunk); }
unsigned slice_size() { return Layout::size; }

}  // namespace exercise
