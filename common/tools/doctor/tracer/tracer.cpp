// The library that the CUDA driver loads into the user's program, through CUDA_INJECTION64_PATH.
// This file starts the tracing, and makes sure that the trace is written however the program ends.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>

#include <csignal>
#include <filesystem>
#include <thread>
#include <vector>

#include "recording.hpp"

namespace doctor {
namespace {

using namespace stopwatch;

sem_t program_ends;
std::atomic<bool> exits_normally = false, is_written = false;

// A program can exit before its kernels have finished, and without ever seeing that one failed.
void wait_for_the_gpu() {
  const SharedLibrary driver("libcuda.so.1");
  std::unique_lock lock(recording->mutex);
  const std::set<CUcontext> contexts = recording->contexts;
  lock.unlock();
  for (CUcontext context : contexts) {
    driver.find<CUresult(CUcontext)>("cuCtxSetCurrent")(context);
    const CUresult status = driver.find<CUresult()>("cuCtxSynchronize")();
    if (status != CUDA_SUCCESS) recording->file.add("exit-status", static_cast<int>(status));
  }
}

std::vector<std::filesystem::path> loaded_libraries() {
  std::vector<std::filesystem::path> paths;
  const auto add = [](dl_phdr_info* library, std::size_t, void* data) {
    static_cast<decltype(paths)*>(data)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

// The report gives its fixes in the words of the program's framework.
void record_frameworks() {
  // A folder's name alone is not enough: an environment can be named "torch" too.
  const std::pair<const char*, const char*> signs[] = {{"jaxlib", "-packages/jaxlib/"},
                                                       {"torch", "/libtorch_python."},
                                                       {"cupy", "/cupy/_core/"},
                                                       {"numba", "/numba/_dispatcher."}};
  std::set<std::string> packages;
  for (const std::string path : loaded_libraries()) {
    for (const auto& [package, sign] : signs) {
      if (path.find(sign) != std::string::npos) packages.insert(package);
    }
  }
  for (const std::string& package : packages) recording->file.add("package", package);
}

// The places come first, so that no line of the trace names a place that is missing.
void write_out() {
  static std::size_t written = 0;
  record_clock_reads();
  const std::string_view lines = place_lines().substr(written);
  if (!lines.empty()) recording->places.add(lines.substr(0, lines.size() - 1));
  written += lines.size();
  recording->places.write_out();
  recording->file.write_out();
  recording->gpu_file.write_out();
}

void take_records(std::uint32_t flags) {
  static bool knows_device = false;
  write_out();  // After a crash, the next call may never return.
  if (!recording->has_cupti) return;
  CUPTI(cuptiActivityFlushAll)(flags);
  std::size_t dropped = 0;
  CUPTI(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped);
  if (dropped > 0) recording->file.add("dropped", dropped);
  if (recording->device >= 0 && !std::exchange(knows_device, true)) {
    record_device(recording->device);
    record_frameworks();
  }
  write_out();
}

// Runs on its own thread, so that the program's threads never wait for the disk.
void write_until_the_end() {
  ignore_calls_of_this_thread();
  for (timespec until{};; take_records(0)) {
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 250'000'000;
    until.tv_sec += until.tv_nsec / 1'000'000'000;
    until.tv_nsec %= 1'000'000'000;
    if (sem_timedwait(&program_ends, &until) == 0) break;
  }
  take_records(0);
  recording->is_on = false;
  if (exits_normally) wait_for_the_gpu();
  take_records(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  recording->gpu_file.add("end");
  write_out();
  is_written = true;
}

// Gives the writing thread up to three seconds. A signal handler may call this.
void finish() {
  sem_post(&program_ends);
  const timespec millisecond = {0, 1'000'000};
  for (int i = 0; i < 3000 && !is_written; ++i) nanosleep(&millisecond, nullptr);
}

void on_exit() {
  if (is_written || getpid() != recording->process) return;  // A child of vfork() shares memory.
  exits_normally = true;
  finish();
}

void on_signal(int number) {
  finish();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void prepare_for_the_end() {
  sem_init(&program_ends, 0, 0);
  std::atexit(on_exit);
  before_quick_exit(on_exit);
  pthread_atfork(nullptr, nullptr, [] {  // A child of fork() has no writing thread.
    recording->is_on = false;
    is_written = true;
  });
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT, SIGSEGV, SIGBUS, SIGFPE}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_DFL) std::signal(number, on_signal);  // Keeps the program's own.
  }
  sigset_t all, before;  // The new thread inherits this mask, so it gets none of the signals.
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(write_until_the_end).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

// PyTorch and JAX bring their own CUPTI. If the program has loaded one, that one is used. Otherwise
// it is the one among the program's other NVIDIA packages, or else the CUDA Toolkit's.
std::string cupti_of_the_program() {
  for (const int version : {CUDA_VERSION / 1000, 13, 12}) {
    const std::string name = "libcupti.so." + std::to_string(version);
    if (dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) return name;
  }
  for (const std::string path : loaded_libraries()) {
    const std::string packages = path.substr(0, path.find("-packages/")) + "-packages/nvidia/";
    for (const char* file : {"cu13/lib/libcupti.so.13", "cuda_cupti/lib/libcupti.so.12"}) {
      if (access((packages + file).c_str(), R_OK) == 0) return packages + file;
    }
  }
  return "";
}

void start_tracing() {
  const auto clock = [] { return static_cast<std::uint64_t>(now_ns()); };
  static const auto* session =
      new CuptiSession(cupti_of_the_program(), on_record, on_callback, clock);
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_OVERHEAD, CUPTI_ACTIVITY_KIND_JIT}) {
    check_cupti(CUPTI(cuptiActivityEnable)(kind));
  }
  enable_callbacks(session->subscriber());
  const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  if (blocking != nullptr && std::string_view(blocking) == "1") recording->file.add("blocking");
  recording->file.add("tracing", 0, now_ns() - recording->zero_ns);
  recording->has_cupti = true;
  recording->is_on = true;
}

}  // namespace
}  // namespace doctor

// The driver calls this once, when the program first uses CUDA.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  using doctor::recording;
  const char* folder = std::getenv("STOPWATCH_DOCTOR_FOLDER");
  if (folder == nullptr || recording != nullptr) return 1;
  recording = new doctor::Recording(folder);
  if (!recording->file.is_open()) return 1;  // The doctor has already finished.
  try {
    doctor::start_tracing();
  } catch (const std::exception& cause) {
    recording->file.add("problem", cause.what());
  }
  recording->file.write_out();
  doctor::prepare_for_the_end();
  return 1;
}
