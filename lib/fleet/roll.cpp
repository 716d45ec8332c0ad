#include "lib/fleet/roll.hpp"

#include <algorithm>

namespace cubeprobe {

ExitCode Roll::exit_code() const {
  if (nodes.empty()) return ExitCode::unavailable;
  const Attendance worst = std::ranges::max(nodes, {}, &RollEntry::status).status;
  if (worst > Attendance::inconclusive) return ExitCode::hardware_fault;
  if (!problem.empty()) return ExitCode::unavailable;
  return worst == Attendance::inconclusive ? ExitCode::inconclusive : ExitCode::ok;
}

}  // namespace cubeprobe
