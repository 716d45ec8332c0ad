// The curves and matrices of a saved result, or of a cache's entry.
#pragma once

#include "lib/io/formats/archive.hpp"
#include "lib/report/charts.hpp"

namespace cubeprobe::formats {

// Requires at least one point, positive values and ascending sizes: callers take logarithms.
void series_fields(const Archive& json, Series& series);
void charts_fields(const Archive& json, Charts& charts);

}  // namespace cubeprobe::formats
