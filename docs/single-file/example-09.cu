// Generated from lessons/09-transpose-any-shape/example.cu and its headers. main() is at the end.
// Compile and run: nvcc -std=c++17 -O3 -arch=native example-09.cu --run
// Lesson 09: a transpose that is fast on a square matrix can be slow on other shapes.

// ---- kernels/1_plain_tiles.cuh ----
// Step 1: 64 x 64 tiles, as in lesson 08. Steps 1 to 3 launch one kernel with different arguments.

// ---- kernels/tiles.cuh ----
// The kernel for matrices with many rows and many columns, and the order of its blocks.

#include <algorithm>

// ---- kernels/helpers.cuh ----
// What all the kernels use: their arguments, a load function, and helpers for aligned stores.
// A segment is the part of one output row that one block stores.

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace any_shape {

// One transpose: out[col][row] = in[row][col], for row-major matrices that do not overlap.
struct Job {
  const float* in;
  float* out;
  std::size_t rows, cols;  // The shape of the input.
  cudaStream_t stream = nullptr;
};

constexpr unsigned sector_floats = 8;  // A sector has 32 bytes.
constexpr unsigned line_floats = 32;   // A cache line has 128 bytes.
constexpr unsigned floats_per_thread = 8;

// The number of floats from the previous boundary to `address`. It is 0 if `address` is aligned.
__host__ __device__ inline unsigned misalignment(const float* address, unsigned boundary_floats) {
  return reinterpret_cast<std::uintptr_t>(address) / sizeof(float) % boundary_floats;
}

// Divides and rounds up.
inline unsigned ceil_div(std::size_t value, std::size_t divisor) {
  return static_cast<unsigned>((value + divisor - 1) / divisor);
}

// If every output row starts on a sector boundary, no segment needs a shift or extra rows.
inline bool output_rows_aligned(const Job& job) {
  return job.rows % sector_floats == 0 && misalignment(job.out, sector_floats) == 0;
}

// A read-only load, with a hint that the L2 cache should fetch the whole 128-byte cache line.
__device__ inline float load_with_prefetch(const float* address) {
#if __CUDA_ARCH__ >= 750
  float value;
  asm("ld.global.nc.L2::128B.f32 %0, [%1];" : "=f"(value) : "l"(address));
  return value;
#else
  return __ldg(address);
#endif
}

// The rows of the input that one block loads. To shift its segments to the left, a block also needs
// some rows above its tile. For a tile of rows 64 to 127, first = 56, extra = 8 and count = 72.
struct InputRows {
  std::size_t first;
  unsigned extra, count;
};

// `tile_row` counts tiles from the top. `height` is a multiple of 8, and `extra_rows` is 8 or 0.
__device__ inline InputRows input_rows(unsigned tile_row, unsigned height, unsigned extra_rows,
                                       std::size_t rows) {
  const unsigned extra = tile_row == 0 ? 0 : extra_rows;  // There are no rows above the first tile.
  const std::size_t first = std::size_t{tile_row} * height - extra;
  return {first, extra, static_cast<unsigned>(min(rows - first, std::size_t{extra + height}))};
}

// The last segment of an output row also shifts by up to 7 floats. One more tile may be needed to
// store the floats after it.
inline unsigned count_tile_rows(std::size_t rows, unsigned height, unsigned extra_rows) {
  return ceil_div(rows + (extra_rows == 0 ? 0 : extra_rows - 1), height);
}

}  // namespace any_shape
// ---- end of kernels/helpers.cuh ----

namespace any_shape {

// Assigns a tile to each block. The columns of tiles are divided into groups. Within a group, the
// blocks go from left to right and then down. Groups of one column go down, as in lesson 08.
struct BlockOrder {
  BlockOrder(unsigned tile_rows, unsigned tile_cols, unsigned max_group_cols) {
    constexpr unsigned max_grid_y = 65'535;
    const unsigned groups = std::min(ceil_div(tile_cols, max_group_cols), max_grid_y);
    group_cols = ceil_div(tile_cols, groups);
    grid = dim3(tile_rows * group_cols, ceil_div(tile_cols, group_cols));
  }

