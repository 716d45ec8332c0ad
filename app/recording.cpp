#include "app/recording.hpp"

#include <thread>

#include "app/console.hpp"
#include "app/own_benchmark.hpp"
#include "app/runs.hpp"
#include "lib/analysis/gate/history.hpp"

namespace cubeprobe::app {
namespace {

// A run that repeats the returned report uses the same array sizes, but does its own search.
Report without_configurations(Report report) {
  report.results.clear();
  report.yardsticks.clear();
  return report;
}

}  // namespace

bool was_quiet(const Report& report) {
  return std::ranges::all_of(report.results, [&](const Result& result) {
    return !result.figures || gate::is_quiet({&report, &result});
  });
}

std::vector<Report> record_runs(const Settings& settings, std::size_t count,
                                std::optional<Report> pattern) {
  std::vector<Report> runs;
  ProgressBar bar(settings.verbosity);
  while (runs.size() < count) {
    bar.show(fmt::format("run {} of {}", runs.size() + 1, count),
             static_cast<double>(runs.size()) / static_cast<double>(count));
    if (!runs.empty()) std::this_thread::sleep_for(settings.gate.interval);
    const Report& run = runs.emplace_back(
        run_with_own_benchmark(settings, pattern ? &*pattern : nullptr, runs.empty()));
    if (const ExitCode code = exit_code_of(run); code != ExitCode::ok) {
      throw Error(code, "a result failed, so no baseline was saved");
    }
    // A run searches for the results that the pattern lacks, or has in another version.
    const bool searched = !pattern || pattern->results.empty() ||
                          !gate::has_versions(*pattern, gate::latest_versions({&run}));
    if (searched && was_quiet(run)) pattern = run;
    if (!pattern) pattern = without_configurations(run);
  }
  return runs;
}

}  // namespace cubeprobe::app
