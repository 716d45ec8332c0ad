// The JSON that `diff` prints.
#pragma once

#include "lib/analysis/diff.hpp"

namespace cubeprobe::formats {

std::string diff_json(const SideBySide& compared);

}  // namespace cubeprobe::formats
