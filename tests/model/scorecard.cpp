#include "model/scorecard.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "lib/base/text.hpp"
#include "support/catch.hpp"

namespace cubeprobe::probes {

void Scorecard::claim(const std::string& name, bool held, const std::string& detail) {
  Record& record = records_[name];
  ++record.trials;
  if (!held) record.failures.push_back(detail);
}

void Scorecard::claim_ratio(const std::string& name, double found, double truth, double least,
                            double most, const std::string& detail) {
  const double ratio = found / truth;
  claim(name, ratio >= least && ratio <= most, fmt::format("{:.3f}{}", ratio, detail));
  records_[name].ratios.push_back(ratio);
}

bool Scorecard::wants(std::uint32_t seed) const {
  constexpr std::uint32_t fewest_seeds = 20;
  constexpr std::uint32_t most_seeds = 100;
  if (seed != fewest_seeds) return seed < most_seeds;
  return !std::ranges::all_of(records_, [](const auto& each) { return each.second.holds(); });
}

void Scorecard::check() const {
  for (const auto& [name, record] : records_) {
    const auto& [trials, failures, ratios] = record;
    // With --success, this gives the figures that the docs quote.
    const std::string range = ratios.empty()
                                  ? ""
                                  : fmt::format(", {:.3f} to {:.3f} of the truth",
                                                std::ranges::min(ratios), std::ranges::max(ratios));
    INFO(fmt::format("{}: {} of {} failed{} [{}]", name, failures.size(), trials, range,
                     some_of(failures, 20)));
    CHECK(record.holds());
  }
}

}  // namespace cubeprobe::probes
