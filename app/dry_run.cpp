#include <set>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/plans.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/views/terminal/machine.hpp"
#include "lib/io/views/terminal/report.hpp"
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
      for (const std::size_t workers : step.space.shapes) {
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

std::string time_estimate(const probes::Plan& plan) {
  const Seconds time = std::max(plan.time(), plan.cut_off().value_or(Seconds{}));
  const bool may_overrun =
      !plan.cut_off() && time < least_kept_span * static_cast<double>(plan.steps.size());
  if (may_overrun) return format_time(time) + " or longer, since every result gets one round";
  return fmt::format("at most {}. That is an upper bound, which doesn't include filling memory",
                     format_time(time));
}

std::string render_plan(const DevicePlan& planned, const views::Style& style) {
  const probes::Plan& plan = planned.plan;
  if (planned.gpu && planned.gpu->missing) return views::paragraph("", *planned.gpu->missing);
  std::vector<views::Row> rows;
  std::vector<Result> results;
  std::set<std::size_t, std::greater<>> counts;
  for (const probes::Step& step : plan.steps) {
    if (step.yardstick) continue;
    if (step.what.chosen_workers().empty() && !plan.gpu)
      counts.insert(step.space.shapes.begin(), step.space.shapes.end());
    for (const Result& result : probes::unmeasured(step)) {
      results.push_back(result);
      if (step.what.skipped() == nullptr)
        results.back().outcome = Figures{};  // Or it would count as skipped.
      rows.push_back({result.id.text(), std::to_string(step.what.layout.arrays),
                      format_size(result.footprint_bytes)});
    }
  }
  std::string text =
      (plan.gpu ? views::device_headline(describe_device(planned), style)
                : views::machine_headline(plan.machine, style)) +
      "\n" +
      views::render_table(
          {{{"result"}, {"arrays", views::Role::number}, {"footprint", views::Role::number}}, rows},
          style) +
      "\n";
  for (const std::size_t workers : counts) {
    text += views::paragraph(fmt::format("{:>11}: CPUs ", counted(workers, "worker")),
                             format_number_list(cpu_ids(first_cpus(plan.machine, workers))));
  }
  text += views::render_doubts(results, style) + "\n";
  text += views::paragraph(
      "", fmt::format("Nothing was measured. A sweep would fill {}, and search and measure for {}.",
                      format_size(plan.footprint()), time_estimate(plan)));
  if (plan.to_confirm && !plan.request.size) {
    text += "It uses more memory if it finds that the caches are larger than they seem.\n";
  }
  return text;
}

}  // namespace

ExitCode dry_run_command(const Settings& settings) {
  Json steps = Json::array();
  std::string text;
  for (const DevicePlan& planned : plans_for(settings)) {
    add_steps(steps, planned.plan);
    text += (text.empty() ? "" : "\n") + render_plan(planned, output_style());
  }
  if (!settings.outputs.empty())
    log_warning("a dry run makes no report, so --output saves nothing");
  print(settings.json ? dump_json({{"plan", steps},
                                   {"config", formats::config_to_json(effective_config(settings))}})
                      : text);
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
