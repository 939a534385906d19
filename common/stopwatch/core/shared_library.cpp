#include "stopwatch/core/shared_library.hpp"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace stopwatch {

SharedLibrary::SharedLibrary(const std::string& name, [[maybe_unused]] bool searches_path) {
#ifdef _WIN32
  handle_ = LoadLibraryExA(name.c_str(), nullptr, searches_path ? 0 : LOAD_LIBRARY_SEARCH_SYSTEM32);
#else
  handle_ = dlopen(name.c_str(), RTLD_NOW);
#endif
}

void* SharedLibrary::address_of(const char* name) const {
  if (!is_loaded()) return nullptr;
#ifdef _WIN32
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
#else
  return dlsym(handle_, name);
#endif
}

}  // namespace stopwatch