  [[nodiscard]] __device__ unsigned tile_row() const { return blockIdx.x / group_cols; }
  [[nodiscard]] __device__ unsigned tile_col() const {
    return blockIdx.y * group_cols + blockIdx.x % group_cols;
  }

  unsigned group_cols;
  dim3 grid;
};

constexpr unsigned tile_width = floats_per_thread * sector_floats;

// With ExtraRows = 0, this is the tuned kernel of lesson 08. With ExtraRows = 8, a block also loads
// the 8 rows above its tile, and shifts each segment that it stores to a sector boundary.
template <unsigned Height, unsigned ExtraRows>
__global__ void __launch_bounds__(tile_width / floats_per_thread * Height)
    transpose_tiles(const float* in, float* out, std::size_t rows, std::size_t cols,
                    BlockOrder order) {
  __shared__ float tile[ExtraRows + Height][tile_width + 1];
  const std::size_t col = std::size_t{order.tile_col()} * tile_width;
  if (col >= cols) return;  // The last group can have fewer columns than the others.
  const auto width = static_cast<unsigned>(min(cols - col, std::size_t{tile_width}));
  const InputRows loaded = input_rows(order.tile_row(), Height, ExtraRows, rows);

  constexpr unsigned step = Height / floats_per_thread;  // The block loads this many rows at once.
  const unsigned x = threadIdx.x % tile_width, y = threadIdx.x / tile_width;
  const float* from = in + (loaded.first + y) * cols + col + x;
  float values[(ExtraRows + Height) / step] = {};
  for (unsigned k = 0; k < ExtraRows + Height; k += step, from += step * cols) {
    if (y + k < loaded.count && x < width) values[k / step] = load_with_prefetch(from);
  }
  for (unsigned k = 0; k < ExtraRows + Height; k += step) tile[y + k][x] = values[k / step];
  __syncthreads();

  // This thread stores float i of the segments that come from the tile's columns c, c + 8, ...
  // Their output rows are 8 rows apart, so they all have the same misalignment.
  const unsigned i = threadIdx.x % Height, c = threadIdx.x / Height;
  float* to = out + (col + c) * rows + loaded.first;  // to[r] is the place for tile[r][c].
  const unsigned shift = ExtraRows == 0 ? 0 : misalignment(to, sector_floats);
  const unsigned r = loaded.extra + i - shift;
  if (r >= loaded.count) return;  // Outside the matrix. (A negative r wraps to a large number.)
  for (unsigned k = 0; k < tile_width; k += sector_floats, to += sector_floats * rows) {
    if (c + k < width) to[r] = tile[r][c + k];
  }
}

template <unsigned Height, unsigned ExtraRows>
void launch_tiles(const Job& job, unsigned max_group_cols) {
  constexpr unsigned threads = Height * tile_width / floats_per_thread;
  const BlockOrder order(count_tile_rows(job.rows, Height, ExtraRows),
                         ceil_div(job.cols, tile_width), max_group_cols);
  transpose_tiles<Height, ExtraRows>
      <<<order.grid, threads, 0, job.stream>>>(job.in, job.out, job.rows, job.cols, order);
}

}  // namespace any_shape
// ---- end of kernels/tiles.cuh ----

namespace any_shape {

inline void launch_plain_tiles(const Job& job) { launch_tiles<64, 0>(job, 1); }

}  // namespace any_shape
// ---- end of kernels/1_plain_tiles.cuh ----

// ---- kernels/2_whole_sectors.cuh ----
// Step 2: aligned stores. Each block loads 8 extra rows, so that it can store whole sectors.

namespace any_shape {

inline void launch_aligned_stores(const Job& job) { launch_tiles<64, sector_floats>(job, 1); }

}  // namespace any_shape
// ---- end of kernels/2_whole_sectors.cuh ----

// ---- kernels/6_tuned.cuh ----
// Step 6: one function that chooses a kernel for any shape. To use it in your own code, copy this
// folder. It needs C++17, and nothing else from the course.

// ---- kernels/3_across.cuh ----
// Step 3: reordered blocks. The blocks go across the matrix before they go down. Two tiles that
// share cache lines are then loaded at about the same time, while those lines are in the L2 cache.

