// The best that a machine has shown, from which `ceiling` builds its bounds.
//
// No sweep is sure to see a small guest's best placement. So its bounds also allow for the host
// putting each half of its vCPUs on cores, a last-level cache and a link to memory of their own.
#pragma once

#include "lib/report/calibration.hpp"

namespace cubeprobe {

// The entry's highest rate, or its shortest time.
double best_of(const CacheEntry& entry, const Machine& machine);

// The best rate at this working set or any larger one. `private_bytes` is what the caches of
// the workers' own cores hold.
double best_rate_at(const CacheEntry& entry, const Series& hot_curve, const Machine& machine,
                    Bytes working_set, Bytes private_bytes);

}  // namespace cubeprobe
