#include "app/verdict.hpp"

#include "app/console.hpp"
#include "app/sweep.hpp"
#include "lib/analysis/gate/history.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/io/formats/saved.hpp"
#include "lib/io/views/terminal/gate.hpp"

namespace cubeprobe::app {
namespace {

// Whatever is wrong with a path is reported when it is read.
std::vector<std::filesystem::path> files_to_read(const Settings& settings) {
  std::vector<std::filesystem::path> paths = settings.gate.baseline;
  std::ranges::copy(settings.gate.candidates, std::back_inserter(paths));
  std::vector<std::filesystem::path> files;
  if (settings.fleet.expect) files.push_back(*settings.fleet.expect);
  for (const std::filesystem::path& path : paths) {
    try {
      std::ranges::copy(formats::saved_files({&path, 1}), std::back_inserter(files));
    } catch (const UsageError&) {
      files.push_back(path);
    }
  }
  for (const Output& output : settings.outputs) {
    std::erase_if(files, [&](const std::filesystem::path& file) {
      std::error_code absent;
      return std::filesystem::equivalent(file, output.file, absent) &&
             formats::is_fleet_report(file);
    });
  }
  return files;
}

Outputs checked_outputs(const Settings& settings, views::Topic topic) {
  Outputs outputs(settings, files_to_read(settings), topic);
  protect_baselines(outputs);
  return outputs;
}

// Calls `use` with a verdict that has nothing but the error.
template <typename Use>
auto with_failure(const Settings& settings, views::Topic topic, const std::string& error,
                  const Use& use) {
  if (topic == views::Topic::fleet)
    return use(fleet::Fleet{.created_at = timestamp_now(), .error = error});
  return use(
      views::ExportInput{.comparison = gate::Comparison{.created_at = timestamp_now(),
                                                        .host = settings.host.value_or(host_name()),
                                                        .error = error}});
}

}  // namespace

std::vector<Report> load_baseline(const Gate& gate) {
  if (gate.baseline.empty()) {
    throw UsageError("--baseline is missing; record one with `cubeprobe baseline --output FILE`");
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

void check_rules(const gate::Rules& rules, std::span<const Report> reports,
                 std::map<std::string, std::string> more) {
  for (const Report& report : reports) {
    for (const Result& result : report.results) more.try_emplace(result.id, result.unit);
  }
  for (const std::string& warning : gate::check_patterns(rules, more, "this workload"))
    log_warning(warning);
}

std::vector<gate::Sensitivity> bands_of(std::span<const Report> baseline,
                                        std::span<const Report> reports, const gate::Rules& rules) {
  if (reports.empty()) return {};
  const Report& latest = newest(reports);
  return gate::sensitivities(gate::matching_reports(baseline, latest), rules, 1,
                             gate::latest_versions({&latest}));
}

ExitCode deliver_verdict(const Outputs& outputs, const gate::Comparison& comparison,
                         std::vector<Report> candidates, std::span<const Report> baseline,
                         const gate::Rules& rules) {
  std::vector<gate::Sensitivity> bands = bands_of(baseline, candidates, rules);
  return outputs.deliver(views::ExportInput{std::move(candidates), comparison, std::move(bands)},
                         views::render_verdict(comparison, output_style()), comparison.exit_code());
}

void record_failure(const Settings& settings, views::Topic topic, const std::string& error) {
  for (const Output& output : settings.outputs) {
    Settings one = settings;
    one.outputs = {output};
    try {
      const Outputs outputs = checked_outputs(one, topic);
      with_failure(one, topic, error, [&](const auto& failure) { outputs.save(failure); });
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
    const OverwrittenIfStopped guard(
        with_failure(settings, topic, "it was stopped",
                     [&](const auto& failure) { return checked.texts_of(failure); }));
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
