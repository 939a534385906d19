// main() for every check program. It runs doctest, and exits with 77 if a test case was skipped.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "skipping.hpp"

namespace {

bool ran_a_case = false;
bool skipped_a_case = false;

// The console reporter, extended to record whether any test case matched the filter.
struct NotingReporter : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;
  void test_case_start(const doctest::TestCaseData& data) override {
    ran_a_case = true;
    ConsoleReporter::test_case_start(data);
  }
};
REGISTER_REPORTER("noting", 1, NotingReporter);

}  // namespace

void testing::skip(const std::string& what_it_needs) {
  std::cout << "Skipped: checks that need " << what_it_needs << ".\n";
  skipped_a_case = true;
}

int main(int argc, char** argv) {
  doctest::Context context;
  context.addFilter("reporters", "noting");
  context.applyCommandLine(argc, argv);
  if (context.run() != 0) return 1;
  if (!ran_a_case && !context.shouldExit()) {
    std::cout << "No test case has that name. --list-test-cases prints the names.\n";
    return 1;
  }
  return skipped_a_case ? 77 : 0;
}
