// Groups nodes into twins: nodes of the same model and workload, which should be equally fast.
#pragma once

#include "lib/analysis/observations/matching.hpp"

namespace cubeprobe::fleet {

// Fewer nodes than this can't give a reliable estimate of their spread.
inline constexpr std::size_t fewest_twins = 5;

struct Twins {
  RunKind kind;
  const Run* usual = nullptr;  // One node with the group's most common hardware.
  Runs typical;                // The nodes with that usual hardware.
  Runs with_less;              // The nodes with less hardware.
  Runs richer;                 // The nodes with more, if too few to form their own group.
  std::size_t with_more = 0;   // Counts nodes with more hardware, in this group or another.

  [[nodiscard]] Runs all() const;
};

// Returns the largest group first. A node with less than the usual hardware stays in its group,
// since it may have lost some. `fewest_twins` or more with extra hardware form a separate group.
std::vector<Twins> find_twins(const Runs& nodes, const std::string& group_label);

}  // namespace cubeprobe::fleet
