#include "app/runs.hpp"

#include <algorithm>

#include "app/config/config_file.hpp"
#include "app/config/options.hpp"
#include "app/plans.hpp"
#include "lib/base/process.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/machine/activity.hpp"
#include "lib/machine/discover.hpp"
#include "lib/report/wording.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

template <typename Filter>
EffectiveConfig only(EffectiveConfig config, Filter wanted) {
  std::erase_if(config, [&](const auto& entry) {
    const auto option = std::ranges::find(all_options(), entry.first, &Option::name);
    return option == all_options().end() || !wanted(*option);
  });
  return config;
}

bool is_of_circumstance(const Option& option) {
  return option.group == OptionGroup::slices || option.group == OptionGroup::budget ||
         option.group == OptionGroup::time_limit || option.name == "memory-spec";
}

std::size_t usable_cpus(const Report& report) {
  const DeviceReport* const cpu = find_device(report, "cpu");
  return cpu == nullptr ? 0 : cpu->machine.topology.cpus.size();
}

// The command line of a child `sweep` or `soak` process, and the in-memory files that it reads.
class SweepCall {
 public:
  SweepCall(const Settings& settings, const Report* pattern)
      : settings_(settings),
        repeats_(pattern != nullptr),
        config_(dump_json(
            formats::config_to_json(repeats_ ? only(effective_config(settings), is_of_circumstance)
                                             : effective_config(settings)))),
        repeated_(pattern == nullptr ? "" : dump_json(formats::report_to_json(*pattern))) {}

  [[nodiscard]] std::vector<std::string> words() const {
    std::vector<std::string> words{
        own_program(), settings_.request.duration ? "soak" : "sweep",
        "--json",      settings_.verbosity == Verbosity::verbose ? "--verbose" : "--quiet",
        "--config",    config_.path()};
    if (repeats_) words.insert(words.end(), {"--repeat", repeated_.path()});
    if (settings_.refresh) words.emplace_back("--refresh");
    if (settings_.no_cache) {
      words.emplace_back("--no-cache");
    } else if (settings_.cache_folder) {
      words.push_back("--cache=" + settings_.cache_folder->string());
    }
    return words;
  }

  // Throws an Error with the message `failure` if the child printed nothing.
  [[nodiscard]] Report report_from(const Exit& exit, const std::string& failure) const {
    if (exit.status > 128) throw Unavailable("a run was ended by signal {}", exit.status - 128);
    if (exit.output.empty()) {
      const bool misused = exit.status == static_cast<int>(ExitCode::usage);
      throw Error(misused ? ExitCode::usage : ExitCode::unavailable, failure);
    }
    const Json document = parse_json(exit.output);
    Report report = formats::read_report(formats::JsonField(document));
    for (const Result& result : report.results) {
      // The run lacked memory or threads, which is not a hardware fault.
      if (result.has_cause(Cause::refused) && result.id.is_of_cpu())
        throw Unavailable("{}: {}", result.id.text(), result.reason());
    }
    report.host = settings_.host.value_or(report.host);
    report.labels = settings_.labels;
    return report;
  }

 private:
  const Settings& settings_;
  bool repeats_;
  MemoryFile config_;
  MemoryFile repeated_;
};

}  // namespace

void sign_report(Report& report, const Settings& settings) {
  report.version = CUBEPROBE_VERSION;
  report.compiler = CUBEPROBE_COMPILER;
  report.libraries = {{"highway", highway_version()}, {"hwloc", hwloc_version()}};
  report.created_at = timestamp_now();
  report.host = settings.host.value_or(host_name());
  report.labels = settings.labels;
  report.config = effective_config(settings);
  report.backends = failed_backends(settings);
}

Report unmeasured_report(const Settings& settings) {
  Report report;
  for (const ChosenGpu& gpu : measured_gpus(settings)) {
    if (!gpu.missing) report.devices.push_back(probes::describe_gpu(gpu.facts));
  }
  if (measures_cpu(settings) || report.devices.empty()) {
    report.devices.insert(report.devices.begin(),
                          probes::describe_cpu_and_platform(chosen_machine(settings)));
  }
  sign_report(report, settings);
  return report;
}

Settings with_workload_of(const Report& report, Settings settings) {
  if (is_soak(report)) {
    throw UsageError("a soak's report can't be repeated; judge another soak with `compare`");
  }
  // Takes only these options, so that a saved report can't choose files to read or write.
  const EffectiveConfig config = only(report.config, [](const Option& option) {
    return is_of_workload(option) || is_of_circumstance(option);
  });
  Settings saved = resolve_settings(
      parse_config(dump_json(formats::config_to_json(config)), "the saved report's config"),
      std::nullopt);
  if (settings.request.memory_spec) saved.request.memory_spec = settings.request.memory_spec;
  settings.request = saved.request;
  settings.devices = saved.devices;
  settings.pin = saved.pin;
  settings.spin = saved.spin;
  settings.scheduler = saved.scheduler;
  if (settings.slices != Slices{}) return settings;
  try {
    std::ignore = chosen_machine(saved);
    settings.slices = saved.slices;
  } catch (const UsageError&) {
    settings.slices.max_workers = usable_cpus(report);
  }
  return settings;
}

Settings repeating(const Report& report, Settings settings) {
  settings = with_workload_of(report, std::move(settings));
  const std::size_t had = usable_cpus(report);
  if (had > 0 && had < chosen_machine(settings).topology.cpus.size())
    settings.slices.max_workers = had;
  return settings;
}

Report fresh_run(const Settings& settings, const Report* pattern) {
  const SweepCall call(settings, pattern);
  return call.report_from(run_program(call.words()), "the run could not be made");
}

std::optional<Report> timed_run(const Settings& settings, Seconds limit) {
  const SweepCall call(settings, nullptr);
  const Seconds end = steady_time() + limit;
  std::string output;
  std::string errors;
  const auto status = follow_program(call.words(), {[&](std::string_view more) { output += more; },
                                                    [&](std::string_view more) { errors += more; },
                                                    [&] { return steady_time() > end; }});
  if (!status) return std::nullopt;
  std::string last_line = split(trim(errors), '\n').back();
  if (const std::string_view lead = "cubeprobe: error: "; last_line.starts_with(lead))
    last_line.erase(0, lead.size());
  return call.report_from({*status, output},
                          last_line.empty() ? "the run could not be made" : last_line);
}

}  // namespace cubeprobe::app
