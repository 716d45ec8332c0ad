#include "app/verdict.hpp"

#include "app/console.hpp"
#include "lib/analysis/observations/table.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::app {
namespace {

Outputs checked_outputs(const Settings& settings, views::Topic topic) {
  using enum formats::Replacement::Kind;
  return {settings, topic, {topic == views::Topic::fleet ? other : verdict}};
}

// A verdict that has nothing but the error.
views::Answer failure(const Settings& settings, views::Topic topic, const std::string& error) {
  if (topic == views::Topic::fleet)
    return fleet::Fleet{.created_at = timestamp_now(), .error = error};
  const gate::Basis basis{timestamp_now(), settings.host.value_or(host_name())};
  return views::ExportInput{.comparison = words::failed_check(basis, error)};
}

}  // namespace

std::vector<Report> load_baseline(const Gate& gate) {
  if (gate.baseline.empty()) {
    throw UsageError(
        "--baseline is missing; record one with `cubeprobe baseline --output FILE`. To judge a "
        "program with none, use `cubeprobe check --against OLD -- NEW`");
  }
  if (std::error_code error; gate.baseline.front() != "-" &&
                             !std::filesystem::exists(gate.baseline.front(), error) && !error) {
    throw UsageError(
        "there is no baseline {:?}; record one with `cubeprobe baseline --output FILE`",
        gate.baseline.front().string());
  }
  const auto healthy = [](const formats::Saved& saved, const std::filesystem::path& file) {
    if (!saved.comparison || saved.comparison->verdict() == gate::Verdict::pass) return true;
    log_warning(fmt::format("{:?} did not pass, so it is left out of the baseline", file.string()));
    return false;
  };
  return formats::load_reports(gate.baseline, healthy);
}

std::vector<Report> baseline_unless_only_floors(const Gate& gate) {
  return gate.baseline.empty() && !gate.rules.floors.empty() ? std::vector<Report>{}
                                                             : load_baseline(gate);
}

void check_rules(const gate::Rules& rules, std::span<const Report> reports,
                 gate::ResultUnits more) {
  for (const Report& report : reports) {
    for (const Result& result : report.results) more.try_emplace(result.id, result.unit);
  }
  for (const std::string& warning : gate::check_patterns(rules, more, "this workload"))
    log_warning(warning);
}

std::vector<gate::Sensitivity> bands_of(std::span<const Report> baseline,
                                        std::span<const Report> reports, const gate::Rules& rules) {
  if (reports.empty()) return {};
  return gate::summary_of(baseline, newest(reports), rules, 1).results;
}

ExitCode deliver_verdict(const Outputs& outputs, gate::Checked checked,
                         std::span<const Report> baseline, const gate::Rules& rules) {
  const words::Comparison comparison = words::of(checked.judgement);
  std::vector<gate::Sensitivity> bands = bands_of(baseline, checked.runs, rules);
  return outputs.deliver(views::ExportInput{std::move(checked.runs), comparison, std::move(bands)},
                         comparison.exit_code());
}

void record_failure(const Settings& settings, views::Topic topic, const std::string& error) {
  for (const Output& output : settings.outputs) {
    Settings one = settings;
    one.outputs = {output};
    try {
      std::ignore = checked_outputs(one, topic).save(failure(one, topic, error));
    } catch (const Error&) {
      continue;  // This output is itself at fault, and the command's error says how.
    }
  }
}

ExitCode with_fresh_outputs(const Settings& settings, views::Topic topic,
                            const std::function<ExitCode(const Outputs&)>& judge) {
  std::optional<Outputs> outputs;
  const auto record = [&](const std::string& error) {
    if (!outputs || !outputs->has_delivered()) record_failure(settings, topic, error);
  };
  try {
    const Outputs& checked = outputs.emplace(checked_outputs(settings, topic));
    checked.supersede(failure(settings, topic, "it was stopped, or is still running"));
    return judge(checked);
  } catch (const std::bad_alloc&) {
    record("out of memory");
    throw;
  } catch (const std::exception& error) {
    record(error.what());
    throw;
  }
}

}  // namespace cubeprobe::app
