// Measures two choices in pairs of samples, until it is known whether one is slower.
#pragma once

#include "lib/base/stats/paired.hpp"
#include "lib/measure/sampler.hpp"

namespace cubeprobe {

// Ends by `deadline` on the sampler's clock, but takes at least one pair. Nothing if either choice
// failed.
std::optional<stats::PairedShift> compare_in_pairs(Sampler& sampler, Choice reference,
                                                   Choice candidate, stats::PairedQuestion question,
                                                   const std::function<Seconds()>& deadline,
                                                   std::uint32_t seed);

}  // namespace cubeprobe
