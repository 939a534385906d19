// Reads the call stack of Python 3.9 or later. It changes nothing in the interpreter, so it also
// works with `python -I`, and under any name that the program gives to time.time.
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "places.hpp"

// These are weak, so their addresses are null in a program that is not Python.
extern "C" {
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] int PyGILState_Check();
[[gnu::weak]] int Py_AddPendingCall(int (*function)(void*), void* argument);
[[gnu::weak]] void Py_IncRef(void* object);
[[gnu::weak]] void Py_DecRef(void* object);
[[gnu::weak]] void* PyErr_Occurred();
[[gnu::weak]] void PyErr_Clear();
[[gnu::weak]] void* PyEval_GetFrame();
[[gnu::weak]] void* PyFrame_GetBack(void* frame);
[[gnu::weak]] void* PyFrame_GetCode(void* frame);
[[gnu::weak]] int PyFrame_GetLineNumber(void* frame);
[[gnu::weak]] int PyFrame_GetLasti(void* frame);  // From Python 3.11.
[[gnu::weak]] void* PyImport_GetModuleDict();
[[gnu::weak]] void* PyDict_GetItemString(void* dictionary, const char* key);
[[gnu::weak]] void* PyObject_GetAttrString(void* object, const char* name);
[[gnu::weak]] void* PyCFunction_GetFunction(void* function);
[[gnu::weak]] long PyLong_AsLong(void* number);
[[gnu::weak]] const char* PyUnicode_AsUTF8(void* text);
}

namespace doctor {
namespace {

bool may_use_python() {
  return Py_IsInitialized() != 0 && PyGILState_Check() != 0 && PyErr_Occurred() == nullptr;
}

// The text lives as long as `code` does.
const char* text_of(void* code, const char* attribute) {
  void* value = PyObject_GetAttrString(code, attribute);
  const char* text = PyUnicode_AsUTF8(value);
  Py_DecRef(value);
  PyErr_Clear();
  return text != nullptr ? text : "?";
}

enum Kind : std::uint8_t {
  user,
  wrapper,    // It reads the clock, or records an event, only because its caller asked for that.
  benchmark,  // A library that times the user's code.
  library
};

Kind kind_of(void* code) {
  const std::uint64_t key = mixed(1, reinterpret_cast<std::uintptr_t>(code));
  if (const auto known = remembered(key)) return static_cast<Kind>(*known);
  const char* file = text_of(code, "co_filename");
  const std::string_view function = text_of(code, "co_name");
  const auto has = [&](const char* part) { return std::strstr(file, part) != nullptr; };
  Kind kind = user;
  if (has("-packages/") || has("/lib/python") || has("/lib64/python") || has("<frozen ") ||
      has("/torchinductor_")) {
    kind = has("/utils/benchmark/") ? benchmark : library;
    if (has("/timeit.py") || function.starts_with("record") || function.ends_with("elapsed_time")) {
      kind = wrapper;
    }
  }
  Py_IncRef(code);  // Otherwise other code could later get the same address.
  remember(key, kind);
  return kind;
}

// Calls visit(frame, code, kind) from the running function outward, until that returns false.
template <class Visit>
void walk_frames(const Visit& visit) {
  void* frame = PyEval_GetFrame();
  Py_IncRef(frame);
  while (frame != nullptr) {
    void* code = PyFrame_GetCode(frame);
    void* caller = visit(frame, code, kind_of(code)) ? PyFrame_GetBack(frame) : nullptr;
    Py_DecRef(code);
    Py_DecRef(frame);
    frame = caller;
  }
}

// Two reads in one line have different positions.
long position_in(void* frame) {
  if (PyFrame_GetLasti != nullptr) return PyFrame_GetLasti(frame);
  void* number = PyObject_GetAttrString(frame, "f_lasti");
  const long position = number != nullptr ? PyLong_AsLong(number) : 0;
  Py_DecRef(number);
  PyErr_Clear();
  return position;
}

Place current_place(Purpose purpose) {
  constexpr int max_frames = 4;
  int frames = 0;
  void* called_library = nullptr;
  std::uint64_t key = 2 + static_cast<std::uint64_t>(purpose);
  walk_frames([&](void* frame, void* code, Kind kind) {
    if (kind >= benchmark && frames == 0) called_library = code;
    if (kind == user) {
      key = mixed(mixed(key, reinterpret_cast<std::uintptr_t>(code)), position_in(frame));
      ++frames;
    }
    return frames < max_frames;
  });
  key = mixed(key, reinterpret_cast<std::uintptr_t>(called_library));
  if (const auto known = remembered(key)) return *known;

  const Cost cost;
  PlaceLine line(purpose, "python",
                 called_library != nullptr ? text_of(called_library, "co_filename") : "");
  frames = 0;
  walk_frames([&](void* frame, void* code, Kind kind) {
    if (kind != user) return true;
    line.add_frame(PyFrame_GetLineNumber(frame), text_of(code, "co_name"),
                   text_of(code, "co_filename"));
    return ++frames < max_frames;
  });
  const Place place = line.add();
  remember(key, place);
  return place;
}

// Python also reads the monotonic clock for its own purposes, such as locks, sleep and cProfile.
bool is_in_time_module() {
  constexpr std::array names = {"perf_counter", "perf_counter_ns", "monotonic",
                                "monotonic_ns", "clock_gettime",   "clock_gettime_ns"};
  static std::array<void*, names.size()> functions;  // The GIL protects this.
  if (functions[0] == nullptr) {
    void* module = PyDict_GetItemString(PyImport_GetModuleDict(), "time");
    if (module == nullptr) return false;
    std::ranges::transform(names, functions.begin(), [&](const char* name) {
      void* function = PyObject_GetAttrString(module, name);
      void* address = function != nullptr ? PyCFunction_GetFunction(function) : nullptr;
      Py_DecRef(function);
      PyErr_Clear();
      return address;
    });
  }
  return is_called_by(functions);
}

}  // namespace

const void* python_interpreter() { return reinterpret_cast<const void*>(PyFrame_GetBack); }

Place python_clock_place(bool is_monotonic) {
  if (!may_use_python() || (is_monotonic && !is_in_time_module())) return 0;
  Kind reader = library;
  walk_frames([&](void*, void*, Kind kind) {
    reader = kind;
    return false;
  });
  return reader == user || reader == benchmark ? current_place(Purpose::clock) : 0;
}

// PyTorch and CuPy release the GIL during a CUDA call, and waiting for it here could deadlock.
// So the interpreter is asked to call back when it runs again. It does that in the main thread
// only.
void locate_python_call(std::uint32_t call, void (*report)(std::uint32_t, Place)) {
  static std::array<std::uint32_t, 1024> waiting_calls;
  static std::size_t count = 0;
  static decltype(report) report_later = nullptr;
  if (python_interpreter() == nullptr || Py_IsInitialized() == 0) return;
  if (may_use_python()) return report(call, current_place(Purpose::call));
  if (this_thread() != static_cast<std::uint32_t>(getpid())) return;

  const auto call_back = [](void*) {
    const Busy busy;
    const Place place = may_use_python() ? current_place(Purpose::call) : 0;
    for (std::size_t i = 0; i < count; ++i) report_later(waiting_calls[i], place);
    count = 0;
    return 0;
  };
  report_later = report;
  if (count == 0 && Py_AddPendingCall(call_back, nullptr) != 0) return;
  if (count < waiting_calls.size()) waiting_calls[count++] = call;
}

}  // namespace doctor
