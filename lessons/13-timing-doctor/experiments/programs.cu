// programs-13 NAME [DEVICE]
// Small programs for the doctor. Their kernel waits for a known time, so the true answer is known.
#include "stopwatch/core/host.hpp"
#include "timer.cuh"

using namespace stopwatch;

__global__ void work(double us) { spin_for(us); }

void warm_up(cudaStream_t stream = nullptr) {
  work<<<1, 1, 0, stream>>>(1);
  finish_launches();
}

// Records a pair of events around `code`, in the default stream, and prints their time.
template <class Code>
void time_it(const Code& code) {
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start));
  code();
  CUDA_CHECK(cudaEventRecord(stop));
  std::printf("%.1f us\n", elapsed_us(start, stop));
}

void run_program(const std::string& name) {
  if (name == "correct.one-launch") {
    warm_up();
    time_it([] { work<<<1, 1>>>(300); });
  } else if (name == "first-launch.no-warm-up") {
    time_it([] { work<<<1, 1>>>(20); });
  } else if (name == "other-stream.kernel") {
    cudaStream_t other = nullptr;
    CUDA_CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    warm_up(other);
    time_it([&] { work<<<1, 1, 0, other>>>(300); });
  } else if (name == "host-gap.before-the-launch") {
    warm_up();
    time_it([] {
      keep_busy(30'000);
      work<<<1, 1>>>(300);
    });
  } else if (name == "no-sync.host-clock") {
    warm_up();
    std::printf("%.1f us\n", wall_us([] { work<<<1, 1>>>(300); }));
  } else if (name == "ten-million-reads") {
    warm_up();
    const auto read_often = [] {
      for (int i = 0; i < 10'000'000; ++i) std::chrono::steady_clock::now();
    };
    std::printf("%.1f us\n", wall_us(read_often));
  } else if (name == "million-launches") {
    warm_up();
    time_it([] {
      for (int i = 0; i < 1'000'000; ++i) work<<<1, 1>>>(0);
    });
  } else {
    throw std::runtime_error("There is no program named " + name);
  }
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("Usage: programs-13 NAME [DEVICE]");
  const std::string name = argv[1];
  const int device = argc > 2 ? std::stoi(argv[2]) : 0;
  CUDA_CHECK(cudaSetDevice(device));
  run_program(name);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
