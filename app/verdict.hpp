// What the commands that judge share: reading the baseline, and giving the verdict.
#pragma once

#include "app/outputs.hpp"
#include "lib/analysis/gate/check.hpp"

namespace cubeprobe::app {

// Leaves out the verdicts that did not pass. Throws UsageError if there is no baseline.
std::vector<Report> load_baseline(const Gate& gate);
// As `load_baseline`, but floors alone need none.
std::vector<Report> baseline_unless_only_floors(const Gate& gate);
// Warns of each threshold that matches no result, and throws UsageError for such a floor. `more`
// has the results that the reports lack.
void check_rules(const gate::Rules& rules, std::span<const Report> reports,
                 gate::ResultUnits more = {});

// The passing range of each result, from the baseline reports that match the newest of `reports`.
std::vector<gate::Sensitivity> bands_of(std::span<const Report> baseline,
                                        std::span<const Report> reports, const gate::Rules& rules);
ExitCode deliver_verdict(const Outputs& outputs, gate::Checked checked,
                         std::span<const Report> baseline, const gate::Rules& rules);

// Makes the output files say that there is no verdict, since an earlier pass that stayed in them
// would be taken for today's.
void record_failure(const Settings& settings, views::Topic topic, const std::string& error);
// Checks the outputs, and calls `judge` with them. Until it delivers, they say that it has not
// finished, and if it throws they say why.
ExitCode with_fresh_outputs(const Settings& settings, views::Topic topic,
                            const std::function<ExitCode(const Outputs&)>& judge);

}  // namespace cubeprobe::app
