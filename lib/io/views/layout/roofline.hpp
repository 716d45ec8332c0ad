// Rooflines: of each device in a report, and of a user's kernel.
#pragma once

#include "lib/io/views/document/document.hpp"
#include "lib/report/ceiling.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// A chart for each device that has results which name a roof.
std::vector<Chart> rooflines_of(const Report& report);

// What `ceiling` says: the bound in words, the limits, and the kernel on its roofline.
Document ceiling_document(const Ceiling& ceiling, const std::string& machine,
                          const std::string& created_at);

}  // namespace cubeprobe::views
