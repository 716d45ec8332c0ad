// Upper quantiles of the normal distribution and of Student's t.
#pragma once

#include <cstddef>

namespace cubeprobe::stats {

// The value that a standard normal variable exceeds with this chance, which is less than a half.
double normal_above(double chance);
// The value that Student's t exceeds with this chance. `freedom` must be at least 1.
double student_above(double chance, std::size_t freedom);

}  // namespace cubeprobe::stats
