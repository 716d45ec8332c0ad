// Everything that only the files of earlier releases need. Those releases' probes are fixed, so
// this can go by their names. A new probe describes its own results.
#pragma once

#include "lib/io/formats/field.hpp"
#include "lib/report/result.hpp"

namespace cubeprobe::formats {

// Fills in the fields that `saved`, which `result` was read from, is too old to have.
void migrate(const JsonField& saved, Result& result);

// For a file that has only a result's id. Empty for a probe that no earlier release had.
Description description_from_id(const ResultId& id);

// The user's benchmark is not sampled, but the second release saved it with a count of 1. That
// count is kept, and is no sign of a brief measurement.
bool has_nominal_sample(const Result& result);

}  // namespace cubeprobe::formats
