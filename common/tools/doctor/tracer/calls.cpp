// Records the program's CUDA calls, through CUPTI's callbacks, and its reads of the clock.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "recording.hpp"

namespace doctor {
namespace {

// What the name of a CUDA function says about it. It is read once, and not for each call.
struct Function {
  enum Kind : std::uint8_t { other, launch, record, wait, elapsed, graph, malloc, copy, setup };
  std::string name;
  Kind kind = other;
  bool is_per_thread = false;  // Its default stream is the per-thread one.
  bool is_for_context = false;
};

constexpr CUpti_CallbackId max_functions = 2000;
Function* functions = nullptr;  // The driver's and then the runtime's. It is never destroyed.
decltype(&cuptiGetStreamIdEx) get_stream_id = nullptr;

Function& function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return functions[(domain == CUPTI_CB_DOMAIN_DRIVER_API ? 0 : max_functions) + id];
}

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
}

Function::Kind kind_of(std::string_view name) {
  if (has_any(name, {"Graph"}) && !has_any(name, {"GraphLaunch"})) return Function::other;
  if (has_any(name, {"EventRecord", "CtxRecordEvent"})) return Function::record;
  if (name.ends_with("WaitEvent")) return Function::wait;
  if (name.ends_with("EventElapsedTime")) return Function::elapsed;
  if (name.ends_with("GraphLaunch")) return Function::graph;
  if (has_any(name, {"Launch"})) return Function::launch;
  for (const char* exact : {"cudaMalloc", "cudaMallocAsync", "cuMemAlloc", "cuMemAllocAsync"}) {
    if (name == exact) return Function::malloc;
  }
  if (name == "cudaMemcpy" || name == "cudaMemcpyAsync" || name.starts_with("cuMemcpyDtoH")) {
    return Function::copy;
  }
  const bool sets_up = has_any(name, {"alloc", "Alloc", "Free", "ModuleLoad", "LibraryLoad"});
  return sets_up ? Function::setup : Function::other;
}

// Programs make these calls very often, and they take almost no time.
bool is_trivial(std::string_view name) {
  return has_any(name, {"LastError", "GetError", "GetDevice_", "cuCtxGet", "GetProcAddress",
                        "CreateChannelDesc", "CallConfiguration", "KernelGet", "GetKernel",
                        "IsCapturing", "GetCaptureInfo", "DeviceGetAttribute", "CtxGetState"});
}

// The runtime calls the driver, so calls can be nested. Only the outermost call is recorded.
struct HostThread {
  int depth = 0;
  std::int64_t start_ns = 0;
  bool created_context = false, is_untouched = false;
  bool has_open_pair = false;  // Its last event was probably a start event.
};
thread_local HostThread host_thread;

// The runtime's and the driver's version of each function start with the same parameters.
struct TwoHandles {
  void *first, *second;
};
struct ElapsedTime {
  float* ms;
  void *start, *stop;
};
struct Allocation {
  void* result;
  std::size_t bytes;
};
struct Copy {
  char *to, *from;
  std::size_t bytes;
};

