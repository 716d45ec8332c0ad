// Detects figures that were slowed by the kernel's choice of pages, and not by the hardware.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "lib/report/report.hpp"

namespace cubeprobe::gate {

// A share is missing if the result has no memory, or its report doesn't say.
struct PageShares {
  std::optional<double> huge;
  std::optional<double> huge_on_device;  // Older reports have only this, for all results together.
  std::optional<double> remote;

  [[nodiscard]] bool misplaced() const { return remote && *remote > most_remote_share; }
};

PageShares page_shares_of(const Report& report, const Result& result);
// The median shares of huge pages.
PageShares usual_page_shares(std::span<const PageShares> runs);

// A phrase for what was wrong with the pages, if anything: some lay on the wrong NUMA node, or
// clearly fewer were huge than in `usual`.
std::optional<std::string> page_problem(const PageShares& pages, const PageShares& usual);

}  // namespace cubeprobe::gate
