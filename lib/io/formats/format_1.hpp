// Fills in the fields that reports of the first release (format 1) lack. That release's probes are
// fixed, so this can go by their names. A new probe describes its own results.
#pragma once

#include "lib/report/report.hpp"

namespace cubeprobe::formats {

// Empty for a probe that the first release did not have.
Description description_in_format_1(const ResultId& id);
bool is_wrong_result_in_format_1(std::string_view reason);

}  // namespace cubeprobe::formats
