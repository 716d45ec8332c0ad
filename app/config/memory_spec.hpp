// Parses --memory-spec: a description of the installed memory, which gives its peak bus rate.
#pragma once

#include <string_view>

#include "probes/engine/request.hpp"

namespace cubeprobe::app {

// Accepts "8xDDR5-4800"; "8xLPDDR5X-8533/32", with the bits per channel where the kind doesn't fix
// them; or just the rate, "307GB/s". Throws UsageError.
probes::MemorySpec parse_memory_spec(std::string_view text);

}  // namespace cubeprobe::app
