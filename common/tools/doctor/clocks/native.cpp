// Reads the call stack of compiled code, and tells the user's code from libraries.
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstring>

#include "places.hpp"

namespace doctor {
namespace {

// ---- Whose code is at an address? ----

struct Module {
  std::uintptr_t code = 0, base = 0;
  const char* path = nullptr;  // It is empty for the program itself, and null if none was found.
};

Module module_of(const void* code) {
  const auto search = [](dl_phdr_info* loaded, std::size_t, void* data) {
    Module& wanted = *static_cast<Module*>(data);
    for (const auto& part : std::span(loaded->dlpi_phdr, loaded->dlpi_phnum)) {
      if (wanted.code - (loaded->dlpi_addr + part.p_vaddr) >= part.p_memsz) continue;
      wanted.base = loaded->dlpi_addr;
      wanted.path = loaded->dlpi_name;
      return 1;
    }
    return 0;
  };
  Module module = {.code = reinterpret_cast<std::uintptr_t>(code)};
  dl_iterate_phdr(search, &module);
  return module;
}

Owner find_owner(const void* code) {
  const char* path = module_of(code).path;
  if (path == nullptr) return Owner::library;
  if (path == module_of(python_interpreter()).path) return Owner::python;
  const auto has = [&](const char* part) { return std::strstr(path, part) != nullptr; };
  const auto starts = [&](const char* part) { return std::string_view(path).starts_with(part); };
  if (path == module_of(reinterpret_cast<const void*>(&find_owner)).path) return Owner::cuda;
  if (std::ranges::any_of(std::array{"/libcuda", "/libcupti", "/libdoctor-"}, has)) {
    return Owner::cuda;
  }
  const std::array folders = {"/usr/", "/lib", "/opt/", "/nix/", "linux-vdso"};
  const std::array parts = {
      "-packages/", "/lib/python", "conda",     "mamba",        "/envs/",
      "/libcu",     "/libnv",      "/libnccl",  "/libc10",      "/libtorch",
      "/libgomp",   "/libstdc++",  "/libc.so.", "/cuda_utils.", "/__triton_launcher"};
  const bool is_installed = std::ranges::any_of(folders, starts) || std::ranges::any_of(parts, has);
  return is_installed ? Owner::library : Owner::user;
}

// ---- The call stack ----

struct Frame {
  const void* address;      // Where the call returns to.
  const void* const* slot;  // Where the stack holds that address.
  const void* function;
};

struct Stack {
  const void* top = nullptr;
  std::size_t depth = 0, max_depth = 0;
  std::array<Frame, 32> storage{};
  std::uint32_t answer = 0;

  [[nodiscard]] std::span<const Frame> frames() const { return {storage.data(), depth}; }
  [[nodiscard]] bool is_current(const void* current_top) const {
    return top == current_top &&
           std::ranges::all_of(frames(), [](const Frame& one) { return *one.slot == one.address; });
  }
};

// NOLINTBEGIN(performance-no-int-to-ptr): the unwinder returns addresses as numbers.
_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* data) {
  Stack& stack = *static_cast<Stack*>(data);
  const auto* address = reinterpret_cast<const void*>(_Unwind_GetIP(context));
  const auto* slot = reinterpret_cast<const void* const*>(_Unwind_GetCFA(context)) - 1;
  const auto* function = reinterpret_cast<const void*>(_Unwind_GetRegionStart(context));
  if (address == nullptr) return _URC_END_OF_STACK;
  if (static_cast<const void*>(slot) > stack.top)
    stack.storage[stack.depth++] = {address, slot, function};
  return stack.depth == stack.max_depth ? _URC_END_OF_STACK : _URC_NO_REASON;
}
// NOLINTEND(performance-no-int-to-ptr)

std::array<Stack, 1024> known_stacks;

// Returns question(stack). Unwinding a stack takes several microseconds. But if the return
// addresses are still where they were the last time, it is the same stack, with the same answer.
// (They are at `slot` on x86-64. On other processors, the stack is unwound each time.)
template <class Question>
[[gnu::noinline]] std::uint32_t ask_stack(std::size_t max_depth, const Question& question) {
  constexpr std::size_t tries = 32;
  const void* top = __builtin_frame_address(0);
  const std::size_t first = mixed(0, reinterpret_cast<std::uintptr_t>(top));
  const auto known = [&](std::size_t i) -> Stack& {
    return known_stacks[(first + i) % known_stacks.size()];
  };
  std::size_t i = 0;
  for (const Lock lock; i < tries && known(i).top != nullptr; ++i) {
    if (known(i).is_current(top)) return known(i).answer;
  }
  const Cost cost;
  Stack stack = {.top = top, .max_depth = max_depth};
  _Unwind_Backtrace(add_frame, &stack);
  stack.answer = question(stack);
  const Lock lock;
  known(i < tries ? i : now_ns() % tries) = stack;
  return stack.answer;
}

char program_path[PATH_MAX];
[[gnu::constructor]] void find_the_program() {
  if (readlink("/proc/self/exe", program_path, sizeof program_path - 1) < 0) program_path[0] = 0;
}

constexpr std::uint32_t from_python = 1U << 31;  // Added to a place without frames of the user.

template <Purpose purpose>
std::uint32_t place_of(const Stack& stack) {
  const auto is_cuda = [](const Frame& frame) { return owner_of(frame.address) == Owner::cuda; };
  const auto caller = std::ranges::find_if_not(stack.frames(), is_cuda);
  const bool is_library =
      caller != stack.frames().end() && owner_of(caller->address) == Owner::library;
  const char* library = is_library ? module_of(caller->address).path : nullptr;
  PlaceLine line(purpose, "native", library != nullptr ? library : "");
  std::uint32_t flag = from_python;
  for (const Frame& frame : stack.frames()) {
    if (owner_of(frame.address) == Owner::python) break;
    if (owner_of(frame.address) != Owner::user) continue;
    const Module module = module_of(frame.address);
    // The byte before the return address is in the call itself.
    line.add_frame(module.code - module.base - 1, "",
                   *module.path != 0 ? module.path : program_path);
    flag = 0;
  }
  return line.number() | flag;
}

}  // namespace

// The driver reads a clock very often, so this takes no lock if it knows the address.
Owner owner_of(const void* code) {
  static std::array<std::atomic<std::uint64_t>, 4096> known;
  constexpr std::uint64_t owners = 4;
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  std::atomic<std::uint64_t>& entry = known[mixed(0, address) % known.size()];
  if (const std::uint64_t both = entry; both / owners == address) {
    return static_cast<Owner>(both % owners);
  }
  const Owner owner = find_owner(code);
  entry = address * owners + static_cast<std::uint64_t>(owner);
  return owner;
}

Place native_place() { return ask_stack(16, place_of<Purpose::clock>) & ~from_python; }

bool is_called_by(std::span<void* const> functions) {
  const auto question = [&](const Stack& stack) -> std::uint32_t {
    return std::ranges::any_of(stack.frames(), [&](const Frame& frame) {
      return std::ranges::count(functions, frame.function) > 0;
    });
  };
  return ask_stack(10, question) != 0;
}

void locate_call(std::uint32_t call, void (*report)(std::uint32_t, Place)) {
  const Busy busy;
  const std::uint32_t answer = ask_stack(32, place_of<Purpose::call>);
  report(call, answer & ~from_python);
  if ((answer & from_python) != 0) locate_python_call(call, report);
}

}  // namespace doctor
