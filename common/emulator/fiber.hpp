// A fiber is a call stack that runs until it switches to another fiber. A check passes millions of
// barriers, which would take minutes with real threads.
#pragma once

#include <cstddef>

#ifdef _WIN32
#include <windows.h>
#else
#include <ucontext.h>

#include <memory>
#endif

namespace emulator {

class Fiber {
 public:
  static constexpr std::size_t stack_bytes = 256 << 10;

#ifdef _WIN32
  Fiber() : handle_(ConvertThreadToFiber(nullptr)) {}
  explicit Fiber(void (*code)())
      : handle_(CreateFiberEx(0, stack_bytes, 0, enter, reinterpret_cast<void*>(code))) {}
  void switch_to(Fiber& next) { SwitchToFiber(next.handle_); }

 private:
  static void WINAPI enter(void* code) { reinterpret_cast<void (*)()>(code)(); }
  void* handle_;
#else
  Fiber() = default;  // The stack that is running now.
  explicit Fiber(void (*code)()) : stack_(new char[stack_bytes]) {
    getcontext(&context_);
    context_.uc_stack.ss_sp = stack_.get();
    context_.uc_stack.ss_size = stack_bytes;
    makecontext(&context_, code, 0);
  }

  // This does the same as swapcontext, which would make AddressSanitizer print a warning and
  // clear the stack's guard zones.
  void switch_to(Fiber& next) {
    volatile bool is_back = false;
    getcontext(&context_);
    if (is_back) return;
    is_back = true;
    setcontext(&next.context_);
  }

 private:
  ucontext_t context_{};
  std::unique_ptr<char[]> stack_;
#endif
};

}  // namespace emulator
