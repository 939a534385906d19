// Writes the trace of an invented program, to test the analysis without a GPU.
#pragma once

#include <sstream>

#include "analysis/read_trace.hpp"
#include "report.hpp"

// A call takes 5 us on the host. The GPU runs the work of each stream in order, without gaps.
class InventedProgram {
 public:
  explicit InventedProgram(bool is_python = false) : is_python_(is_python) {
    line(doctor::trace_header);
    new_process();
  }
  void new_process() {
    line("process\nname work\nname other\nname H2D copy\nname D2H copy");
    sites_.clear();
  }
  enum Name : std::uint8_t { work, other, to_device, to_host };

  template <class... Fields>
  void line(const Fields&... fields) {
    ((text_ << fields << ' '), ...);
    text_.seekp(-1, std::ios::cur) << '\n';
  }

  void host_code(double us) { now_us_ += us; }
  void call(const char* name, double us = 5, int status = 0) { add_call("call", name, us, status); }
  void synchronize() { call("cudaDeviceSynchronize", std::max(idle_from_us() - now_us_, 0.0) + 5); }

  void launch(double us, Name name = work, int stream = 7, double call_us = 5) {
    call("cudaLaunchKernel", call_us);
    run("kernel", us, name, stream, 256);
  }
  void copy(double us, Name direction, const char* kind = "call") {
    const double start_us = now_us_;
    ++id_;
    run("pageable", us, direction, 7, 1 << 20);
    now_us_ = ends_us_[7];
    line(kind, id_, 1, ns(start_us), ns(now_us_ - start_us), "cudaMemcpy", 0);
  }
  void warm_up() {
    launch(1);
    synchronize();
  }

  // Reads a clock in this line. The variables are those of ClockUse.
  void clock(int source_line, const std::string& stored_in, const std::string& minus = "",
             double cpu_us = -1) {
    const doctor::ClockUse use = {.is_start = !stored_in.empty(),
                                  .is_stop = !minus.empty(),
                                  .stored_in = stored_in,
                                  .minus = minus};
    clock(source_line, use, cpu_us);
  }
  void clock(int source_line, const doctor::ClockUse& use, double cpu_us = -1) {
    line("clock", 1, ns(now_us_ += 1), site(source_line, use), ns(cpu_us));
  }
  void start(int source_line = 10) { clock(source_line, " t "); }
  void stop(int source_line = 20) { clock(source_line, "", " t "); }

  // Records the event in this line of the user's code, or of code that `library` runs for it.
  void record(int event, int source_line, int stream = 7, const std::string& library = "") {
    add_call("record", "cudaEventRecord", 5, 0, stream, event);
    events_us_[event] = ends_us_[stream] = std::max(ends_us_[stream], now_us_);
    located(source_line, library);
  }
  void elapsed(int start, int stop) {
    synchronize();
    add_call("elapsed", "cudaEventElapsedTime", 5, 0, start, stop,
             (events_us_[stop] - events_us_[start]) / 1e3);
  }
  void located(int source_line, const std::string& library = "") {
    line("at", id_, site(source_line, {}, library));
  }

  [[nodiscard]] std::string trace() const { return text_.str() + "end\n"; }

 private:
  static std::int64_t ns(double us) { return std::llround(1e3 * us); }

  [[nodiscard]] double idle_from_us() const {
    double us = 0;
    for (const auto& [stream, end_us] : ends_us_) us = std::max(us, end_us);
    return us;
  }

  template <class... More>
  void add_call(const char* kind, const char* name, double us, int status, const More&... more) {
    line(kind, ++id_, 1, ns(now_us_), ns(us), name, status, more...);
    now_us_ += us;
  }

  void run(const char* kind, double us, Name name, int stream, int size) {
    const double start_us = std::max(ends_us_[stream], now_us_);
    line(kind, id_, ns(start_us), ns(us), static_cast<int>(name), stream, size);
    ends_us_[stream] = start_us + us;
  }

  std::size_t site(int source_line, const doctor::ClockUse& use, const std::string& library = "") {
    const doctor::Frame frame = {static_cast<std::uint64_t>(source_line), "main",
                                 is_python_ ? "a.py" : "a.cu"};
    const std::string text = doctor::site_line({is_python_, library, use, {frame}});
    const auto [found, is_new] = sites_.emplace(text, sites_.size() + 1);
    if (is_new) line("site", text);
    return found->second;
  }

  bool is_python_;
  std::ostringstream text_;
  std::map<std::string, std::size_t> sites_;
  std::map<int, double> ends_us_, events_us_;
  double now_us_ = 1000;
  int id_ = 0;
};

inline doctor::Diagnosis diagnosis_of(const std::string& trace,
                                      std::size_t max_records = 1'000'000) {
  std::istringstream lines(trace);
  doctor::TraceReader reader(max_records);
  reader.read(lines);
  return doctor::Diagnosis(reader.finish());
}

// A program with one timer around a kernel of 2 ms. It waits for the kernel only if `waits` is
// true.
inline std::string timed_kernel(bool waits) {
  InventedProgram program;
  program.warm_up();
  program.start();
  program.launch(2000);
  if (waits) program.synchronize();
  program.stop();
  return program.trace();
}
