// Shortens the names of functions. That of a template kernel can be thousands of characters long.
#pragma once

#include <map>
#include <set>
#include <string>

namespace doctor {

// Leaves out the return type, the template arguments and the parameters.
std::string bare_name(const std::string& name);

// Gives each name a short one. They are all different.
std::map<std::string, std::string> short_names(const std::set<std::string>& names);

}  // namespace doctor