namespace any_shape {

constexpr unsigned wide_group_cols = 128;  // In columns of tiles. This was fastest on an H100.

inline void launch_reordered_blocks(const Job& job) {
  launch_tiles<64, sector_floats>(job, wide_group_cols);
}

}  // namespace any_shape
// ---- end of kernels/3_across.cuh ----

// ---- kernels/4_tall.cuh ----
// Step 4: a kernel for tall matrices, which have few columns.

// ---- kernels/tall_and_wide.cuh ----
// What steps 4 and 5 both use. Their matrices have one short side. A tile covers all of that side,
// and as much of the long side as a block can hold, so that almost no thread is idle.

namespace any_shape {

constexpr unsigned block_threads = 512;
constexpr unsigned block_floats = block_threads * floats_per_thread;

// The GPU has no instruction for integer division, so `divide` multiplies by 2^32 / value instead.
// The result is exact if i * value is less than 2^32. `value` must be at least 2.
struct Divisor {
  explicit Divisor(unsigned by) : value(by), inverse(0xFFFFFFFF / by + 1) {}

  struct Result {
    unsigned quotient, remainder;
  };
  [[nodiscard]] __device__ Result divide(unsigned i) const {
    const unsigned quotient = __umulhi(i, inverse);  // The upper 32 bits of i * inverse.
    return {quotient, i - quotient * value};
  }

  unsigned value, inverse;
};

// Padding, as in lesson 08: if the row length is odd, a column is spread over all 32 banks.
__host__ __device__ inline unsigned padded(unsigned length) { return length | 1; }
// Padding adds the most to rows of 2 floats, which become rows of 3.
__host__ __device__ constexpr unsigned with_padding(unsigned floats) { return floats / 2 * 3; }

}  // namespace any_shape
// ---- end of kernels/tall_and_wide.cuh ----

namespace any_shape {

// A tile has all the columns, so it is contiguous in the input. The block stores one segment of
// each output row. With ExtraRows = 8, it shifts the segment to a sector boundary, as in step 2.
template <unsigned ExtraRows>
__global__ void __launch_bounds__(block_threads)
    transpose_tall(const float* in, float* out, std::size_t rows, Divisor cols, Divisor height) {
  __shared__ float tile[with_padding(block_floats)];
  const InputRows loaded = input_rows(blockIdx.x, height.value, ExtraRows, rows);
  const float* from = in + loaded.first * cols.value;
  const unsigned last = loaded.count * cols.value - 1;

  // After the end of the tile, loading the last element again is faster than an `if`.
  float values[floats_per_thread];
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    values[k] = __ldg(from + min(k * block_threads + threadIdx.x, last));
  }
  __syncwarp();  // Without this, nvcc may wait for the first loads before it starts the last ones.
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const auto [r, c] = cols.divide(k * block_threads + threadIdx.x);
    tile[r * padded(cols.value) + c] = values[k];
  }
  __syncthreads();

  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const auto [c, i] = height.divide(k * block_threads + threadIdx.x);
    float* to = out + c * rows + loaded.first;
    const unsigned shift = ExtraRows == 0 ? 0 : misalignment(to, sector_floats);
    const unsigned r = loaded.extra + i - shift;
    if (r < loaded.count && c < cols.value) to[r] = tile[r * padded(cols.value) + c];
  }
}

// Without a shift, a height that is a multiple of 32 lets each warp store a whole cache line.
inline unsigned tall_height(std::size_t cols, bool aligned) {
  const unsigned rows = block_floats / cols;
  return aligned ? rows - rows % line_floats : rows - rows % sector_floats - sector_floats;
}

template <unsigned ExtraRows>
void launch_tall_tiles(const Job& job) {
  const unsigned height = tall_height(job.cols, ExtraRows == 0);
  transpose_tall<ExtraRows>
      <<<count_tile_rows(job.rows, height, ExtraRows), block_threads, 0, job.stream>>>(
          job.in, job.out, job.rows, Divisor(job.cols), Divisor(height));
}

inline void launch_tall(const Job& job) {
  output_rows_aligned(job) ? launch_tall_tiles<0>(job) : launch_tall_tiles<sector_floats>(job);
}

}  // namespace any_shape
// ---- end of kernels/4_tall.cuh ----

// ---- kernels/5_wide.cuh ----
// Step 5: a kernel for wide matrices, which have few rows.

