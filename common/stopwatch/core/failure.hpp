// Describes the exception that is being handled.
#pragma once

#include <string>

namespace stopwatch::detail {

// Call it inside a catch block. It accepts anything that can be thrown, including `throw "text"`.
std::string current_error_text();

// `error` is the message for an invalid launch, which lists every launch limit. If the driver's log
// names the limit that was exceeded, the result has that cause instead of the list.
std::string with_logged_cause(const std::string& error, const std::string& log);

}  // namespace stopwatch::detail
