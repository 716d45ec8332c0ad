#include "probes/support/cpu/placement_witness.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/latency/witness.hpp"
#include "lib/base/error.hpp"

namespace cubeprobe::probes {
namespace {

// The first workers take part in every shape, and are spread over the machine. They run at once, so
// a witness takes no longer on hundreds of CPUs than on sixteen.
WorkerSet witnessed_workers(std::span<const Cpu> cpus) {
  constexpr std::size_t most = 16;
  return first_workers(std::clamp<std::size_t>(group_by(cpus, &Cpu::core).size(), 2, most) / 2 * 2);
}

}  // namespace

PlacementWitness::PlacementWitness(CpuDevice& device)
    : paired_(witnessed_workers(device.cpus())),
      stopwatch_(device),
      lines_(device.allocate(paired_.size() / 2 * witness_words * sizeof(std::uint64_t),
                             std::nullopt)) {}

std::optional<HostPlacement> PlacementWitness::look() {
  const std::vector<Tally> tallies =
      stopwatch_.run(*witness_kernel(), paired_, {},
                     [&](Launcher& launcher) { launcher.output(all_words(*lines_)); });
  if (std::ranges::max(tallies, {}, &Tally::wrong).wrong > 0)
    throw WrongResult("a line that two CPUs passed arrived with a wrong number");
  std::size_t seen = 0;
  std::size_t sharing = 0;
  double logs = 0;
  for (std::size_t first = 0; first < tallies.size(); first += 2) {
    const std::optional<PairDistance> pair = distance_in(tallies[first]);
    if (!pair) continue;
    ++seen;
    if (pair->shares_core) ++sharing;
    logs += std::log(pair->latency.count());
  }
  if (4 * seen <= tallies.size()) return std::nullopt;
  return HostPlacement{Seconds(std::exp(logs / static_cast<double>(seen))), 2 * sharing > seen};
}

}  // namespace cubeprobe::probes
