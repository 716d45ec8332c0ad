// The files that benchmark trackers take. Each holds one run, which is the newest.
#pragma once

#include "lib/io/views/model/export_input.hpp"

namespace cubeprobe::views {

// `Version` is the version of the Bencher Metric Format.
template <int Version>
std::string render_bencher(const ExportInput& input);
std::vector<std::string> tracker_omissions(const ExportInput& input);

// For github-action-benchmark's customBiggerIsBetter, or its customSmallerIsBetter.
template <bool HigherIsBetter>
std::string render_github_benchmark(const ExportInput& input);
template <bool HigherIsBetter>
std::vector<std::string> github_benchmark_omissions(const ExportInput& input);

}  // namespace cubeprobe::views
