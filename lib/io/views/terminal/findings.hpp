// Terminal output for findings.
#pragma once

#include "lib/io/views/terminal/layout.hpp"
#include "lib/report/finding.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// One line that says whether a fault was found.
std::string health_line(std::span<const Finding> findings, const Style& style);
// The message, followed unless `brief` by the evidence, the cost and the advice.
std::string render_finding(const Finding& finding, const Style& style, bool brief = false);

// What `doctor` prints.
std::string render_diagnosis(const DeviceReport& cpu, std::span<const Finding> findings,
                             const Style& style);

}  // namespace cubeprobe::views
