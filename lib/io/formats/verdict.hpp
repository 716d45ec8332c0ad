// What `check --json` and `compare --json` print.
#pragma once

#include "lib/analysis/gate/comparison.hpp"
#include "lib/io/formats/field.hpp"

namespace cubeprobe::formats {

gate::Comparison read_verdict(const JsonField& verdict);

Json comparison_to_json(const gate::Comparison& comparison);

}  // namespace cubeprobe::formats
