// Records what CUPTI and the driver say about the GPU: its work, its code and its properties.
#include <elf.h>

#include <cstring>
#include <map>
#include <vector>

#include "recording.hpp"

namespace doctor {
namespace {

// A kernel's name can be very long, so the trace has it once, and then uses a number.
std::size_t name_number(const char* name) {
  static std::mutex mutex;
  static auto& numbers = *new std::map<std::string, std::size_t, std::less<>>;  // Never destroyed.
  const std::scoped_lock lock(mutex);
  auto found = numbers.find(std::string_view(name));
  if (found == numbers.end()) {
    found = numbers.emplace(name, numbers.size()).first;
    recording->gpu_file.add("name", stopwatch::plain_name(name));
  }
  return found->second;
}

// The other kinds of overhead are the driver's own, such as loading a module.
bool is_tracing(CUpti_ActivityOverheadKind kind) {
  return kind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH ||
         kind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION ||
         kind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE || kind >> 16 == 7;  // A new buffer.
}

// Returns nothing if the items are not inside `bytes`.
template <class Item>
std::vector<Item> items_at(std::string_view bytes, std::size_t offset, std::size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return {};
  std::vector<Item> items(size / sizeof(Item));
  std::memcpy(items.data(), bytes.data() + offset, items.size() * sizeof(Item));
  return items;
}

}  // namespace

// CUPTI calls this for each record, some time after the work has finished.
void on_record(const CUpti_Activity& record) {
  TraceFile& file = recording->gpu_file;
  if (const auto work = stopwatch::read_gpu_record(record)) {
    const char* line = work->is_pageable ? "pageable" : "pinned";
    if (work->is_kernel) line = "kernel";
    if (!work->is_kernel && !std::string_view(work->name).ends_with(" copy")) line = "copy";
    const bool has_times = work->start_ns > 0 && work->end_ns >= work->start_ns;
    file.add(line, work->call, has_times ? recording->since_zero(work->start_ns) : 0,
             has_times ? std::max<std::uint64_t>(work->end_ns - work->start_ns, 1) : 0,
             name_number(work->name), work->stream, work->size);
    if (recording->device < 0) recording->device = static_cast<int>(work->device);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_STREAM) {
    const auto& stream = reinterpret_cast<const CUpti_ActivityStream&>(record);
    const int flag = stream.flag & CUPTI_ACTIVITY_STREAM_CREATE_MASK;
    file.add("stream", stream.streamId, stream.contextId,
             flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL           ? "legacy"
             : flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NON_BLOCKING ? "non-blocking"
                                                                      : "blocking");
  } else if (record.kind == CUPTI_ACTIVITY_KIND_OVERHEAD) {
    const auto& overhead = reinterpret_cast<const CUpti_ActivityOverhead&>(record);
    if (!is_tracing(overhead.overheadKind)) return;
    file.add("tracing", recording->since_zero(overhead.start), overhead.end - overhead.start);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_JIT) {
    const auto& jit = reinterpret_cast<const CUpti_ActivityJit&>(record);
    if (jit.jitOperationType != CUPTI_ACTIVITY_JIT_OPERATION_COMPILE || jit.start == 0) return;
    file.add("jit", recording->since_zero(jit.start), jit.end - jit.start);
  }
}

// A cubin is an ELF file. Its sections show which kernels were built with -G, or call printf.
void record_module(std::string_view cubin) {
  if (!cubin.starts_with(ELFMAG) || cubin.size() < sizeof(Elf64_Ehdr)) return;
  const Elf64_Ehdr header = items_at<Elf64_Ehdr>(cubin, 0, sizeof(Elf64_Ehdr))[0];
  const auto table =
      items_at<Elf64_Shdr>(cubin, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  if (header.e_shstrndx >= table.size()) return;
  std::map<std::string_view, Elf64_Shdr> sections;
  const char* section_names = cubin.data() + table[header.e_shstrndx].sh_offset;
  for (const Elf64_Shdr& section : table) sections[section_names + section.sh_name] = section;

  const Elf64_Shdr symbol_table = sections[".symtab"], call_graph = sections[".nv.callgraph"];
  const auto symbols = items_at<Elf64_Sym>(cubin, symbol_table.sh_offset, symbol_table.sh_size);
  const auto name_of = [&](const Elf64_Sym& symbol) {
    return cubin.data() + sections[".strtab"].sh_offset + symbol.st_name;
  };
  if (sections.contains(".nv_debug_info_reg_sass")) {  // -lineinfo does not add this section.
    for (const Elf64_Sym& symbol : symbols) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      recording->gpu_file.add("debug", name_number(name_of(symbol)));
    }
  }
  using Edge = std::array<std::uint32_t, 2>;
  for (const auto [caller, callee] :
       items_at<Edge>(cubin, call_graph.sh_offset, call_graph.sh_size)) {
    if (caller >= symbols.size() || callee >= symbols.size()) continue;
    if (std::string_view(name_of(symbols[callee])) != "vprintf") continue;
    recording->gpu_file.add("printf", name_number(name_of(symbols[caller])));
  }
}

void record_device(int device) {
  const stopwatch::SharedLibrary driver("libcuda.so.1");
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver.find<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute")(&value, which, device);
    return value;
  };
  char name[256] = "";
  int version = 0;
  driver.find<decltype(cuDeviceGetName)>("cuDeviceGetName")(name, sizeof name, device);
  driver.find<decltype(cuDriverGetVersion)>("cuDriverGetVersion")(&version);
  const bool has_own_memory = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) == 0;
  recording->gpu_file.add(
      "device", version, attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
      has_own_memory ? attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) : 0, name);
}

}  // namespace doctor
