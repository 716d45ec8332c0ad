#include "lib/analysis/gate/baseline.hpp"

#include <algorithm>

#include "app/bench.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/outputs.hpp"
#include "app/plans.hpp"
#include "app/runs.hpp"
#include "lib/base/files.hpp"
#include "lib/io/formats/baseline_file.hpp"
#include "lib/io/views/layout/documents.hpp"

namespace cubeprobe::app {
namespace {

std::filesystem::path baseline_file(const Settings& settings) {
  if (settings.outputs.empty()) throw UsageError("--output is missing; name the baseline's file");
  const Output& output = settings.outputs.front();
  if (settings.outputs.size() > 1 || format_of(output, settings).name != "json" ||
      output.file.extension() == ".gz") {
    throw UsageError(
        "--output must be one uncompressed JSON file; `cubeprobe report` makes other formats of "
        "it");
  }
  if (std::error_code absent;
      std::filesystem::equivalent(output.file, settings.config_file.value_or(""), absent))
    throw UsageError("--output {:?} would replace the config", output.file.string());
  require_writable(output.file);
  return output.file;
}

std::vector<Report> stored_reports(const std::filesystem::path& file) {
  try {
    return formats::BaselineFile(file).reports();
  } catch (const UsageError& error) {
    throw UsageError("{}; it can't be extended, but --replace overwrites it", error.what());
  }
}

// Unless the user names a workload, a baseline is extended with the one that it has.
Settings settings_to_extend(std::span<const Report> stored, const Settings& asked) {
  const Report* const usual = gate::usual_of_model(stored, unmeasured_report(asked));
  if (usual == nullptr || !asked.workload_origin.empty()) return asked;
  Settings settings = with_workload_of(*usual, asked);
  if (asked.request.budget) settings.request.budget = asked.request.budget;
  if (asked.request.budget || asked.request.time_limit)
    settings.request.time_limit = asked.request.time_limit;
  return settings;
}

Json summary_to_json(const gate::BaselineSummary& summary, const std::string& file,
                     std::size_t added) {
  Json json{{"file", file},
            {"added_reports", added},
            {"baseline_reports", summary.total},
            {"matching_reports", summary.matching},
            {"busy", Json::array()},
            {"results", Json::array()}};
  for (const Quantity& result : summary.doubted) json["busy"].push_back(result.id.text());
  for (const gate::Sensitivity& each : summary.results) {
    json["results"].push_back({{"id", each.id.text()},
                               {"unit", each.unit},
                               {"value", each.mean},
                               {"runs", each.runs},
                               {"noise", each.noise},
                               {"noise_assumed", each.noise_assumed},
                               {"detectable", each.detectable}});
  }
  return json;
}

}  // namespace

ExitCode baseline_command(const Settings& asked) {
  if (asked.dry_run || asked.topology_file) return sweep_command(asked);
  const Gate& gate = asked.gate;
  const std::filesystem::path file = baseline_file(asked);
  const std::vector<Report> stored = gate.replace ? std::vector<Report>{} : stored_reports(file);
  const Settings settings = settings_to_extend(stored, asked);
  warn_if_no_gpu(plans_for(settings),
                 settings);  // Planning throws for a workload that can't run here.

  const std::vector<Report> runs =
      gate::record_runs(bench_for(settings, stored, gate.runs, gate.interval), gate.runs,
                        settings.refresh ? std::span<const Report>() : stored);
  for (const views::SeenFault& fault : views::faults_in(runs)) {
    log_warning(fmt::format("this baseline is of a machine with a fault. {} {}",
                            fault.finding.message, fault.finding.evidence));
  }
  const gate::BaselineSummary summary =
      gate::summary_of(formats::extend(file, runs, gate.rules, gate.replace), runs.back(),
                       gate.rules, gate.repeats + 1);
  if (asked.json) {
    print(dump_json(summary_to_json(summary, file.string(), runs.size())));
  } else {
    show(views::baseline_document(summary, file.string(), runs.size()));
  }
  return summary.results.empty() && !summary.doubted.empty() ? ExitCode::inconclusive
                                                             : ExitCode::ok;
}

}  // namespace cubeprobe::app
