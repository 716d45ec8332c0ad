#include <csignal>

#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/plans.hpp"
#include "app/runs.hpp"
#include "app/sweep.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/views/layout/machine.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

void print_soak_plan(std::span<const DevicePlan> plans, const Settings& settings) {
  std::vector<std::string> gpus;
  for (const DevicePlan& planned : plans) {
    if (planned.gpu) gpus.push_back(planned.plan.device());
  }
  const probes::Plan& first = plans.front().plan;
  const bool on_cpu = !first.gpu;

  if (settings.json) {
    print(dump_json({{"footprint_bytes", on_cpu ? first.footprint() : 0},
                     {"cpus", first.cpus(first.steps.front(), first.most_workers)},
                     {"gpus", gpus},
                     {"config", formats::config_to_json(effective_config(settings))}}));
    return;
  }
  std::vector<std::string> steps;
  const std::string time = format_age(first.time());
  if (on_cpu)
    steps.push_back(fmt::format("check {} with {} for {}", format_size(first.footprint()),
                                counted(first.most_workers, "worker"), time));
  if (!gpus.empty()) steps.push_back(fmt::format("load {} for {}", joined(gpus), time));
  views::Document document;
  document.add(views::machine_headline(first.machine));
  document.add(
      views::Text{fmt::format("Nothing was run. A soak would {}.", joined(steps, ", and then "))});
  show(document);
}

// What the output files hold until the soak has figures. Every reader finds it inconclusive.
Report unfinished_report(std::span<const DevicePlan> plans, const Settings& settings) {
  Report report = probes::report_without_figures(
      plans,
      {Cause::withheld, "the soak has not finished, since it was killed or is still running"});
  sign_report(report, settings);
  return report;
}

Report soak_with_progress(std::span<const DevicePlan> plans, const PoolOptions& pool,
                          Seconds duration, Verbosity verbosity,
                          const std::function<void(Report)>& on_interim) {
  ProgressBar bar(verbosity);
  // A batch job's log gets a line for each tenth, but at most one in ten seconds.
  const double step = std::max(0.1, Seconds(10) / duration);
  double next_line = step;
  const auto progress = [&](std::string_view activity, double done) {
    bar.show(activity, done);
    if (bar.visible() || done < next_line) return;
    spdlog::info("{:.0f}% of {}: {}", done * 100, format_age(duration), activity);
    next_line = done + step;
  };
  return probes::measure(plans, pool, progress,
                         {[] { return deferred_stop_signal() != 0; }, on_interim});
}

ExitCode exit_code_of_soak(const Report& report) {
  const ExitCode code = health::outcome_of(report);
  if (code != ExitCode::ok && code != ExitCode::inconclusive) return code;
  // A soak that was stopped has not passed, so a script sees the signal's usual status.
  const std::map<int, ExitCode> by_signal{{SIGHUP, ExitCode::hung_up},
                                          {SIGINT, ExitCode::interrupted},
                                          {SIGTERM, ExitCode::terminated}};
  return deferred_stop_signal() == 0 ? code : by_signal.at(deferred_stop_signal());
}

}  // namespace

ExitCode soak_command(const Settings& settings) {
  const std::optional<Seconds> duration = settings.request.duration;
  if (!duration) throw UsageError("--duration is missing; give a time such as 30min or 8h");
  const std::vector<DevicePlan> plans = plans_for(settings);
  warn_if_no_gpu(plans, settings);
  if (!plans.front().gpu) probes::require_free_memory(plans.front().plan);
  if (settings.dry_run) {
    print_soak_plan(plans, settings);
    return ExitCode::ok;
  }
  const PoolOptions pool = pool_options(settings);
  const Outputs outputs(settings, views::Topic::reports, {formats::Replacement::Kind::report});
  defer_stop_signals();
  outputs.supersede(views::ExportInput{{unfinished_report(plans, settings)}});
  be_killed_first_for_memory();

  const auto finished = [&](Report report) {
    sign_report(report, settings);
    doubt_unfinished_soaks(report);
    return report;
  };
  const Report report =
      finished(soak_with_progress(plans, pool, *duration, settings.verbosity, [&](Report so_far) {
        outputs.save_interim(views::ExportInput{{finished(std::move(so_far))}});
      }));
  const ExitCode code = deliver_report(outputs, report, {}, exit_code_of_soak(report));
  if (const Doubts doubts = doubts_in(report);
      code == ExitCode::inconclusive && (outputs.prints_format() || doubts.empty()))
    log_warning("the soak is inconclusive, since " +
                (doubts.empty() ? "a part of it could not be measured" : doubts_phrase(doubts)));
  return code;
}

}  // namespace cubeprobe::app
