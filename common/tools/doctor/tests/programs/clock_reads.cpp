// Reads each kind of clock. ../clock_recording.cpp has the numbers of these lines.
#include <dlfcn.h>
#include <sys/time.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <ctime>

extern "C" double omp_get_wtime();

static double helper() { return omp_get_wtime(); }

int main() {
  timespec ns{};
  timeval us{};
  std::chrono::steady_clock::now();
  std::chrono::system_clock::now();
  clock_gettime(CLOCK_MONOTONIC_RAW, &ns);
  timespec_get(&ns, TIME_UTC);
  gettimeofday(&us, nullptr);
  std::clock();
  const double start = helper();
  const double seconds = helper() - start;
  void* tracer = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);  // NOLINT(*Taint)
  reinterpret_cast<int (*)()>(dlsym(tracer, "InitializeInjection"))();
  for (int i = 0; i < 1'000'000; ++i) std::chrono::steady_clock::now();

  std::mutex mutex;  // The C++ library reads the clock for this.
  std::unique_lock lock(mutex);
  std::condition_variable().wait_for(lock, std::chrono::milliseconds(1));
  return seconds >= 0 && std::abs(us.tv_sec - ns.tv_sec) <= 1 ? 0 : 1;
}
