#include "probes/support/cpu/core_meter.hpp"

#include "lib/base/stats/summary.hpp"

namespace cubeprobe::probes {

void CoreMeter::record(std::span<const Cpu> workers, std::span<const Tally> tallies,
                       double work_per_element) {
  constexpr std::size_t most_samples = 64;
  std::map<unsigned, double> rates;
  for (std::size_t at = 0; at < workers.size(); ++at) {
    const Tally& tally = tallies[at];
    // SMT siblings add up, and the first of them names the core.
    Recent& core = cores_.try_emplace(workers[at].core, Recent{workers[at].id}).first->second;
    if (core.cpu == workers[at].id) core.clocks.push_back(static_cast<double>(tally.clock_hz));
    rates[workers[at].core] += static_cast<double>(tally.elements) * work_per_element * 1e9 /
                               static_cast<double>(std::max<std::uint64_t>(tally.elapsed_ns, 1));
  }
  for (auto& [id, core] : cores_) {
    core.rates.push_back(rates[id]);
    if (core.rates.size() > most_samples) core.rates.pop_front();
    if (core.clocks.size() > most_samples) core.clocks.pop_front();
  }
}

std::optional<CoreFigures> CoreMeter::figures() const {
  CoreFigures figures;
  for (const auto& [id, core] : cores_) {
    // The upper quartile leaves out the samples that a daemon or an interrupt cut into.
    figures.rates.push_back(
        {core.cpu, stats::quantile({core.rates.begin(), core.rates.end()}, 0.75)});
    figures.clock_hz += stats::quantile({core.clocks.begin(), core.clocks.end()}, 0.5) /
                        static_cast<double>(cores_.size());
  }
  return figures.clock_hz > 0 ? std::optional(figures) : std::nullopt;
}

}  // namespace cubeprobe::probes
