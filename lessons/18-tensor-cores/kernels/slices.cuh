// The parts of steps 2 to 5. A block of 2 x 2 warps computes a 128 x 128 tile of C. It goes along K
// in slices, which it holds in shared memory. A Layout says where each chunk of a slice is.
#pragma once

#include "fragments.cuh"

constexpr unsigned tile = 128, warp_tile = 64, tile_threads = 2 * 2 * 32;

template <class Layout>
struct Slice {
  static constexpr unsigned depth = Layout::chunks_per_row * chunk_numbers;  // Its length along K.
  Chunk a[Layout::size], b[Layout::size];
};

// A Copy takes one chunk from a row that has `left` numbers left, and fills the rest with zeros.
// These two differ in the address that they allow.
struct CopyAligned {
  __device__ void operator()(Chunk* to, const Number* from, unsigned left) const {
    *to = left > 0 ? __ldg(reinterpret_cast<const Chunk*>(from)) : Chunk{};
  }
};
struct CopyUnaligned {
  __device__ void operator()(Chunk* to, const Number* from, unsigned left) const {
    auto* numbers = reinterpret_cast<Number*>(to);
    for (unsigned i = 0; i < chunk_numbers; ++i) numbers[i] = i < left ? from[i] : Number(0.0F);
  }
};

// Copies the slice at `first_k` of the rows from `first_row` on. Outside the matrix, it has zeros.
template <class Copy, class Layout>
__device__ void load_rows(Chunk* to, const Number* matrix, std::size_t rows, std::size_t k,
                          std::size_t first_row, std::size_t first_k) {
  constexpr unsigned rows_at_once = tile_threads / Layout::chunks_per_row;
  const unsigned chunk = threadIdx.x % Layout::chunks_per_row;
  const unsigned my_row = threadIdx.x / Layout::chunks_per_row;
  const std::size_t col = first_k + chunk * chunk_numbers;
  const auto left = static_cast<unsigned>(col < k ? min(k - col, std::size_t{chunk_numbers}) : 0);
  const auto rows_inside = static_cast<unsigned>(min(rows - first_row, std::size_t{tile}));
  const Number* from = matrix + (first_row + my_row) * k + col;
#pragma unroll
  for (unsigned i = 0; i < tile; i += rows_at_once) {
    Copy{}(&to[Layout::index(my_row + i, chunk)], from, my_row + i < rows_inside ? left : 0);
    from += rows_at_once * k;
  }
}

template <class Copy, class Layout>
__device__ void load_slice(Slice<Layout>& to, const Matmul& job, Corner corner,
                           std::size_t first_k) {
  load_rows<Copy, Layout>(to.a, job.a, job.m, job.k, corner.row, first_k);
  load_rows<Copy, Layout>(to.b, job.b, job.n, job.k, corner.col, first_k);
}

// A warp's 64 x 64 sums, as 4 x 8 fragments of 16 x 8. They take 128 registers per thread.
struct WarpSums {
  static constexpr unsigned down = warp_tile / 16, across = warp_tile / 8;
  float sums[down][across][4] = {};
  unsigned first_row = warp() / 2 * warp_tile, first_col = warp() % 2 * warp_tile;

  // The inputs for two chunks along K.
  struct Fragments {
    unsigned a[down][4], b[down][4];
  };

  template <class Layout>
  __device__ Fragments load(const Slice<Layout>& slice, unsigned chunk) const {
    // One ldmatrix loads two chunks of 16 rows, and each lane passes one of them. mma wants the
    // four matrices of A down and then across, and those of B across and then down.
    const unsigned a_row = first_row + lane() % 16, a_chunk = chunk + lane() / 16;
    const unsigned b_row = first_col + lane() / 16 * 8 + lane() % 8;
    const unsigned b_chunk = chunk + lane() / 8 % 2;
    Fragments inputs;
    // listing: load
    for (unsigned i = 0; i < down; ++i) {
      ldmatrix(inputs.a[i], &slice.a[Layout::index(a_row + i * 16, a_chunk)]);
      ldmatrix(inputs.b[i], &slice.b[Layout::index(b_row + i * 16, b_chunk)]);
    }
    // end of listing
    return inputs;
  }

  __device__ void add(const Fragments& inputs) {
    const auto& [a, b] = inputs;
    // listing: multiply
    for (unsigned i = 0; i < down; ++i) {
      for (unsigned j = 0; j < down; ++j) {
        mma(sums[i][2 * j], a[i], b[j][0], b[j][1]);      // Rows 0 to 7 of these rows of B.
        mma(sums[i][2 * j + 1], a[i], b[j][2], b[j][3]);  // Rows 8 to 15.
      }
    }
    // end of listing
  }

  template <class Layout>
  __device__ void add(const Slice<Layout>& slice) {
#pragma unroll
    for (unsigned chunk = 0; chunk < Layout::chunks_per_row; chunk += 2) add(load(slice, chunk));
  }

  __device__ void store(const Matmul& job, Corner corner) const {
#pragma unroll
    for (unsigned i = 0; i < down; ++i) {
#pragma unroll
      for (unsigned j = 0; j < across; ++j) {
        store_fragment(job, corner.row + first_row + i * 16, corner.col + first_col + j * 8,
                       sums[i][j]);
      }
    }
  }
};
