// Decides when a soak gives memory back, so that no other program is killed or swapped for its
// sake.
#pragma once

#include <optional>

#include "lib/base/units.hpp"

namespace cubeprobe::probes::soak {

struct MemoryState {
  std::optional<Bytes> free;  // What the machine and the process's control groups have available.
  Bytes swapped = 0;          // The process's own memory that is in swap.
  Bytes resident = 0;         // And that which is not.
};

MemoryState read_memory_state();

class MemoryPressure {
 public:
  // `before` is the state before any of the soak's `footprint` is filled.
  MemoryPressure(Bytes footprint, const MemoryState& before);

  // Whether other programs have taken over half of the memory that the soak meant to leave them.
  [[nodiscard]] bool is_short(const MemoryState& now) const;
  // How much to give back. `passes` counts those over the soak's memory, each of which brings it
  // all back from swap.
  Bytes to_release(const MemoryState& now, double passes);
  [[nodiscard]] bool has_swapped() const { return passes_at_swap_.has_value(); }

 private:
  Bytes least_free_;
  Bytes most_swapped_;
  std::optional<double> passes_at_swap_;
};

}  // namespace cubeprobe::probes::soak
