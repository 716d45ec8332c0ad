// What is said about results beside their figures.
#pragma once

#include <span>

#include "lib/io/views/document/document.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// Each reason for which results failed.
List failures_of(std::span<const Result> results);
// How results were disturbed, their warnings, and why some were skipped. If `brief`, each names
// only a few results, and those that the machine can't have are not mentioned.
List warnings_of(const Report& report, bool brief = false);
// Explains the notation of the results' tables.
std::vector<std::string> legend_of(std::span<const Result> results);

// Where a guest's host had put the vCPUs. Empty if the report doesn't say.
std::string placement_sentence(const Report& report);

}  // namespace cubeprobe::views
