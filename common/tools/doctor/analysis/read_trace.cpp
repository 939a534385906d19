#include "read_trace.hpp"

#include "process_trace.hpp"

namespace doctor {
namespace {

// Programs and libraries make some calls to ask a question, and an error is one of the answers.
// The runtime and the driver use the same numbers for these errors.
bool is_an_answer(std::string_view call, int status) {
  if (status == cudaErrorNotReady) return call.ends_with("Query");
  const bool asks_the_driver = !call.starts_with("cuda") && contains(call, {"Get"});
  return status == cudaErrorCudartUnloading || status == cudaErrorPeerAccessAlreadyEnabled ||
         status == cudaErrorUnsupportedLimit || asks_the_driver ||
         contains(call, {"PointerGetAttributes", "EntryPoint", "Occupancy"});
}

CallKind kind_of(std::string_view name) {
  if (contains(name, {"ModuleLoad", "ModuleUnload", "LibraryLoad", "LibraryUnload", "cuLink",
                      "Instantiate"})) {
    return CallKind::setup;
  }
  if (contains(name, {"Graph"})) return CallKind::other;
  if (contains(name, {"HostFunc", "AddCallback"})) return CallKind::host_function;
  if (contains(name, {"Launch"})) return CallKind::launch;
  if (contains(name, {"Memcpy"})) return CallKind::copy;
  if (contains(name, {"Synchronize", "Query"})) return CallKind::synchronization;
  const bool allocates = contains(name, {"alloc", "Alloc", "Free", "HostRegister", "HostUnregister",
                                         "MemCreate", "MemMap", "MemRelease", "MemUnmap"});
  return allocates ? CallKind::allocation : CallKind::other;
}

// An event is an address. A remainder is enough to tell it from the others.
std::uint32_t event_number(Fields& fields) {
  return static_cast<std::uint32_t>(fields.number<std::uint64_t>() % 4'294'967'291);  // A prime.
}

stopwatch::Device read_device(Fields fields) {
  stopwatch::Device device;
  device.driver_cuda = fields.number<int>();
  device.l2_bytes = fields.number<std::size_t>();
  device.multiprocessors = fields.number<int>();
  const double memory_mhz = fields.number<double>() / 1e3;
  const int bus_bits = fields.number<int>();
  if (bus_bits > 0) device.peak_gbps = stopwatch::memory_peak_gbps(memory_mhz, bus_bits);
  device.name = fields.rest();
  return device;
}

}  // namespace

class TraceReader::Process {
 public:
  Process(Summary& summary, std::size_t max_records)
      : summary_(summary), trace_(summary, max_records) {}

  void read_line(std::string_view kind, Fields fields) {
    if (!read_record(kind, fields) && !read_fact(kind, fields)) read_call(kind, fields);
    trace_.analyze_if_full();
  }

  void finish() {
    trace_.analyze_the_rest();
    for (FailedCall& failure : summary_.failures) {
      if (failure.unfinished_kernel.empty()) failure.unfinished_kernel = unfinished_;
    }
    for (const std::string& name : printf_kernels_) {
      if (summary_.kernels.contains(name)) summary_.kernels[name].has_printf = true;
    }
    if (!has_end_) {
      summary_.gaps.insert("A process was killed, is still running, or could not write its trace.");
    } else if (has_launch_ && !has_work_ && summary_.failures.empty()) {
      summary_.gaps.insert(
          "The trace has launches, but no kernels. If the program has a profiler, turn it off.");
    } else if (!unfinished_.empty() && summary_.failures.empty()) {
      summary_.gaps.insert(
          "CUPTI lost the times of some kernels. It may have run out of GPU memory.");
    }
  }

