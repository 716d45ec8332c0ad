#include <set>

#include "app/commands.hpp"
#include "app/terminal/console.hpp"
#include "app/terminal/machine_view.hpp"
#include "app/terminal/report_view.hpp"
#include "lib/core/number_list.hpp"
#include "lib/core/text.hpp"
#include "lib/export/json.hpp"
#include "probes/outcome.hpp"

namespace cubeprobe {
namespace {

Json plan_to_json(const Plan& plan, const Settings& settings) {
  Json steps = Json::array();
  for (const Step& step : plan.steps) {
    if (step.yardstick) continue;
    const std::vector<Result> results = unmeasured(step);
    for (std::size_t at = 0; at < results.size(); ++at) {
      const Result& result = results[at];
      const Crew own = at == 0 ? Crew{} : step.what.further[at - 1].crew;
      Json shapes = Json::array();
      for (const std::size_t workers : step.space.shapes) {
        const std::vector<CpuId> cpus = own.empty()
                                            ? step.cpus(plan.machine, workers)
                                            : cpu_ids(cpus_of(plan.machine.topology.cpus, own));
        shapes.push_back({{"workers", cpus.size()}, {"cpus", cpus}});
      }
      steps.push_back({{"id", result.id},
                       {"skip_reason", or_null(result.reason)},
                       {"footprint_bytes", result.footprint_bytes},
                       {"exceeds_cache", result.exceeds_cache},
                       {"shapes", shapes},
                       {"warnings", result.warnings}});
    }
  }
  return {{"plan", steps}, {"config", config_to_json(effective_config(settings))}};
}

std::string render_plan(const Plan& plan, const Style& style) {
  std::vector<std::vector<std::string>> rows;
  std::vector<Result> results;
  std::set<std::size_t, std::greater<>> counts;
  Seconds time{};
  for (const Step& step : plan.steps) {
    time += step.allowance.search + step.allowance.measure.most;
    if (step.yardstick) continue;
    if (step.what.crew.empty()) counts.insert(step.space.shapes.begin(), step.space.shapes.end());
    for (const Result& result : unmeasured(step)) {
      results.push_back(result);
      rows.push_back({result.id, std::to_string(step.what.layout.arrays),
                      format_size(result.footprint_bytes)});
    }
  }
  std::string text = machine_headline(plan.machine, style) + "\n" +
                     table(style, {{"result"}, {"arrays", true}, {"footprint", true}}, rows) + "\n";
  for (const std::size_t workers : counts) {
    text += paragraph(fmt::format("{:>11}: CPUs ", counted(workers, "worker")),
                      format_number_list(cpu_ids(first_cpus(plan.machine, workers))));
  }
  text += render_doubts(results, style) + "\n";
  return text +
         fmt::format("Nothing was measured. A sweep would use {}, and search and measure for {}.\n",
                     format_size(plan.footprint()), format_time(time));
}

}  // namespace

ExitCode dry_run_command(const Settings& settings) {
  const Plan plan = make_plan(chosen_machine(settings), chosen_request(settings));
  if (!settings.outputs.empty())
    log_warning("a dry run makes no report, so --output saves nothing");
  print(settings.json ? dump_json(plan_to_json(plan, settings))
                      : render_plan(plan, output_style()));
  return ExitCode::ok;
}

}  // namespace cubeprobe
