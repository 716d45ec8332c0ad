// What an output of reports is made from, and what every format must say of their health.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/analysis/gate/baseline.hpp"
#include "lib/analysis/history.hpp"
#include "lib/io/words/verdict.hpp"

namespace cubeprobe::views {

// Holds at least one report, or a comparison.
struct ExportInput {
  std::vector<Report> reports;
  std::optional<words::Comparison> comparison;  // The verdict on `reports`.
  std::vector<gate::Sensitivity> bands;         // The range that the baseline allows each result.
  std::vector<HistoryStep> steps;               // They point into `reports`.
  bool from_files = false;  // The reports were not just measured, so a terminal names each.
};

// A fault, as the newest run of its host that had it gives it.
struct SeenFault {
  Finding finding;
  std::string host;
  std::string created_at;
  const Report* report = nullptr;  // Null if only a verdict has it.

  // "node1 had a fault at TIME: MESSAGE EVIDENCE".
  [[nodiscard]] std::string sentence() const;
};

// Every fault of any of the reports or of their verdict, once for each host.
std::vector<SeenFault> faults_in(std::span<const Report> reports,
                                 const std::optional<words::Comparison>& comparison = {});

struct HealthSummary {
  std::vector<Finding> findings;
  std::string sentence;
  // False if a doubt or a missing figure could hide a fault, so that finding none proves nothing.
  bool conclusive = false;
};

HealthSummary health_of(const Report& report, bool names_doubts = true);

// "This shows the newest of 6 runs." Empty if `shown` are all of them.
std::string newest_only_note(std::size_t shown, std::size_t runs);

}  // namespace cubeprobe::views
