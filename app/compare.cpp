#include "app/commands.hpp"
#include "app/verdict.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::app {

ExitCode compare_command(const Settings& settings) {
  const Gate& gate = settings.gate;

  return with_fresh_outputs(settings, views::Topic::reports, [&](const Outputs& outputs) {
    if (gate.candidates.empty())
      throw UsageError("--candidate is missing; name the reports to judge");
    const std::vector<Report> baseline = baseline_unless_only_floors(gate);
    gate::Checked checked{formats::load_reports(gate.candidates)};
    check_rules(gate.rules, baseline.empty() ? checked.runs : baseline);
    checked.judgement = gate::judge(baseline, checked.runs, gate.rules);
    return deliver_verdict(outputs, std::move(checked), baseline, gate.rules);
  });
}

}  // namespace cubeprobe::app
