#include <set>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/plans.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/views/layout/calibration.hpp"
#include "probes/engine/outcome.hpp"

namespace cubeprobe::app {
namespace {

void add_steps(Json& steps, const probes::Plan& plan) {
  for (const probes::Step& step : plan.steps) {
    if (step.yardstick) continue;
    const std::vector<Result> results = probes::unmeasured(step);
    for (std::size_t at = 0; at < results.size(); ++at) {
      const Result& result = results[at];
      const WorkerSet own = at == 0 ? WorkerSet{} : step.what.extras[at - 1].workers;
      Json shapes = Json::array();
      for (const std::size_t workers : step.space.measured_counts()) {
        const std::vector<CpuId> cpus = own.empty()
                                            ? plan.cpus(step, workers)
                                            : cpu_ids(cpus_of(plan.machine.topology.cpus, own));
        shapes.push_back({{"workers", plan.gpu ? workers : cpus.size()}, {"cpus", cpus}});
      }
      steps.push_back({{"id", result.id.text()},
                       {"skip_reason", or_null(result.reason())},
                       {"footprint_bytes", result.footprint_bytes},
                       {"exceeds_cache", result.exceeds_cache},
                       {"shapes", shapes},
                       {"warnings", result.warnings}});
    }
  }
}

views::DryRun dry_run_of(const DevicePlan& planned) {
  const probes::Plan& plan = planned.plan;
  const Seconds time = std::max(plan.time(), plan.cut_off().value_or(Seconds{}));
  views::DryRun run{.device = describe_device(planned),
                    .footprint = plan.footprint(),
                    .time = time,
                    .may_overrun = !plan.cut_off() &&
                                   time < least_kept_span * static_cast<double>(plan.steps.size()),
                    .may_grow = plan.to_confirm && !plan.request.size};
  std::set<std::size_t> counts;
  for (const probes::Step& step : plan.steps) {
    if (step.yardstick) continue;
    if (step.what.chosen_workers().empty() && !plan.gpu)
      std::ranges::copy(step.space.measured_counts(), std::inserter(counts, counts.end()));
    for (Result& result : probes::unmeasured(step)) {
      if (step.what.skipped() == nullptr) result.outcome = Figures{};
      run.results.push_back(result);
      run.arrays.push_back(step.what.layout.arrays);
    }
  }
  run.worker_counts.assign(counts.rbegin(), counts.rend());
  return run;
}

}  // namespace

ExitCode dry_run_command(const Settings& settings) {
  Json steps = Json::array();
  views::Document document;
  for (const DevicePlan& planned : plans_for(settings)) {
    add_steps(steps, planned.plan);
    if (planned.gpu && planned.gpu->missing) {
      document.start({.blocks = {views::Text{*planned.gpu->missing}}});
    } else {
      views::DryRun run = dry_run_of(planned);
      // This machine's files say nothing of the one in a topology file.
      if (settings.topology_file) run.device.conditions = {};
      document.append(views::dry_run_document(run));
    }
  }
  if (!settings.outputs.empty())
    log_warning("a dry run makes no report, so --output saves nothing");
  if (settings.json) {
    print(dump_json(
        {{"plan", steps}, {"config", formats::config_to_json(effective_config(settings))}}));
  } else {
    show(document);
  }
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
