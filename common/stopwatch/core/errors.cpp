#include "stopwatch/core/errors.cuh"

#include "stopwatch/core/driver.hpp"

namespace stopwatch::detail {

std::string current_error_text() {
  try {
    throw;
  } catch (const CudaError& error) {
    return with_logged_cause(error.what(), new_driver_log());
  } catch (const std::bad_alloc&) {
    return "too little host memory for this size. Use a smaller size";
  } catch (const std::exception& error) {
    return error.what();
  } catch (const char* text) {
    return text;
  } catch (const std::string& text) {
    return text;
  } catch (...) {
    return "the code threw an exception that is not a std::exception";
  }
}

// A failed call logs its cause, if it has one, and then "Returning 1 (...) from cuLaunchKernel".
std::string with_logged_cause(const std::string& error, const std::string& log) {
  const std::size_t list = error.find(". A launch takes");
  std::string cause, previous;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t level = line.find("[E] ");
    if (level == std::string::npos) continue;
    line.erase(0, level + 4);
    const bool ends_call = line.starts_with("Returning ");
    if (ends_call && line.find("cuLaunch") != std::string::npos) cause = previous;
    previous = ends_call ? "" : line;
  }
  if (list == std::string::npos || cause.empty()) return error;
  return error.substr(0, list) + ". The driver says: " + cause;
}

}  // namespace stopwatch::detail
