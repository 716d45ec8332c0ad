// The `compute` probe: the peak rate of multiply-adds on each type, with no memory traffic.
#pragma once

#include "probes/probe.hpp"

namespace cubeprobe {

inline constexpr std::array computed_types{ElementType::f32, ElementType::f64, ElementType::f16,
                                           ElementType::bf16, ElementType::i8};

}  // namespace cubeprobe