namespace any_shape {

// A tile has all the rows, so it is contiguous in the output.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads)
    transpose_wide(const float* in, float* out, std::size_t cols, Divisor rows, Divisor width) {
  __shared__ float tile[with_padding(block_floats)];
  const std::size_t col = std::size_t{blockIdx.x} * width.value;
  const auto count = static_cast<unsigned>(min(cols - col, std::size_t{width.value}));

  float values[floats_per_thread] = {};
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const auto [r, c] = width.divide(k * Threads + threadIdx.x);
    if (r < rows.value && c < count) values[k] = load_with_prefetch(in + r * cols + col + c);
  }
  // Unused values go to unused shared memory after the tile. If an `if` skipped them, the code from
  // nvcc would wait for one load to finish before it starts the others.
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const unsigned i = k * Threads + threadIdx.x;
    const auto [r, c] = width.divide(i);
    tile[r < rows.value ? c * padded(rows.value) + r : i + width.value] = values[k];
  }
  __syncthreads();

  float* to = out + col * rows.value;
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    // The index is rotated, so that each warp's store starts on a cache line even if `to` does not.
    const unsigned i = (k * Threads + threadIdx.x - misalignment(to, line_floats)) % block_floats;
    const auto [c, r] = rows.divide(i);
    if (c < count) to[i] = tile[c * padded(rows.value) + r];
  }
}

inline unsigned wide_width(std::size_t rows) {
  return block_floats / rows / sector_floats * sector_floats;
}

inline void launch_wide(const Job& job) {
  const unsigned width = wide_width(job.rows);
  transpose_wide<block_threads><<<ceil_div(job.cols, width), block_threads, 0, job.stream>>>(
      job.in, job.out, job.cols, Divisor(job.rows), Divisor(width));
}

}  // namespace any_shape
// ---- end of kernels/5_wide.cuh ----

// ---- kernels/long_tiles.cuh ----
// A kernel for large matrices with up to a few hundred columns. It works like the one in tiles.cuh,
// but its tiles are twice as high, so it stores longer segments.

namespace any_shape {

constexpr unsigned long_height = 128;
constexpr unsigned long_threads = 256;  // 8 warps, with 32 floats per thread.

// Reorders each 4096 rows of tiles as 0, 2048, 1, 2049, ... Without this, all running blocks store
// near the same position of each output row. That is slower if the row length is a power of two.
__device__ inline unsigned interleaved(unsigned tile_row, unsigned tile_rows) {
  const unsigned k = tile_row % 4096, first = tile_row - k;
  const unsigned group = min(tile_rows - first, 4096U);
  if (group <= 4096 / 8 * 7) return tile_row;  // The last group gains only if it is almost full.
  return first + k % 2 * ((group + 1) / 2) + k / 2;
}

// The blocks go across the whole matrix before they go down.
template <unsigned ExtraRows>
__global__ void __launch_bounds__(long_threads)
    transpose_long_tiles(const float* in, float* out, std::size_t rows, unsigned cols,
                         unsigned tile_rows, unsigned tile_cols) {
  __shared__ float tile[ExtraRows + long_height][tile_width + 1];
  const unsigned tile_row = interleaved(blockIdx.x / tile_cols, tile_rows);
  const InputRows loaded = input_rows(tile_row, long_height, ExtraRows, rows);
  const unsigned col = blockIdx.x % tile_cols * tile_width, width = min(cols - col, tile_width);

  constexpr unsigned step = long_threads / tile_width;
  const unsigned x = threadIdx.x % tile_width, y = threadIdx.x / tile_width;
  const float* from = in + (loaded.first + y) * cols + col + x;
  float values[(ExtraRows + long_height) / step] = {};
  for (unsigned k = 0; k < ExtraRows + long_height; k += step, from += std::size_t{step} * cols) {
    if (y + k < loaded.count && x < width) values[k / step] = load_with_prefetch(from);
  }
  for (unsigned k = 0; k < ExtraRows + long_height; k += step) tile[y + k][x] = values[k / step];
  __syncthreads();

  // Warp c stores the whole segments that come from the tile's columns c, c + 8, ...
  const unsigned lane = threadIdx.x % line_floats, c = threadIdx.x / line_floats;
  float* to = out + (col + c) * rows + loaded.first;
  const unsigned shift = ExtraRows == 0 ? 0 : misalignment(to, sector_floats);
  for (unsigned k = 0; k < tile_width; k += sector_floats, to += sector_floats * rows) {
    for (unsigned i = 0; i < long_height; i += line_floats) {
      const unsigned r = loaded.extra + i + lane - shift;
      if (c + k < width && r < loaded.count) to[r] = tile[r][c + k];
    }
  }
}

inline void launch_long_tiles(const Job& job) {
  const bool aligned = output_rows_aligned(job);
  const unsigned tile_rows = count_tile_rows(job.rows, long_height, aligned ? 0 : sector_floats);
  const unsigned tile_cols = ceil_div(job.cols, tile_width);
  const auto kernel = aligned ? transpose_long_tiles<0> : transpose_long_tiles<sector_floats>;
  kernel<<<tile_rows * tile_cols, long_threads, 0, job.stream>>>(job.in, job.out, job.rows,
                                                                 job.cols, tile_rows, tile_cols);
}

}  // namespace any_shape
// ---- end of kernels/long_tiles.cuh ----

