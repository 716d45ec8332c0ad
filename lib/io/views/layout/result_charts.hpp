// The charts of results, built from their descriptions.
#pragma once

#include "lib/io/views/document/chart.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// Charts every series in `results`. On an axis of sizes, the cache sizes are the boundaries.
std::vector<Chart> series_charts(std::span<const Result> results, const Report& report);
// Rate against workers: a chart for each unit, with a curve for each result that sweeps memory.
std::vector<Chart> worker_charts(std::span<const Result> results);

// Whether their curves can share a chart.
bool have_same_axes(const Chart& one, const Chart& other);

}  // namespace cubeprobe::views
