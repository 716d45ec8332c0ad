// Finds how many workers an ordinary program needs: one whose loop is not tuned, and which gives
// each worker an equal part of its data.
#pragma once

#include <span>

#include "lib/measure/sampler.hpp"

namespace cubeprobe {

// The fewest of `counts`, which ascend, at which the variant comes close to its best. Nothing if
// `most` was too short to tell.
std::optional<std::size_t> plain_loop_knee(Sampler& sampler, std::size_t variant,
                                           std::span<const std::size_t> counts, Seconds most,
                                           std::uint32_t seed);

}  // namespace cubeprobe
