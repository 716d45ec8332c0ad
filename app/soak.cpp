#include "probes/soak/soak.hpp"

#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/plans.hpp"
#include "app/runs.hpp"
#include "app/sweep.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/views/terminal/machine.hpp"
#include "probes/soak/gpus.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

void print_soak_plan(const probes::soak::SoakPlan& plan, std::span<const ChosenGpu> gpus,
                     const Settings& settings) {
  std::vector<std::string> ids;
  for (const ChosenGpu& gpu : gpus) ids.push_back(gpu.facts.id());
  const bool on_cpu = names_cpu(settings);
  if (settings.json) {
    print(dump_json({{"footprint_bytes", on_cpu ? plan.footprint() : 0},
                     {"cpus", on_cpu ? cpu_ids(plan.cpus()) : std::vector<CpuId>{}},
                     {"gpus", ids},
                     {"config", formats::config_to_json(effective_config(settings))}}));
    return;
  }
  std::vector<std::string> steps;
  const std::string time = format_age(plan.duration);
  if (on_cpu)
    steps.push_back(fmt::format("check {} with {} for {}", format_size(plan.footprint()),
                                counted(plan.workers, "worker"), time));
  if (!ids.empty()) steps.push_back(fmt::format("load {} for {}", joined(ids), time));
  print(views::machine_headline(plan.machine, output_style()) +
        views::paragraph(
            "", fmt::format("Nothing was run. A soak would {}.", joined(steps, ", and then "))));
}

Report soak_with_progress(const probes::soak::SoakPlan& plan, std::span<const ChosenGpu> gpus,
                          const Settings& settings) {
  ProgressBar bar(settings.verbosity);
  // A batch job's log gets a line for each tenth, but at most one in ten seconds.
  const double step = std::max(0.1, Seconds(10) / plan.duration);
  double next_line = step;
  const auto progress = [&](std::string_view activity, double done) {
    bar.show(activity, done);
    if (bar.visible() || done < next_line) return;
    spdlog::info("{:.0f}% of {}: {}", done * 100, format_age(plan.duration), activity);
    next_line = done + step;
  };
  const auto stop_requested = [] { return deferred_stop_signal() != 0; };
  Report report =
      names_cpu(settings)
          ? probes::soak::run_soak(plan, pool_options(settings), progress, stop_requested)
          : Report{.devices = {probes::describe_cpu_and_platform(plan.machine)}};
  if (gpus.empty() || stop_requested()) return report;
  next_line = step;
  Report part = probes::soak::soak_gpus(plan.machine, gpus, plan.duration, settings.request.size,
                                        progress, stop_requested);
  report.measure_time += part.measure_time;
  std::ranges::move(part.devices, std::back_inserter(report.devices));
  std::ranges::move(part.results, std::back_inserter(report.results));
  return report;
}

}  // namespace

ExitCode soak_command(const Settings& settings) {
  if (!settings.duration)
    throw UsageError("--duration is missing; give a time such as 30min or 8h");
  const std::vector<ChosenGpu> gpus = choose_gpus(settings.devices);
  // The GPUs need some CPUs to drive them, so the two take turns.
  const Seconds each = *settings.duration / (names_cpu(settings) && !gpus.empty() ? 2 : 1);
  const Machine machine = chosen_machine(settings);
  const probes::soak::SoakPlan plan =
      probes::soak::plan_soak(machine, request_for(machine, settings), each);
  if (settings.dry_run) {
    print_soak_plan(plan, gpus, settings);
    return ExitCode::ok;
  }
  const Outputs outputs(settings, views::Topic::reports, {formats::Replacement::Kind::report});
  defer_stop_signals();
  Report report = soak_with_progress(plan, gpus, settings);
  sign_report(report, settings);
  ExitCode code = health::outcome_of_soak(report);
  // A soak that was cut short has not passed, so a script sees the signal's usual status.
  const std::map<int, ExitCode> by_signal{{SIGHUP, ExitCode::hung_up},
                                          {SIGINT, ExitCode::interrupted},
                                          {SIGTERM, ExitCode::terminated}};
  if (deferred_stop_signal() != 0 && (code == ExitCode::ok || code == ExitCode::inconclusive))
    code = by_signal.at(deferred_stop_signal());
  return deliver_report(outputs, report, settings, "", code);
}

}  // namespace cubeprobe::app
