// Made-up reports of a made-up machine.
#pragma once

#include <span>

#include "lib/report/report.hpp"

namespace cubeprobe {

// Of two packages with four CPUs and 64 GiB each. The results are cpu/bandwidth/r0, r1, ...
Report report_of(std::span<const double> values);
// One for each value, of one result.
std::vector<Report> reports_of(std::initializer_list<double> values);
// Runs of one result with a little noise, `apart` seconds from each other.
std::vector<Report> quiet_runs(std::size_t count, std::time_t apart);
// Throws if the result has none.
Figures& figures_of(Report& report, std::size_t result = 0);

}  // namespace cubeprobe
