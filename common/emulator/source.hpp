// The text of a source file, with ways to find things in its code and to replace them.
#pragma once

#include <algorithm>
#include <cctype>
#include <map>
#include <string>
#include <vector>

namespace emulator {

class Source {
 public:
  static constexpr std::size_t none = std::string::npos;
  struct Refusal {
    std::ptrdiff_t line;
    std::string what;
  };

  explicit Source(std::string text) : text_(std::move(text)) {
    if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);  // A byte-order mark.
    code_ = text_;
    for (std::size_t at = 0; at < code_.size();) {
      const std::size_t end = std::min(end_of_comment_or_literal(at), code_.size());
      const char blank = code_[at] == '/' ? ' ' : '$';
      for (std::size_t i = at; i < end; ++i) code_[i] = code_[i] == '\n' ? '\n' : blank;
      at = std::max(end, at + 1);
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  // The text with comments replaced by spaces, and literals replaced by $.
  [[nodiscard]] const std::string& code() const { return code_; }

  static bool in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  }
  [[nodiscard]] std::string word_at(std::size_t at) const {
    std::size_t end = at;
    while (end < code_.size() && in_word(code_[end])) ++end;
    return code_.substr(at, end - at);
  }
  [[nodiscard]] std::vector<std::size_t> places_of(const std::string& word) const {
    std::vector<std::size_t> places;
    for (std::size_t at = code_.find(word); at != none; at = code_.find(word, at + 1)) {
      if ((at == 0 || !in_word(code_[at - 1])) && word_at(at) == word) places.push_back(at);
    }
    return places;
  }

  [[nodiscard]] bool is_in_macro(std::size_t at) const {
    std::size_t line = code_.rfind('\n', at) + 1;
    const auto continues = [&] {
      return line > 1 && code_[line - (code_[line - 2] == '\r' && line > 2 ? 3 : 2)] == '\\';
    };
    while (continues()) line = code_.rfind('\n', line - 2) + 1;
    return code_[skip(line)] == '#';
  }
  // False at the top level of the file, of a namespace, or of extern "C".
  [[nodiscard]] bool is_in_function(std::size_t at) const {
    for (int depth = 0; at-- > 1;) {
      depth += code_[at] == '}' ? 1 : code_[at] == '{' ? -1 : 0;
      if (depth >= 0) continue;
      const std::size_t start = code_.find_last_of(";{}", at - 1) + 1;
      return code_.find("namespace", start) > at && code_[skip_back(at) - 1] != '$';
    }
    return false;
  }

  // These skip white space, forward and backward.
  [[nodiscard]] std::size_t skip(std::size_t at) const {
    return std::min(code_.find_first_not_of(" \t\r\n\\", at), code_.size());
  }
  [[nodiscard]] std::size_t skip_back(std::size_t at) const {
    return at == 0 ? 0 : code_.find_last_not_of(" \t\r\n\\", at - 1) + 1;
  }

  // The next position. If `at` opens a bracket, the position after the matching bracket.
  [[nodiscard]] std::size_t next(std::size_t at, bool angles = false) const {
    if (code_.compare(at, 2, "<<") == 0) return at + 2;
    const std::size_t kind = std::string_view(angles ? "([{<" : "([{").find(code_[at]);
    if (kind == none) return at + 1;
    std::size_t end = at + 1;
    while (end < code_.size() && code_[end] != ")]}>"[kind]) end = next(end, kind == 3);
    if (end >= code_.size()) refuse(at, "find where this bracket closes");
    return end + 1;
  }
  // The opening bracket that matches the ), ] or > at `close`.
  [[nodiscard]] std::size_t opening(std::size_t close) const {
    const char open = code_[close] == ')' ? '(' : code_[close] == ']' ? '[' : '<';
    for (std::size_t at = close; at-- > 0;) {
      if (code_[at] == open) return at;
      if (code_[at] == ')' || code_[at] == ']' || code_[at] == code_[close]) at = opening(at);
    }
    refuse(close, "find where this bracket opens");
  }

  [[noreturn]] void refuse(std::size_t at, const std::string& what) const {
    throw Refusal{1 + lines_in(0, at), what};
  }

  // Positions always refer to the original text. A replacement keeps the line numbers.
  void replace(std::size_t from, std::size_t to, const std::string& with) {
    edits_.insert({{from, to}, with + std::string(lines_in(from, to), '\n')});
  }
  [[nodiscard]] std::string rewritten() const {
    std::string result;
    std::size_t done = 0;
    for (const auto& [range, with] : edits_) {
      result += text_.substr(done, range.first - done) + with;
      done = range.second;
    }
    return result + text_.substr(std::min(done, text_.size()));
  }

 private:
  [[nodiscard]] std::ptrdiff_t lines_in(std::size_t from, std::size_t to) const {
    return std::count(text_.data() + from, text_.data() + std::min(to, text_.size()), '\n');
  }

  // Where the comment or literal that starts at `at` ends, or `at` if none starts there.
  [[nodiscard]] std::size_t end_of_comment_or_literal(std::size_t at) const {
    const auto after = [&](const std::string& mark) {
      return std::min(text_.find(mark, at + 2), text_.size()) + mark.size();
    };
    const std::string_view rest = std::string_view(text_).substr(at);
    if (rest.starts_with("//")) return after("\n");
    if (rest.starts_with("/*")) return after("*/");
    if (rest.starts_with("R\""))
      return after(")" + std::string(rest.substr(2, rest.find('(') - 2)) + '"');
    const bool in_number =
        at > 0 && std::isxdigit(static_cast<unsigned char>(text_[at - 1])) != 0;  // 1'000
    if (rest[0] != '"' && (rest[0] != '\'' || in_number)) return at;
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n')
      end += rest[end] == '\\' ? 2 : 1;
    return at + end + 1;
  }

  std::string text_, code_;
  std::multimap<std::pair<std::size_t, std::size_t>, std::string> edits_;
};

}  // namespace emulator
