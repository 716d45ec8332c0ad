// The words for a diff, and for the changes in a history.
#pragma once

#include <string>
#include <vector>

#include "lib/analysis/diff.hpp"
#include "lib/analysis/history.hpp"

namespace cubeprobe::words {

// What was left out, and which ratios may mislead.
std::vector<std::string> notes_on(const SideBySide& compared);
// The setting's value on each side.
std::vector<std::string> values_of(const DifferingSetting& setting);

// "1 step and 1 gradual change in 200 runs", or that there is neither.
std::string summary_of(std::span<const HistoryStep> steps, std::size_t runs);
// When it happened, to which results, and what else changed then.
std::string of(const HistoryStep& step);

}  // namespace cubeprobe::words
