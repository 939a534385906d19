#include "names.hpp"

#include <algorithm>
#include <vector>

namespace doctor {
namespace {

// Leaves out the middle, because similar names often differ at their ends.
std::string cut(const std::string& name, std::size_t width) {
  if (name.size() <= width) return name;
  const auto whole = [&](std::size_t at) {
    while (at > 0 && (name[at] & 0xC0) == 0x80) --at;  // This byte continues a UTF-8 character.
    return at;
  };
  return name.substr(0, whole(width * 2 / 3)) + "..." + name.substr(whole(name.size() - width / 4));
}

std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words(1);
  for (const char c : name) {
    if (std::string_view("<>(){}[],:*& #").find(c) == std::string_view::npos) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

// The word of `name` that the fewest of `all` have. Of several, it is the longest.
std::string rarest_word(const std::string& name, const std::vector<std::string>& all) {
  std::map<std::string, int> names_with;
  for (const std::string& other : all) {
    const std::vector<std::string> words = words_of(other);
    for (const std::string& word : std::set(words.begin(), words.end())) ++names_with[word];
  }
  return std::ranges::min(words_of(name.substr(name.find('<') + 1)), {},
                          [&](const std::string& word) {
                            return std::tuple(word.empty(), names_with[word], -std::ssize(word));
                          });
}

}  // namespace

std::string bare_name(const std::string& name) {
  std::string bare;
  int depth = 0;
  for (const char c : name) {
    if (c == '<' || c == '(' || c == '[') ++depth;
    if (depth == 0) bare += c;
    if ((c == '>' || c == ')' || c == ']') && depth > 0) --depth;
  }
  while (bare.ends_with(" ") || bare.ends_with(" const")) bare.erase(bare.rfind(' '));
  return bare.substr(bare.rfind(' ') + 1);
}

std::map<std::string, std::string> short_names(const std::set<std::string>& names) {
  constexpr std::size_t width = 40;
  std::map<std::string, std::vector<std::string>> groups;
  for (const std::string& name : names) {
    const std::string bare = bare_name(name);
    groups[name.ends_with(" copy") ? name : cut(bare.substr(bare.rfind(':') + 1), width)].push_back(
        name);
  }
  std::map<std::string, std::string> result;
  for (const auto& [base, group] : groups) {
    std::map<std::string, int> uses;
    for (const std::string& name : group) {
      std::string text = base;
      if (name.ends_with('>')) {
        text += "<" + cut(rarest_word(name, group), width) + ">";
      }
      const int number = ++uses[text];
      result[name] = number == 1 ? text : text + " #" + std::to_string(number);
    }
  }
  return result;
}

}  // namespace doctor
