#include "app/commands.hpp"
#include "app/terminal/console.hpp"
#include "app/terminal/machine_view.hpp"
#include "app/terminal/report_view.hpp"
#include "lib/core/number_list.hpp"
#include "lib/core/text.hpp"
#include "lib/export/json.hpp"
#include "probes/plan.hpp"

namespace cubeprobe {
namespace {

Json plan_to_json(const Plan& plan, const Settings& settings) {
  Json shapes = Json::array();
  for (const std::size_t workers : plan.space.shapes) {
    shapes.push_back({{"workers", workers}, {"cpus", cpu_ids(first_cpus(plan.machine, workers))}});
  }
  Json steps = Json::array();
  for (const Step& step : plan.steps) {
    steps.push_back({{"id", step.id},
                     {"footprint_bytes", step.layout.footprint()},
                     {"exceeds_cache", step.layout.exceeds_cache()},
                     {"shapes", shapes},
                     {"warnings", step.warnings}});
  }
  return {{"plan", steps}, {"config", config_to_json(effective_config(settings))}};
}

std::string render_plan(const Plan& plan, const Style& style) {
  std::vector<std::vector<std::string>> rows;
  std::vector<Result> results;
  for (const Step& step : plan.steps) {
    rows.push_back(
        {step.id, std::to_string(step.layout.arrays), format_size(step.layout.footprint())});
    results.push_back({.id = step.id, .warnings = step.warnings});
  }
  std::string text = machine_headline(plan.machine, style) + "\n" +
                     table(style, {{"result"}, {"arrays", true}, {"footprint", true}}, rows) + "\n";
  for (const std::size_t workers : plan.space.shapes) {
    text += paragraph(fmt::format("{:>11}: CPUs ", counted(workers, "worker")),
                      format_number_list(cpu_ids(first_cpus(plan.machine, workers))));
  }
  text += render_doubts(results, style) + "\n";
  const Seconds time = (plan.allowance.search + plan.allowance.measure.most) *
                       static_cast<double>(plan.steps.size());
  return text + fmt::format("Nothing was measured. A sweep would fill {} and then take up to {}.\n",
                            format_size(plan.footprint()), format_time(time));
}

}  // namespace

ExitCode dry_run_command(const Settings& settings) {
  const Plan plan = make_plan(chosen_machine(settings), settings.request);
  print(settings.json ? dump_json(plan_to_json(plan, settings))
                      : render_plan(plan, output_style()));
  return ExitCode::ok;
}

}  // namespace cubeprobe
