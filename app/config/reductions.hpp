// The reduce probe's options, from text and back. The parsers throw UsageError.
#pragma once

#include "lib/report/report.hpp"
#include "probes/engine/request.hpp"

namespace cubeprobe::app {

std::vector<ReduceOp> parse_ops(std::string_view text);
std::vector<ElementType> parse_types(std::string_view text);
std::vector<Dims> parse_shapes(std::string_view text);
std::vector<int> parse_axes(std::string_view text);
// Returns nothing for "auto".
std::optional<Routine> parse_routine(std::string_view text);
// Applies --blueprint: KEY=VALUE, or several separated by commas.
void force_field(probes::Reductions& reductions, std::string_view text);

// The options that differ from their defaults.
EffectiveConfig reductions_config(const probes::Reductions& reductions);

}  // namespace cubeprobe::app
