// What is said about results beside their figures.
#pragma once

#include <span>

#include "lib/io/views/document/document.hpp"
#include "lib/report/finding.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// Each reason for which results failed.
List failures_of(std::span<const Result> results);
// How results were disturbed, their warnings, and why some were skipped.
List warnings_of(const Report& report);
// All the doubts of a report in one paragraph. It is empty if there are none.
Text doubts_summary(const Report& report);
// The warnings that `doubts_summary` doesn't stand for, each with only a few results' names, and
// the results that the system kept from being measured.
List brief_warnings_of(const Report& report);
// Explains the notation of the results' tables.
std::vector<std::string> legend_of(std::span<const Result> results);

// How the read compares with other machines'. Empty if that is not known, or a finding says it.
std::string usual_sentence(const Report& report, std::span<const Finding> findings);
// The threads that `get threads` would advise from this report. Empty if it can't say.
std::string threads_sentence(const Report& report);

// Where a guest's host had put the vCPUs. Empty if the report doesn't say. If `brief`, it only
// names the figures that are from another placement than the rest.
std::string placement_sentence(const Report& report, bool brief);

}  // namespace cubeprobe::views
