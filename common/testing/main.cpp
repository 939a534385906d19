// main() for every check program. It runs doctest, and exits with 77 if a test case was skipped.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>
#include <map>
#include <span>
#include <vector>

#include "skipping.hpp"

namespace {

bool ran_a_case = false;
bool skipped_a_case = false;

using Cases = std::span<const doctest::TestCaseData*>;

std::vector<testing::FirstLine>& first_lines() {
  static std::vector<testing::FirstLine> noted;
  return noted;
}

// The case that contains a line is the last one that starts before it in the same file.
const doctest::TestCaseData* case_of(const testing::FirstLine& first_line, Cases cases) {
  const doctest::TestCaseData* found = nullptr;
  for (const doctest::TestCaseData* one : cases) {
    if (one->m_file != first_line.file || one->m_line > first_line.line) continue;
    if (found == nullptr || one->m_line > found->m_line) found = one;
  }
  return found;
}

// Prints one line per case, for cmake/ListCases.cmake: its name and, in a program for the emulator,
// the macro of its first line and that macro's words. Tabs separate them.
void list(Cases cases) {
  std::map<const doctest::TestCaseData*, std::string> details;
  for (const testing::FirstLine& line : first_lines()) {
    details[case_of(line, cases)] = std::string("\t") + line.macro + '\t' + line.words;
  }
  for (const doctest::TestCaseData* one : cases) std::cout << one->m_name << details[one] << '\n';
}

// The console reporter, extended to list the cases, to record whether any matched the filter, and
// to describe a failure in one line.
struct NotingReporter : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;
  void report_query(const doctest::QueryData& query) override {
    if (!opt.list_test_cases) return ConsoleReporter::report_query(query);
    list({query.data, query.num_data});
  }
  void test_case_start(const doctest::TestCaseData& data) override {
    ran_a_case = true;
    ConsoleReporter::test_case_start(data);
  }
  void log_assert(const doctest::AssertData& check) override {
    // Most checks compare an error message with "". That message is then the whole cause.
    const std::string values = check.m_decomp.c_str();
    if (check.m_failed && values.ends_with(" == ")) {
      logTestStart();
      return print_failure(values.substr(0, values.rfind(" == ")));
    }
    ConsoleReporter::log_assert(check);
    if (!check.m_failed) return;
    const std::string code =
        std::string(doctest::assertString(check.m_at)) + '(' + check.m_expr + ") does not hold";
    print_failure(values.empty() ? code : code + ", with the values " + values);
  }
  void test_case_exception(const doctest::TestCaseException& exception) override {
    ConsoleReporter::test_case_exception(exception);
    print_failure(exception.error_string.c_str());
  }

  // Prints the line that runners/checks.cpp ends on: each active INFO, and then the cause.
  void print_failure(const std::string& cause) {
    s << "Failed: ";
    for (int k = 0; k < get_num_active_contexts(); ++k) {
      get_active_contexts()[k]->stringify(&s);
      s << ", ";
    }
    s << cause << '\n';
  }
};
REGISTER_REPORTER("noting", 1, NotingReporter);

}  // namespace

bool testing::note(const FirstLine& first_line) {
  first_lines().push_back(first_line);
  return true;
}

void testing::skip(const std::string& what_it_needs) {
  std::cout << "Skipped: checks that need " << what_it_needs << ".\n";
  skipped_a_case = true;
}

int main(int argc, char** argv) {
  doctest::Context context;
  context.addFilter("reporters", "noting");
  context.setOption("abort-after", "1");
  context.applyCommandLine(argc, argv);
  if (context.run() != 0) return 1;
  if (!ran_a_case && !context.shouldExit()) {
    std::cout << "No test case has that name. --list-test-cases prints the names.\n";
    return 1;
  }
  return skipped_a_case ? 77 : 0;
}
