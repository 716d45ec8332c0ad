// What `check --json` and `compare --json` print.
#pragma once

#include "lib/io/formats/field.hpp"
#include "lib/io/words/verdict.hpp"

namespace cubeprobe::formats {

words::Comparison read_verdict(const JsonField& verdict, std::span<const Report> reports);

Json comparison_to_json(const words::Comparison& comparison);

}  // namespace cubeprobe::formats
