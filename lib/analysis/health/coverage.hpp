// Which parts of a machine its system files and NVML give enough of to look for faults in.
#pragma once

#include <string>
#include <vector>

#include "lib/report/report.hpp"

namespace cubeprobe::health {

// Each has names such as "memory channels".
struct Coverage {
  std::vector<std::string> checked;
  std::vector<std::string> not_checked;
};

// The report's first device must be the CPU.
Coverage coverage_of(const Report& report);

}  // namespace cubeprobe::health
