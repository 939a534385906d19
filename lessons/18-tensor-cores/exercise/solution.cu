// A solution to exercise 18.
#include "../kernels/2_mma.cuh"

namespace exercise {

// Even rows are in banks 0 to 15, and odd rows in banks 16 to 31. So among the 8 rows that ldmatrix
// reads, the four even ones need four different places, and so do the four odd ones.
struct Layout {
  static constexpr unsigned chunks_per_row = 4;
  static constexpr unsigned size = tile * chunks_per_row;

  static __host__ __device__ unsigned index(unsigned row, unsigned chunk) {
    return row * chunks_per_row + (chunk ^ (row / 2 % 4));
  }
};

// The grader calls these three.
void multiply(const Matmul& job) { launch_with_layout<Layout>(job); }
unsigned place_of(unsigned row, unsigned chunk) { return Layout::index(row, chunk); }
unsigned slice_size() { return Layout::size; }

}  // namespace exercise
