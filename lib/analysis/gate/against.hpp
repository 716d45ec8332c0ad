// The verdict on a user's command that was run in turns with its old version.
#pragma once

#include "lib/analysis/gate/judgement.hpp"
#include "lib/analysis/gate/rules.hpp"
#include "lib/base/stats/paired.hpp"

namespace cubeprobe::gate {

// Pairs cancel the machine's drift, so their threshold can be finer than a baseline's.
inline constexpr double usual_paired_threshold = 0.02;

// A pass must rule out the change of --must-detect, or else one 3 points beyond the threshold.
stats::PairedQuestion paired_question(const Result& result, const Rules& rules);

// The new command's value, in the result's unit.
double new_value(const Result& result, const stats::PairedShift& measured);

// `run` has one result, the new command's.
Judgement judge_against(const Report& run, const stats::PairedShift& measured, const Rules& rules);

}  // namespace cubeprobe::gate
