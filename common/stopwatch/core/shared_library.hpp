// Loads an optional library at run time, so that programs also start where it is missing.
#pragma once

#include <string>

namespace stopwatch {

// The library stays loaded until the program ends.
class SharedLibrary {
 public:
  SharedLibrary() = default;
  // Windows searches only its system folder, where the driver is, unless `searches_path` is set.
  explicit SharedLibrary(const std::string& name, bool searches_path = false);

  [[nodiscard]] bool is_loaded() const { return handle_ != nullptr; }

  // Returns a null pointer if the library or the function is missing.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const;
  void* handle_ = nullptr;
};

}  // namespace stopwatch