namespace any_shape {

enum class Kernel : std::uint8_t { copy, tall, wide, long_tiles, half_tiles, tiles };

// A tall block must have room for 128 rows, and a wide block for one cache line of each row.
constexpr std::size_t max_tall_cols = block_floats / long_height;
constexpr std::size_t max_wide_rows = block_floats / line_floats;
constexpr std::size_t max_long_cols = 512;

inline Kernel kernel_for(std::size_t rows, std::size_t cols) {
  if (rows == 1 || cols == 1) return Kernel::copy;
  if (cols <= max_tall_cols && cols <= rows) return Kernel::tall;
  if (rows <= max_wide_rows) return Kernel::wide;
  if (cols <= max_long_cols && rows * cols >= 1 << 23) return Kernel::long_tiles;
  // For a small matrix, tiles of half the height give twice as many blocks to keep the SMs busy.
  return rows * cols < 1 << 24 ? Kernel::half_tiles : Kernel::tiles;
}

// Going down one column of tiles at a time is fastest, with one exception. If a column is long, a
// cache line that it shares is evicted before the next column needs it.
inline unsigned choose_group_cols(const Job& job, std::size_t l2_bytes) {
  const bool lines_shared = job.cols % line_floats != 0 || misalignment(job.in, line_floats) != 0;
  const std::size_t column_bytes = 2 * job.rows * tile_width * sizeof(float);
  return lines_shared && column_bytes > l2_bytes / 5 ? wide_group_cols : 1;
}

template <unsigned Height>
void launch_best_tiles(const Job& job) {
  int device = 0, l2_bytes = 0;  // If the next two calls fail, the launch fails too.
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, device);
  if (output_rows_aligned(job)) {
    launch_tiles<Height, 0>(job, choose_group_cols(job, l2_bytes));
  } else {
    launch_tiles<Height, sector_floats>(job, choose_group_cols(job, l2_bytes));
  }
}

// Queues out[col][row] = in[row][col] on `stream`, for row-major matrices in device memory that do
// not overlap. It does not allocate or synchronize. It returns the result of cudaGetLastError().
inline cudaError_t transpose(const float* in, float* out, std::size_t rows, std::size_t cols,
                             cudaStream_t stream = nullptr) {
  if (rows == 0 || cols == 0) return cudaSuccess;
  const Job job{in, out, rows, cols, stream};
  switch (kernel_for(rows, cols)) {
    case Kernel::copy:
      cudaMemcpyAsync(out, in, rows * cols * sizeof(float), cudaMemcpyDefault, stream);
      break;
    case Kernel::tall:
      launch_tall(job);
      break;
    case Kernel::wide:
      launch_wide(job);
      break;
    case Kernel::long_tiles:
      launch_long_tiles(job);
      break;
    case Kernel::half_tiles:
      launch_best_tiles<32>(job);
      break;
    case Kernel::tiles:
      launch_best_tiles<64>(job);
      break;
  }
  return cudaGetLastError();
}

}  // namespace any_shape
// ---- end of kernels/6_tuned.cuh ----

