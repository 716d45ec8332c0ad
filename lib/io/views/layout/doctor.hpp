// What `doctor` prints: how much it could check, what it found, and what to run next.
#pragma once

#include "lib/io/views/document/document.hpp"
#include "lib/report/finding.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// The report has no results. Its first device is the CPU, and any others are GPUs.
Document doctor_document(const Report& report, std::span<const Finding> findings);

}  // namespace cubeprobe::views
