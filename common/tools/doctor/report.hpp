// The doctor's report, as text and for a result file.
#pragma once

#include "analysis/findings.hpp"
#include "stopwatch/report/result_files.hpp"

namespace doctor {

std::string report_text(const Diagnosis& diagnosis, bool with_tables);

// Adds the tables, the findings, the notes and what was not checked.
void add_to_result_file(const Diagnosis& diagnosis, stopwatch::RunOutput& output);

// The kernels with the longest total time come first.
std::vector<std::pair<std::string, const Kernel*>> longest_first(const Summary& summary);

}  // namespace doctor