// ---- timer.cuh ----
// Times CUDA kernels correctly. Copy this one file into your project. It needs only C++17 and the
// CUDA runtime. Lesson 04 explains how it works.
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// Throws an exception if a CUDA call fails. If you already define CUDA_CHECK, yours is kept.
#define STOPWATCH_CHECK(call) ::stopwatch::throw_on_error((call), #call, __FILE__, __LINE__)
#ifndef CUDA_CHECK
#define CUDA_CHECK STOPWATCH_CHECK
#endif

namespace stopwatch {

struct CudaError : std::runtime_error {
  CudaError(cudaError_t code, const std::string& text) : std::runtime_error(text), status(code) {}
  cudaError_t status;
};

// Returns CUDA's error name and message. For the most common errors, it adds the fix.
inline std::string explain(cudaError_t status) {
  std::string text = std::string(cudaGetErrorName(status)) + ", " + cudaGetErrorString(status);
  if (text.back() == '.') text.pop_back();
  if (status == cudaErrorUnsupportedPtxVersion) text += ". The toolkit is newer than the driver";
  if (status == cudaErrorUnsupportedPtxVersion || status == cudaErrorNoKernelImageForDevice) {
    text += ". Rebuild for this GPU, with nvcc -arch=native or -DCMAKE_CUDA_ARCHITECTURES=native";
    text += ". Below compute capability 7.5, use CUDA 12";
  }
  if (status == cudaErrorMemoryAllocation) text += ". Use less data, or close other GPU programs";
  if (status == cudaErrorMisalignedAddress) text += ". Align each access to its size (lesson 07)";
  return text;
}

inline void throw_on_error(cudaError_t status, const char* call, const char* path, int line) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, so that the next check does not report it again.
  std::string text = path + (std::string(path).find_last_of("/\\") + 1);  // The file name only.
  text += ":" + std::to_string(line) + ": " + call + ": " + explain(status);
  // CUDA reports an invalid launch as an invalid configuration or as an invalid value.
  if (status == cudaErrorInvalidConfiguration ||
      (status == cudaErrorInvalidValue && std::string(call) == "cudaGetLastError()"))
    text += ". A launch takes 1 to 1024 threads per block, 1 to 65535 blocks in y and z, and " +
            std::string("at most 48 KiB of shared memory unless cudaFuncSetAttribute allows more");
  throw CudaError(status, text);
}

// A launch returns no status. This checks for a launch error, then synchronizes and checks again.
inline void finish_launches() {
  STOPWATCH_CHECK(cudaGetLastError());
  STOPWATCH_CHECK(cudaDeviceSynchronize());
}

// Returns the number of blocks that `count` elements need, rounded up.
inline unsigned blocks_for(std::size_t count, std::size_t per_block) {
  const std::size_t blocks = (count + per_block - 1) / per_block;
  if (blocks > INT32_MAX) throw std::runtime_error("this size needs more than 2^31 - 1 blocks");
  return static_cast<unsigned>(blocks);
}

// An array in device memory. The destructor frees it.
template <class T>
class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t count) : size_(count) {
    if (count > SIZE_MAX / sizeof(T)) throw std::bad_alloc();
    T* memory = nullptr;
    STOPWATCH_CHECK(cudaMalloc(&memory, bytes()));
    data_.reset(memory);
  }
  explicit DeviceBuffer(const std::vector<T>& values) : DeviceBuffer(values.size()) {
    STOPWATCH_CHECK(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice));
    finish_launches();  // cudaMemcpy may return before the data has reached the device.
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    STOPWATCH_CHECK(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost));
    return values;
  }
  // Sets all bits to 1 (NaN in a float, -1 in an int), so that an old result cannot pass a check.
  void poison() const { STOPWATCH_CHECK(cudaMemset(data(), 0xFF, bytes())); }

 private:
  std::size_t size_;
  std::unique_ptr<T, cudaError_t (*)(void*)> data_{nullptr, cudaFree};
};

// A CUDA event that the destructor destroys. Pass it wherever CUDA expects a cudaEvent_t.
class Event {
 public:
  explicit Event(unsigned flags = 0) {
    cudaEvent_t event = nullptr;
    STOPWATCH_CHECK(cudaEventCreateWithFlags(&event, flags));
    event_.reset(event);
  }
  operator cudaEvent_t() const { return event_.get(); }

