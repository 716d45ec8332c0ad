#include "lib/report/roll.hpp"

#include <algorithm>

namespace cubeprobe {

ExitCode Roll::exit_code() const {
  if (nodes.empty()) return ExitCode::unavailable;
  const NodeOutcome worst = std::ranges::max(nodes, {}, &RollEntry::status).status;
  if (worst > NodeOutcome::inconclusive) return ExitCode::hardware_fault;
  if (!problem.empty()) return ExitCode::unavailable;
  return worst == NodeOutcome::inconclusive ? ExitCode::inconclusive : ExitCode::ok;
}

}  // namespace cubeprobe
