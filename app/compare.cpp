#include "app/commands.hpp"
#include "app/verdict.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::app {

ExitCode compare_command(const Settings& settings) {
  const Gate& gate = settings.gate;
  if (gate.candidates.empty())
    throw UsageError("--candidate is missing; name the reports to judge");
  return with_fresh_outputs(settings, views::Topic::reports, [&](const Outputs& outputs) {
    const bool only_floors = gate.baseline.empty() && !gate.rules.floors.empty();
    const std::vector<Report> baseline = only_floors ? std::vector<Report>{} : load_baseline(gate);
    std::vector<Report> candidates = formats::load_reports(gate.candidates);
    check_rules(gate.rules, only_floors ? candidates : baseline);
    const gate::Comparison comparison = gate::judge(baseline, candidates, gate.rules);
    return deliver_verdict(outputs, comparison, std::move(candidates), baseline, gate.rules);
  });
}

}  // namespace cubeprobe::app