 private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

// Synchronizes on `stop`, and returns the time between the two events in microseconds.
inline double elapsed_us(cudaEvent_t start, cudaEvent_t stop) {
  float ms = 0;
  STOPWATCH_CHECK(cudaEventSynchronize(stop));
  STOPWATCH_CHECK(cudaEventElapsedTime(&ms, start, stop));
  return 1e3 * ms;
}

enum class Cache : std::uint8_t { cold, warm };  // cold: flush the L2 cache before each sample.

struct Timing {
  double median_us, spread_percent;  // Spread: the interquartile range divided by the median.
};

#ifdef __CUDACC__  // A plain C++ compiler cannot compile kernels.
// Reads the GPU's global timer, in nanoseconds. It does not depend on the SM clock frequency.
__device__ inline std::uint64_t gpu_now_ns() {
  std::uint64_t ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

__device__ inline void spin_for(double us) {
  const std::uint64_t end = gpu_now_ns() + static_cast<std::uint64_t>(us * 1e3);
  while (gpu_now_ns() < end) continue;
}

// A kernel that runs for `us` microseconds on any GPU.
[[maybe_unused]] static __global__ void spin(double us) { spin_for(us); }

// Flushes the L2 cache. The store never runs, but it stops the compiler from removing the load.
[[maybe_unused]] static __global__ void read_zeros(uint4* zeros, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const uint4 four = i < n ? zeros[i] : uint4{};
  if ((four.x | four.y | four.z | four.w) != 0) zeros[i] = uint4{};
}

// Takes one sample at a time: cache flush, delay, start event, your launch, stop event.
class EventTimer {
 public:
  EventTimer(Cache cache, cudaStream_t stream)
      : stream_(stream), n_(cache == Cache::cold ? 4 * l2_bytes() / sizeof(uint4) : 0), zeros_(n_) {
    if (n_ > 0) STOPWATCH_CHECK(cudaMemsetAsync(zeros_.data(), 0, zeros_.bytes(), stream));
  }

  template <class Launch>
  double sample_us(const Launch& launch) {
    // The flush only reads. Writes would stay in the L2, and their write-back would be timed.
    if (n_ > 0) read_zeros<<<blocks_for(n_, 256), 256, 0, stream_>>>(zeros_.data(), n_);
    // During this delay the host queues the next three steps, so launch overhead is not timed.
    spin<<<1, 1, 0, stream_>>>(delay_us_);
    STOPWATCH_CHECK(cudaEventRecord(start_, stream_));
    launch();
    STOPWATCH_CHECK(cudaGetLastError());
    STOPWATCH_CHECK(cudaEventRecord(stop_, stream_));
    host_was_late_ = cudaEventQuery(start_) == cudaSuccess;
    if (host_was_late_) delay_us_ = std::min(2 * delay_us_, 2000.0);
    STOPWATCH_CHECK(cudaDeviceSynchronize());
    return elapsed_us(start_, stop_);
  }
  [[nodiscard]] bool host_was_late() const { return host_was_late_; }

 private:
  static std::size_t l2_bytes() {
    int device = 0, bytes = 0;
    STOPWATCH_CHECK(cudaGetDevice(&device));
    STOPWATCH_CHECK(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, device));
    return bytes;
  }

  cudaStream_t stream_;
  std::size_t n_;
  DeviceBuffer<uint4> zeros_;
  Event start_, stop_;
  double delay_us_ = 50;
  bool host_was_late_ = false;
};

// Times the work that `launch` queues on `stream`. It calls `launch` many times.
template <class Launch>
Timing time_kernel(const Launch& launch, Cache cache = Cache::cold, cudaStream_t stream = nullptr) {
  using namespace std::chrono;
  EventTimer timer(cache, stream);
  std::size_t free = 0, total = 0;  // On Windows, data that does not fit goes to host memory.
  STOPWATCH_CHECK(cudaMemGetInfo(&free, &total));
  if (free < 64 << 20) std::fputs("GPU memory is full. On Windows this may time PCIe.\n", stderr);
  timer.sample_us(launch);  // Warm-up: the first launch, then 10 ms of further launches.
  for (auto end = steady_clock::now() + 10ms; steady_clock::now() < end;) timer.sample_us(launch);
  const auto end = steady_clock::now() + 100ms;
  std::vector<double> us;
  while (us.size() < 5 || steady_clock::now() < end) us.push_back(timer.sample_us(launch));
  std::sort(us.begin(), us.end());
  const std::size_t n = us.size();
  return {us[n / 2], 100 * (us[3 * n / 4] - us[n / 4]) / us[n / 2]};
}
#endif

// Prints a time and its effective bandwidth. `bytes` is the bytes read plus the bytes written.
inline void print_bandwidth(const char* name, std::size_t bytes, Timing time) {
  std::printf("%-24s %9.1f us  (spread %4.1f%%) %8.1f GB/s\n", name, time.median_us,
              time.spread_percent, static_cast<double>(bytes) / time.median_us / 1e3);
}

// Throws if an element differs from its expected value by more than `tolerance`, or is NaN.
template <class T>
void check_result(const std::string& name, const std::vector<T>& found,
                  const std::vector<T>& expected, double tolerance = 0) {
  if (found.size() != expected.size()) throw std::runtime_error(name + " has the wrong size");
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double got = found[i], want = expected[i];
    if (found[i] == expected[i] || (tolerance > 0 && std::abs(got - want) <= tolerance)) continue;
    char text[96];
    std::snprintf(text, sizeof text, " is wrong: element %zu is %.9g, not %.9g", i, got, want);
    throw std::runtime_error(name + text);
  }
}

