#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/verdict.hpp"
#include "lib/analysis/fleet/hosts.hpp"
#include "lib/io/formats/fleet.hpp"

namespace cubeprobe::app {
namespace {

ExitCode judge_fleet(const Settings& settings, const Outputs& outputs) {
  const Gate& gate = settings.gate;
  if (gate.candidates.empty())
    throw UsageError("fleet report needs a file or a folder; see --help");
  const FleetOptions& options = settings.fleet;
  fleet::Expectations expected{.rules = gate.rules,
                               .group_label = options.group_by,
                               .max_age = options.max_age,
                               .now = std::time(nullptr)};
  if (!gate.baseline.empty()) {
    for (const Report& report : load_baseline(gate))
      expected.baseline.push_back(fleet::node_of(report));
  }
  if (options.expect) expected.hosts = fleet::load_hosts(*options.expect);
  const fleet::FleetInventory inventory = formats::load_fleet(gate.candidates);
  for (const std::string& warning :
       gate::check_patterns(gate.rules, inventory.units(), "the fleet"))
    log_warning(warning);

  const fleet::Fleet fleet = inventory.judge(expected);
  if (!options.group_by.empty() && std::ranges::all_of(fleet.groups, [](const fleet::Group& group) {
        return group.kind.label.empty();
      })) {
    log_warning(fmt::format("no report has the label {:?} of --group-by", options.group_by));
  }
  if (outputs.prints_format()) {
    for (const fleet::DamagedFile& damaged : fleet.damaged) log_warning(damaged.error);
  }
  return outputs.deliver(fleet, fleet.exit_code());
}

}  // namespace

ExitCode fleet_report_command(const Settings& settings) {
  return with_fresh_outputs(settings, views::Topic::fleet,
                            [&](const Outputs& outputs) { return judge_fleet(settings, outputs); });
}

}  // namespace cubeprobe::app
