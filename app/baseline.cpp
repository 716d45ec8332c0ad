#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/outputs.hpp"
#include "app/plans.hpp"
#include "app/recording.hpp"
#include "app/runs.hpp"
#include "lib/analysis/gate/hardware.hpp"
#include "lib/analysis/gate/history.hpp"
#include "lib/analysis/gate/learning.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/io/formats/baseline_file.hpp"
#include "lib/io/views/terminal/gate.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::app {
namespace {

std::filesystem::path baseline_file(const Settings& settings) {
  if (settings.outputs.empty()) throw UsageError("--output is missing; name the baseline's file");
  const Outputs outputs(settings);
  if (outputs.files().size() > 1 || outputs.files().front().format->name != "json" ||
      outputs.files().front().file.extension() == ".gz") {
    throw UsageError(
        "--output must be one uncompressed JSON file; `cubeprobe report` makes other formats of "
        "it");
  }
  return outputs.files().front().file;
}

std::vector<Report> stored_reports(const std::filesystem::path& file) {
  try {
    return formats::BaselineFile(file).reports();
  } catch (const UsageError& error) {
    throw UsageError("{}; it can't be extended, but --replace overwrites it", error.what());
  }
}

// The stored report to repeat, if a quiet one has exactly this hardware and workload.
std::optional<Report> earlier_pattern(std::span<const Report> stored, const Settings& settings) {
  const Report here = unmeasured_report(settings);
  const gate::Reports alike = gate::matching_reports(stored, here);
  if (alike.empty() || settings.refresh) return std::nullopt;
  const Report& typical = gate::typical_report(alike);
  return gate::has_same_hardware(typical, here) && was_quiet(typical) ? std::optional(typical)
                                                                      : std::nullopt;
}

// Appends `runs` and returns all the file's reports, unless they would spoil the baseline.
std::vector<Report> extend(const std::filesystem::path& file, std::span<const Report> runs,
                           const Gate& gate) {
  const auto add = [&](formats::BaselineFile& baseline) {
    if (const auto objection = gate::objection_to(baseline.reports(), runs, gate.rules)) {
      std::string reasons;
      for (const gate::ResultVerdict& judged : objection->results) {
        if (judged.verdict == gate::Verdict::regression && reasons.empty())
          reasons = fmt::format(" {}: {}", short_name(judged.id), judged.reason);
      }
      throw Error(
          ExitCode::hardware_fault,
          fmt::format("{:?} is unchanged, since these runs are a regression against it. {}{} "
                      "If this is the machine's proper state, use --replace or another "
                      "file; if it is noise, raise --threshold.",
                      file.string(), objection->summary(), reasons));
    }
    for (const Report& run : runs) baseline.add(run);
    return true;
  };
  return formats::BaselineFile::update(file, gate.replace, add).reports();
}

Json summary_to_json(const views::BaselineSummary& summary) {
  Json results = Json::array();
  for (const gate::Sensitivity& each : summary.results) {
    results.push_back({{"id", each.id},
                       {"unit", each.unit},
                       {"value", each.mean},
                       {"runs", each.runs},
                       {"noise", each.noise},
                       {"noise_assumed", each.noise_assumed},
                       {"detectable", each.detectable}});
  }
  return {{"file", summary.file},
          {"added_reports", summary.added},
          {"baseline_reports", summary.total},
          {"matching_reports", summary.matching},
          {"busy", summary.busy},
          {"results", results}};
}

}  // namespace

ExitCode baseline_command(const Settings& asked) {
  if (asked.dry_run || asked.topology_file) return sweep_command(asked);
  const Gate& gate = asked.gate;
  const std::filesystem::path file = baseline_file(asked);
  const std::vector<Report> stored = gate.replace ? std::vector<Report>{} : stored_reports(file);
  Settings settings = asked;
  if (const Report* const latest = gate::usual_of_model(stored, unmeasured_report(asked));
      latest != nullptr && asked.workload_origin.empty()) {
    settings = with_workload_of(*latest, asked);
    if (asked.request.budget) settings.request.budget = asked.request.budget;
    if (asked.request.budget || asked.request.time_limit)
      settings.request.time_limit = asked.request.time_limit;
  }
  std::ignore = plans_for(settings);
  const std::vector<Report> runs =
      record_runs(settings, gate.runs, earlier_pattern(stored, settings));

  for (const Finding& finding : health::findings_of(runs.back())) {
    if (finding.severity == Severity::fault)
      log_warning(fmt::format("this baseline is of a machine with a fault. {} {}", finding.message,
                              finding.evidence));
  }
  const std::vector<Report> all = extend(file, runs, gate);
  const gate::Reports matching = gate::matching_reports(all, runs.back());
  const std::size_t check_runs = gate.repeats + 1;
  views::BaselineSummary summary{
      .file = file.string(),
      .added = runs.size(),
      .total = all.size(),
      .matching = matching.size(),
      .check_runs = check_runs,
      .results = gate::sensitivities(matching, gate.rules, check_runs,
                                     gate::latest_versions({&runs.back()}))};
  for (const Result& result : runs.back().results) {
    if (result.figures &&
        std::ranges::count(summary.results, result.id, &gate::Sensitivity::id) == 0) {
      summary.busy.push_back(result.id);
    }
  }
  print(asked.json ? dump_json(summary_to_json(summary))
                   : views::render_baseline(summary, gate.rules, output_style()));
  return summary.results.empty() && !summary.busy.empty() ? ExitCode::inconclusive : ExitCode::ok;
}

}  // namespace cubeprobe::app