// Prints the GPU's name. Without a GPU, it prints where to find recorded output and returns false.
inline bool find_gpu(const char* page) {
  cudaDeviceProp gpu{};
  const cudaError_t status = cudaGetDeviceProperties(&gpu, 0);
  if (status == cudaSuccess) return std::printf("GPU: %s\n", gpu.name) > 0;
  std::printf("No usable GPU (%s). The recorded output is in %s\n", cudaGetErrorName(status), page);
  return false;
}

}  // namespace stopwatch
// ---- end of timer.cuh ----

using namespace stopwatch;

constexpr std::size_t side = 4096;            // The rows and columns of the square matrix.
constexpr std::size_t tall_rows = 4'000'037;  // The rows of the matrix with three columns.

// Prints the effective bandwidth of three transposes for an input of this shape.
void compare(std::size_t rows, std::size_t cols) {
  const auto value = [](std::size_t i) { return static_cast<float>(i % 1'000'003); };
  std::vector<float> matrix(rows * cols), transposed(rows * cols);
  for (std::size_t i = 0; i < rows * cols; ++i) matrix[i] = value(i);
  for (std::size_t col = 0; col < cols; ++col) {
    for (std::size_t row = 0; row < rows; ++row)
      transposed[col * rows + row] = value(row * cols + col);
  }
  const DeviceBuffer<float> in(matrix), out(rows * cols);
  const any_shape::Job job{in.data(), out.data(), rows, cols};

  // Times one transpose, checks its result, and returns its effective bandwidth in GB/s.
  const auto gbps = [&](const char* name, const auto& launch) {
    out.poison();
    const double us = time_kernel(launch).median_us;
    check_result(name, out.to_host(), transposed);
    return 2.0 * in.bytes() / us / 1e3;
  };
  const double plain = gbps("plain tiles", [&] { any_shape::launch_plain_tiles(job); });
  const double aligned = gbps("aligned stores", [&] { any_shape::launch_aligned_stores(job); });
  const double tuned =
      gbps("tuned", [&] { CUDA_CHECK(any_shape::transpose(in.data(), out.data(), rows, cols)); });
  std::printf("%7zu x %-7zu %12.0f %15.0f %8.0f\n", rows, cols, plain, aligned, tuned);
}

int main() try {
  if (!find_gpu("lessons/09-transpose-any-shape/README.md")) return 0;
  std::printf("Effective bandwidth in GB/s\n");
  std::printf("   rows x columns  plain tiles  aligned stores    tuned\n");
  compare(side, side);
  compare(side - 1, side + 1);
  compare(tall_rows, 3);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