 private:
  bool read_record(std::string_view kind, Fields fields) {
    static const std::map<std::string_view, WorkKind> work_kinds = {
        {"kernel", WorkKind::kernel},
        {"copy", WorkKind::copy},
        {"pinned", WorkKind::pinned_transfer},
        {"pageable", WorkKind::pageable_transfer}};
    static const std::map<std::string_view, Overhead::Kind> overhead_kinds = {
        {"context", Overhead::context}, {"jit", Overhead::jit}, {"tracing", Overhead::tracing}};
    if (kind == "call") {
      read_call(kind, fields);
    } else if (const auto work = work_kinds.find(kind); work != work_kinds.end()) {
      read_work(fields, work->second);
    } else if (overhead_kinds.contains(kind)) {
      const double start_us = fields.us(), us = fields.us();
      trace_.records.overheads.push_back({start_us, start_us + us, overhead_kinds.at(kind)});
      if (kind == "context") ++summary_.contexts;
      if (kind == "context") summary_.context_us += us;
    } else if (kind == "clock") {
      read_clock(fields);
    } else if (kind == "at") {
      const std::uint32_t call = fields.number();
      trace_.call_sites.emplace_back(call, site_number(fields));
    } else {
      return false;
    }
    return true;
  }

  bool read_fact(std::string_view kind, Fields fields) {
    std::vector<std::string>& names = trace_.records.work_names;
    if (kind == "site") {
      trace_.sites.push_back(parse_site(fields));
    } else if (kind == "name") {
      names.push_back(fields.empty() ? "unnamed" : fields.rest());
    } else if (kind == "stream") {
      const std::uint32_t stream = fields.number(), context = fields.number();
      trace_.streams.describe(stream, context, fields.word());
    } else if (kind == "debug") {
      trace_.records.debug_kernels.insert(fields.number());
    } else if (kind == "printf") {
      printf_kernels_.push_back(names.at(fields.number()));
    } else if (kind == "device") {
      summary_.device = read_device(fields);
    } else if (kind == "package") {
      summary_.packages.insert(fields.rest());
    } else if (kind == "blocking") {
      summary_.blocks_launches = true;
    } else if (kind == "exit-status") {
      add_failure("", fields.number<int>(), 0);
    } else if (kind == "dropped") {
      summary_.gaps.insert("CUPTI lost some records.");
    } else if (kind == "problem") {
      summary_.problem = fields.rest();
      summary_.gaps.insert("CUPTI could not trace a process: " + summary_.problem + ".");
    } else if (kind == "end") {
      has_end_ = true;
    } else {
      return false;
    }
    return true;
  }

  // Threads that started long after each other can get the same number.
  std::uint8_t thread_number(Fields& fields) {
    return static_cast<std::uint8_t>(threads_.number_of(fields.word()));
  }

  // The places of a process that was killed can be incomplete.
  std::uint32_t site_number(Fields& fields) const {
    const std::uint32_t site = fields.number();
    return site < trace_.sites.size() ? site : 0;
  }

  void read_clock(Fields fields) {
    ClockRead read = {.thread = thread_number(fields)};
    read.us = fields.us();
    read.site = site_number(fields);
    read.cpu_us = fields.us();
    const Site& site = trace_.sites[read.site];
    // Of the libraries that time the user's code, only torch.utils.benchmark uses no events.
    if (site.is_python && site.is_benchmark())
      summary_.benchmarks[locate(site, site).first] = site.library;
    if (site.frames.empty() || !site.library.empty() || !site.use.is_timer) return;
    trace_.clock_reads.push_back(read);
  }

  void read_call(std::string_view line, Fields fields) {
    Call call;
    call.id = fields.number();
    call.thread = thread_number(fields);
    call.start_us = fields.us();
    call.us = static_cast<float>(fields.us());
    const std::string_view name = fields.word();
    call.name = static_cast<std::uint16_t>(trace_.records.call_names.number_of(name));
    if (call.name == kinds_.size()) kinds_.push_back(kind_of(name));
    call.kind = kinds_[call.name];
    if (const int status = fields.number<int>(); status != 0) {
      if (!is_an_answer(name, status)) add_failure(name, status, call.id);
      if (call.kind == CallKind::launch) call.kind = CallKind::other;
    } else if (call.kind == CallKind::other) {
      captures_ +=
          (contains(name, {"BeginCapture"}) ? 1 : 0) - (name.ends_with("EndCapture") ? 1 : 0);
    }
    call.is_captured = captures_ > 0;
    call.is_from_library = call.kind == CallKind::setup && name.starts_with("cuModule");
    has_launch_ = has_launch_ || (call.kind == CallKind::launch && !call.is_captured);
    if (line != "call") read_more(line, fields, call);
    ++summary_.calls;
    trace_.records.calls.push_back(call);
  }

