// The curves and matrices of a saved result, or of a cache's entry.
#pragma once

#include "lib/io/formats/field.hpp"
#include "lib/report/charts.hpp"

namespace cubeprobe::formats {

// Requires at least one point, positive values and ascending sizes: callers take logarithms.
Series read_series(const JsonField& series);
Charts read_charts(const JsonField& result);

Json series_to_json(const Series& series);
// A result's "series", "matrix" and "cache_sizes" fields, each null if absent.
Json charts_to_json(const Charts& charts);

}  // namespace cubeprobe::formats
