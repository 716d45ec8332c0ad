// Terminal output for a verdict and a baseline.
#pragma once

#include "lib/analysis/gate/change.hpp"
#include "lib/analysis/gate/steps.hpp"
#include "lib/io/views/terminal/layout.hpp"

namespace cubeprobe::views {

// Adds "(allowed)" to a verdict that is not a pass but still exits with status 0.
std::string verdict_line(gate::Verdict verdict, ExitCode code, const std::string& summary,
                         const Style& style);
std::string render_verdict(const gate::Comparison& comparison, const Style& style);

std::string render_steps(std::span<const gate::HistoryStep> steps, std::size_t runs,
                         const Style& style);

struct BaselineSummary {
  std::string file;
  std::size_t added = 0;
  std::size_t total = 0;
  std::size_t matching = 0;  // The runs of this machine and workload.
  std::size_t check_runs = 0;
  std::vector<gate::Sensitivity> results;
  std::vector<std::string> busy;  // The results that have no quiet run.
};

std::string render_baseline(const BaselineSummary& summary, const gate::Rules& rules,
                            const Style& style);

}  // namespace cubeprobe::views