  void read_more(std::string_view line, Fields fields, Call& call) {
    if (line == "elapsed") {
      call.kind = CallKind::elapsed;
      call.event = event_number(fields);
      call.stream = event_number(fields);
      call.value_us = static_cast<float>(1e3 * fields.number<double>());
    } else if (line == "record" || line == "wait") {
      call.kind = line == "record" ? CallKind::record : CallKind::wait;
      call.stream = fields.number();
      call.event = event_number(fields);
    } else if (line == "graph") {
      call.kind = CallKind::graph;
      call.stream = fields.number();
    } else if (line == "malloc") {
      summary_.allocated_bytes += fields.number<std::uint64_t>();
    } else if (line == "untouched") {
      call.is_untouched = true;
    } else {
      throw std::runtime_error("no line has this kind");
    }
  }

  void read_work(Fields fields, WorkKind kind) {
    GpuWork work = {.kind = kind};
    work.call = fields.number();
    work.start_us = fields.us();
    work.us = static_cast<float>(fields.us());
    work.name = fields.number();
    const std::string& name = trace_.records.work_names.at(work.name);
    work.stream = fields.number();
    work.size = fields.number<std::uint64_t>();
    if (work.us == 0 && unfinished_.empty()) unfinished_ = name;
    has_work_ = true;
    trace_.records.work.push_back(work);
  }

  void add_failure(std::string_view name, int status, std::uint32_t call) {
    std::vector<FailedCall>& failures = summary_.failures;
    auto failure = std::ranges::find(failures, status, &FailedCall::status);
    if (failure == failures.end()) {
      trace_.first_failures[call] = failures.size();
      failure = failures.insert(failure, {std::string(name), status});
    }
    failure->count += name.empty() ? 0 : 1;
  }

  Summary& summary_;
  ProcessTrace trace_;
  std::vector<CallKind> kinds_;  // In the order of Records::call_names.
  Numbering threads_;
  std::vector<std::string> printf_kernels_;
  std::string unfinished_;
  int captures_ = 0;
  bool has_end_ = false, has_launch_ = false, has_work_ = false;
};

TraceReader::TraceReader(std::size_t max_records) : max_records_(max_records) {}
TraceReader::~TraceReader() = default;

void TraceReader::read(std::istream& lines) {
  // If the process was killed, its last line may be incomplete. Then it has no line break.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    if (line.ends_with('\r')) line.pop_back();
    Fields fields(line);
    const std::string_view kind = fields.word();
    if (!std::exchange(has_header_, true)) {
      if (line == trace_header) continue;
      throw std::runtime_error(
          kind == Fields(trace_header).word()
              ? "the trace is from another version of the doctor. Record it again"
              : "it is not a trace that --save-trace wrote");
    }
    try {
      if (kind == "process") {
        if (process_) process_->finish();
        process_.reset();
        process_ = std::make_unique<Process>(summary_, max_records_);
        ++summary_.processes;
      } else if (process_) {
        process_->read_line(kind, fields);
      }
    } catch (const std::exception& cause) {
      throw std::runtime_error("the trace is damaged at '" + line.substr(0, 200) +
                               "': " + cause.what());
    }
  }
}

Summary TraceReader::finish() {
  if (!has_header_) throw std::runtime_error("it is not a trace that --save-trace wrote");
  if (process_) process_->finish();
  process_.reset();
  keep_timers(summary_.regions);
  return std::move(summary_);
}

}  // namespace doctor
