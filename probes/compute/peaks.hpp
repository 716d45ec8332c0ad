// The `compute` probe: the peak rate of multiply-adds on each type, with no memory traffic.
#pragma once

#include "probes/engine/probe.hpp"

namespace cubeprobe::probes::compute {

inline constexpr std::array computed_types{ElementType::f32, ElementType::f64, ElementType::f16,
                                           ElementType::bf16, ElementType::i8};

// A case for a whole device's peak. The caller sets its method.
inline Case peak_of(ElementType type, const char* legend) {
  const std::string name(name_of(type));
  const bool on_roofline = type == ElementType::f32 || type == ElementType::f64;
  const Description description{
      .kind = ResultKind::compute,
      .subject = type == ElementType::f32 ? Subject::core_rates : Subject::other,
      .title = name + " peak",
      .roof = on_roofline ? name : "",
      .legend = legend,
      .headline = on_roofline};
  return {.result = {name, description}, .unit = is_float(type) ? "FLOP/s" : "OP/s"};
}

}  // namespace cubeprobe::probes::compute
