#include "app/learn.hpp"

#include <cmath>

#include "app/recording.hpp"
#include "lib/analysis/gate/history.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/analysis/gate/learning.hpp"
#include "lib/base/files.hpp"
#include "lib/base/stats/robust.hpp"
#include "lib/io/formats/baseline_file.hpp"

namespace cubeprobe::app {
namespace {

// Gives each result that no floor has judged a row with its value.
void add_values(gate::Comparison& comparison, std::span<const Report> runs) {
  const gate::History history(gate::addresses_of(runs));
  for (const std::string& id : history.ids()) {
    const std::vector<double> values = gate::all_values(history.of(id)).values;
    if (values.empty() || std::ranges::count(comparison.results, id, &gate::ResultVerdict::id) > 0)
      continue;
    comparison.results.push_back({.id = id,
                                  .unit = history.of(id).front().result->unit,
                                  .value = std::exp(stats::usual_runs(values).mean)});
  }
}

bool has_a_quiet_value_of_each(std::span<const Report> runs) {
  const gate::History history(gate::addresses_of(runs));
  return std::ranges::all_of(history.ids(), [&](const std::string& id) {
    return history.measured(id).empty() || std::ranges::any_of(history.of(id), gate::is_quiet);
  });
}

}  // namespace

std::vector<Report> learned_reports(const Settings& settings, const Outputs& outputs) {
  namespace fs = std::filesystem;
  const std::vector<fs::path>& paths = settings.gate.baseline;
  if (paths.size() != 1 || paths.front() == "-" || fs::is_directory(paths.front()) ||
      paths.front().extension() == ".gz") {
    throw UsageError("--learn needs one plain file as --baseline, which it creates and extends");
  }
  const fs::path file = fs::weakly_canonical(fs::absolute(paths.front()));
  for (const Output& output : outputs.files()) {
    if (fs::weakly_canonical(fs::absolute(output.file)) == file)
      throw UsageError("--output and --baseline name the same file");
  }
  // A CI's cache has no folder either, the first time.
  std::error_code reported_below;
  fs::create_directories(file.parent_path(), reported_below);
  require_writable(file);
  try {
    return formats::BaselineFile(file).reports();
  } catch (const UsageError& error) {
    throw UsageError("{}; to start again, remove the file or change the CI's cache key",
                     error.what());
  }
}

gate::Checked learn_model(const Settings& settings) {
  Settings recording = settings;
  recording.no_cache = true;
  recording.gate.interval = {};
  gate::Checked checked{record_runs(recording, gate::first_learned_runs, std::nullopt)};
  gate::Comparison& comparison = checked.comparison;
  comparison = gate::judge({}, checked.runs, settings.gate.rules);
  if (comparison.results.empty()) comparison.notes.clear();
  add_values(comparison, checked.runs);
  if (comparison.verdict() != gate::Verdict::pass) return checked;
  if (!has_a_quiet_value_of_each(checked.runs)) {
    for (gate::ResultVerdict& judged : comparison.results) {
      judged.verdict = gate::Verdict::inconclusive;
      judged.reason = "The machine was busy, so this model was not recorded.";
    }
    return checked;
  }
  formats::BaselineFile::update(settings.gate.baseline.front(), false,
                                [&](formats::BaselineFile& baseline) {
                                  for (const Report& run : checked.runs) baseline.add(run);
                                  return true;
                                });
  comparison.learned = true;
  return checked;
}

void learn_run(const Settings& settings, gate::Checked& checked) {
  gate::Comparison& comparison = checked.comparison;
  if (comparison.verdict() != gate::Verdict::pass) return;
  add_values(comparison, checked.runs);
  // Only the first run has the values of --metric. Later ones were made because it looked slow, and
  // keeping those instead would make the history look better than the runners are.
  const Report& run = checked.runs.front();
  const auto add = [&](formats::BaselineFile& baseline) {
    const gate::Reports history = gate::matching_reports(baseline.reports(), run);
    if (const auto drift = gate::drift_from_anchor(history, run, settings.gate.rules)) {
      comparison.notes.push_back(
          fmt::format("This run was not added to the baseline: {}.", *drift));
      return false;
    }
    const Report* const forgotten = gate::run_to_forget(history);
    comparison.notes.push_back(
        fmt::format("This run was added to the baseline, which now has {} of this model.",
                    history.size() + (forgotten == nullptr ? 1 : 0)));
    if (forgotten != nullptr) baseline.remove(*forgotten);
    baseline.add(run);
    return true;
  };
  formats::BaselineFile::update(settings.gate.baseline.front(), false, add);
}

}  // namespace cubeprobe::app
