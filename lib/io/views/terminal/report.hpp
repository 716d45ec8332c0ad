// Terminal output for a report: the main figures first, then the details, then the warnings.
#pragma once

#include <string>

#include "lib/io/views/terminal/layout.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// The whole report.
std::string render_report(const Report& report, const Style& style);

// The device's headline, and for a CPU what the system says of its machine.
std::string report_heading(const DeviceReport& device, const Style& style);

// A paragraph for each failure, warning and reason to skip. If `brief`, there are none for skips,
// and a warning names only a few of its results.
std::vector<std::string> doubt_paragraphs(std::span<const Result> results, const Style& style,
                                          bool brief);
// The failures and warnings after a blank line, or nothing if there are none.
std::string render_doubts(std::span<const Result> results, const Style& style);

}  // namespace cubeprobe::views
