#include "probes/soak/memory_pressure.hpp"

#include <algorithm>

#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/limits.hpp"

namespace cubeprobe::probes::soak {

MemoryState read_memory_state() {
  const std::string status = read_system_file("/proc/self/status");
  return {read_free_memory(), bytes_in_table(status, "VmSwap").value_or(0),
          bytes_in_table(status, "RssAnon").value_or(0)};
}

MemoryPressure::MemoryPressure(Bytes footprint, const MemoryState& before)
    // A small soak is not what makes a machine run short.
    : least_free_(
          std::min((std::max(before.free.value_or(0), footprint) - footprint) / 2, footprint / 10)),
      // The process's other memory may go to swap while nothing is short.
      most_swapped_(before.swapped + before.resident + std::max(footprint / 50, 4 * mib)) {}

bool MemoryPressure::is_short(const MemoryState& now) const {
  return now.free && *now.free < least_free_;
}

Bytes MemoryPressure::to_release(const MemoryState& now, double passes) {
  Bytes bytes = is_short(now) ? 2 * least_free_ - now.free.value_or(0) : 0;
  if (now.swapped > most_swapped_ && (!passes_at_swap_ || passes >= *passes_at_swap_ + 1)) {
    passes_at_swap_ = passes;
    bytes = std::max(bytes, now.swapped);
  }
  return bytes;
}

}  // namespace cubeprobe::probes::soak