template <class Parameters>
const Parameters& parameters_of(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

// Linux gives a page its memory at the first write. This looks at a page in the middle.
bool is_untouched(const Copy& copy) {
  constexpr std::size_t least_bytes = 1 << 20;
  if (copy.bytes < least_bytes) return false;
  char* middle = copy.to + copy.bytes / 2;
  unsigned char is_resident = 1;
  mincore(middle - reinterpret_cast<std::uintptr_t>(middle) % getpagesize(), 1, &is_resident);
  return is_resident % 2 == 0;
}

void locate(const CUpti_CallbackData& call) {
  locate_call(call.correlationId,
              [](std::uint32_t id, Place place) { recording->file.add("at", id, place); });
}

void enter(const CUpti_CallbackData& call, const Function& function) {
  HostThread& thread = host_thread;
  record_clock_reads();
  // Finding a place takes time. It is done before a start event, and after a stop event.
  if (function.kind == Function::record && !thread.has_open_pair) locate(call);
  thread.is_untouched = function.kind == Function::copy && is_untouched(parameters_of<Copy>(call));
  thread.start_ns = now_ns();
}

// Stream 0 in a trace stands for all streams.
std::uint32_t stream_id(const CUpti_CallbackData& call, const Function& function, void* handle) {
  if (function.is_for_context) return 0;
  std::uint32_t id = 0;
  auto* stream = static_cast<CUstream>(handle);
  const bool is_default =
      stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  get_stream_id(is_default ? call.context : nullptr, stream, function.is_per_thread ? 1 : 0, &id);
  return id;
}

void leave(const CUpti_CallbackData& call, const Function& function) {
  constexpr std::int64_t long_wait_ns = 100'000;
  HostThread& thread = host_thread;
  const int status = *static_cast<const int*>(call.functionReturnValue);
  const Function::Kind kind = function.kind;
  const bool launches = kind == Function::launch || kind == Function::graph;
  const std::int64_t ns = now_ns() - thread.start_ns;
  const auto add = [&](const char* line, const auto&... more) {
    recording->file.add(line, call.correlationId, this_thread(),
                        recording->since_zero(thread.start_ns), ns, function.name, status, more...);
  };
  const auto number = [](const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); };

  const bool has_failed = status != 0 && !function.name.ends_with("Query");
  bool needs_place =
      kind == Function::malloc || kind == Function::setup || (!launches && ns > long_wait_ns);
  if (kind == Function::record)
    needs_place = std::exchange(thread.has_open_pair, !thread.has_open_pair);
  if (kind == Function::elapsed) {
    needs_place = true;
    thread.has_open_pair = false;
  }
  if (std::exchange(thread.created_context, false)) {
    recording->file.add("context", recording->since_zero(thread.start_ns), ns);
  }
  if (status != 0 || kind == Function::launch) {
    add("call");
  } else if (kind == Function::record) {
    const auto& [first, second] = parameters_of<TwoHandles>(call);
    add("record", stream_id(call, function, second),
        number(function.is_for_context ? second : first));
  } else if (kind == Function::wait) {
    const auto& [stream, event] = parameters_of<TwoHandles>(call);
    add("wait", stream_id(call, function, stream), number(event));
  } else if (kind == Function::graph) {
    add("graph", stream_id(call, function, parameters_of<TwoHandles>(call).second));
  } else if (kind == Function::elapsed) {
    const auto& read = parameters_of<ElapsedTime>(call);
    add("elapsed", number(read.start), number(read.stop), *read.ms);
  } else if (kind == Function::malloc) {
    add("malloc", parameters_of<Allocation>(call).bytes);
  } else {
    add(thread.is_untouched ? "untouched" : "call");
  }
  if (has_failed || needs_place) locate(call);
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    return record_module({module.pCubin, module.cubinSize});
  }
  const std::scoped_lock lock(recording->mutex);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    recording->contexts.insert(resource.context);
    host_thread.created_context = true;
  } else {
    recording->contexts.erase(resource.context);
  }
}

}  // namespace

void enable_callbacks(CUpti_SubscriberHandle subscriber) {
  functions = new Function[2 * max_functions];
  get_stream_id = CUPTI(cuptiGetStreamIdEx);
  const auto enable = CUPTI(cuptiEnableCallback);
  const auto get_name = CUPTI(cuptiGetCallbackName);
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    for (CUpti_CallbackId id = 1; id < max_functions; ++id) {
      const char* text = nullptr;
      if (get_name(domain, id, &text) != CUPTI_SUCCESS || is_trivial(text)) continue;
      const std::string_view full_name = text + std::strspn(text, "_");
      const std::string name(full_name.substr(0, full_name.find('_')));  // Without _v2 or _ptsz.
      function_of(domain, id) = {name, kind_of(name), has_any(full_name, {"_pt"}),
                                 has_any(name, {"Ctx"})};
      enable(1, subscriber, domain, id);
    }
  }
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}) {
    stopwatch::check_cupti(enable(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id));
  }
}

// CUPTI calls this at the start and at the end of each CUDA call, on the thread that makes it.
void on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (!recording->is_on) return;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    return on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  }
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  int& depth = host_thread.depth;
  const int old_errno = errno;
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (depth++ == 0) enter(call, function_of(domain, id));
  } else if (depth > 0) {
    if (--depth == 0) leave(call, function_of(domain, id));
  }
  errno = old_errno;
}

void ignore_calls_of_this_thread() { host_thread.depth = 1; }

void record_clock_reads() {
  ClockReads storage;
  for (const ClockRead& read : take_clock_reads(storage)) {
    const std::int64_t ns = recording->since_zero(read.ns);
    if (read.place == 0) recording->file.add("tracing", ns, read.cpu_ns);
    if (read.place != 0) recording->file.add("clock", read.thread, ns, read.place, read.cpu_ns);
  }
}

}  // namespace doctor
