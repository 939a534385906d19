// Owners that release buffers, events and streams. A destructor cannot throw, so it leaves a
// failure for the next checked call to find.
#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "device.cuh"
#include "host.hpp"

namespace stopwatch {

enum class Memory : std::uint8_t { device, pinned };

template <class T, Memory Where>
class Array {
 public:
  explicit Array(std::size_t count) : size_(count) {
    if (count > SIZE_MAX / sizeof(T)) throw std::bad_alloc();
    T* data = nullptr;
    if constexpr (Where == Memory::device) {
      const cudaError_t allocation = cudaMalloc(&data, bytes());
      if (allocation == cudaErrorMemoryAllocation) {
        cudaGetLastError();  // Clears it, as the next line has the better message.
        require_device_memory(bytes());
      }
      CUDA_CHECK(allocation);
    } else {
      require_host_memory(bytes());
      CUDA_CHECK(cudaMallocHost(&data, bytes()));
    }
    data_.reset(data);
  }
  explicit Array(const std::vector<T>& values) : Array(values.size()) {
    const auto* from = static_cast<const void*>(values.data());
    CUDA_CHECK(cudaMemcpy(static_cast<void*>(data()), from, bytes(), cudaMemcpyDefault));
    CUDA_CHECK(cudaStreamSynchronize(nullptr));  // An upload may return before it has arrived.
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    CUDA_CHECK(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDefault));
    return values;
  }

 private:
  std::unique_ptr<T, cudaError_t (*)(void*)> data_{
      nullptr, Where == Memory::device ? cudaFree : cudaFreeHost};
  std::size_t size_;
};

template <class T>
using DeviceArray = Array<T, Memory::device>;
template <class T>
using PinnedArray = Array<T, Memory::pinned>;

// Converts to the raw handle, so it goes straight into CUDA's own calls.
template <class Raw, auto Create, auto Destroy>
class Handle {
 public:
  explicit Handle(unsigned flags = 0) {
    Raw raw = nullptr;
    CUDA_CHECK(Create(&raw, flags));
    raw_.reset(raw);
  }
  operator Raw() const { return raw_.get(); }

 private:
  std::unique_ptr<std::remove_pointer_t<Raw>, decltype(Destroy)> raw_{nullptr, Destroy};
};

using Event = Handle<cudaEvent_t, cudaEventCreateWithFlags, cudaEventDestroy>;
using Stream = Handle<cudaStream_t, cudaStreamCreateWithFlags, cudaStreamDestroy>;

// Waits for `stop`, then reads the pair.
inline double elapsed_us(cudaEvent_t start, cudaEvent_t stop) {
  float ms = 0;
  CUDA_CHECK(cudaEventSynchronize(stop));
  CUDA_CHECK(cudaEventElapsedTime(&ms, start, stop));
  return 1e3 * ms;
}

}  // namespace stopwatch
