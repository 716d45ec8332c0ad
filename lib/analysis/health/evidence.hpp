// Which measurements may be held against the hardware.
#pragma once

#include <algorithm>

#include "lib/report/report.hpp"

namespace cubeprobe::health {

// The result's figures, unless other work, a quota, misplaced pages or a brief measurement could
// explain a low one. Then, or if there is no such result, null.
inline const Figures* undisturbed(const Report& report, std::string_view id) {
  constexpr std::size_t fewest_samples = 3;
  const auto result = std::ranges::find(report.results, id, &Result::id);
  if (result == report.results.end()) return nullptr;
  const std::optional<Figures>& figures = result->figures;
  const bool sound = figures && !figures->busy && !figures->throttled &&
                     figures->samples >= fewest_samples &&
                     figures->remote_share.value_or(0) <= most_remote_share;
  return sound ? &*figures : nullptr;
}

// A guest shares its cores and memory with others that it can't see, so its figures vary widely.
inline bool is_guest(const DeviceReport& cpu) {
  return cpu.platform && cpu.platform->hypervisor;
}
// Reports of format 1 don't say, and so are neither.
inline bool is_bare_metal(const DeviceReport& cpu) {
  return cpu.platform && !cpu.platform->hypervisor;
}

}  // namespace cubeprobe::health
