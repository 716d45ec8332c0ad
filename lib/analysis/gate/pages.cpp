#include "lib/analysis/gate/pages.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "lib/report/wording.hpp"

namespace cubeprobe::gate {
namespace {

using PageShare = std::optional<double> PageShares::*;

std::optional<double> median_share(std::span<const PageShares> runs, PageShare share) {
  std::vector<double> known;
  for (const PageShares& run : runs) {
    if (const std::optional<double> value = run.*share) known.push_back(*value);
  }
  if (known.empty()) return std::nullopt;
  std::ranges::sort(known);
  return known[known.size() / 2];
}

}  // namespace

PageShares page_shares_of(const Report& report, const Result& result) {
  if (!result.figures) return {};
  PageShares pages{.huge = result.figures->huge_page_share, .remote = result.figures->remote_share};
  const DeviceReport* const device = find_device(report, device_of(result.id));
  if (device != nullptr && result.footprint_bytes > 0)
    pages.huge_on_device = device->huge_page_share;
  return pages;
}

PageShares usual_page_shares(std::span<const PageShares> runs) {
  return {.huge = median_share(runs, &PageShares::huge),
          .huge_on_device = median_share(runs, &PageShares::huge_on_device)};
}

std::optional<std::string> page_problem(const PageShares& pages, const PageShares& usual) {
  // The share of huge pages wavers by a few percent from run to run.
  constexpr double most_lost_share = 0.1;
  if (pages.misplaced()) {
    return fmt::format("{:.0f}% of a node's pages lay on other nodes",
                       pages.remote.value_or(0) * 100);
  }
  const PageShare share =
      pages.huge && usual.huge ? &PageShares::huge : &PageShares::huge_on_device;
  const std::optional<double> has = pages.*share;
  const std::optional<double> had = usual.*share;
  if (!has || !had || *had - *has <= most_lost_share) return std::nullopt;
  return fmt::format("{:.0f}% of its memory was in huge pages, and {:.0f}% usually is", *has * 100,
                     *had * 100);
}

}  // namespace cubeprobe::gate
