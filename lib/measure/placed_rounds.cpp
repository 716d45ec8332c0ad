#include "lib/measure/placed_rounds.hpp"

#include <algorithm>

namespace cubeprobe {

PlacedRounds::PlacedRounds(Sampler& sampler, std::vector<Choice> slots, SampleTime sample_time)
    : sampler_(sampler), slots_(std::move(slots)), sample_time_(std::move(sample_time)) {}

bool PlacedRounds::add_round(std::size_t first, Seconds deadline) {
  // This is enough to fill a round in each of three placements, and to lose some samples to moves.
  const std::size_t most_samples = 4 * slots() + 16;
  const std::size_t before = count();
  std::size_t slot = first;
  for (std::size_t taken = 0; count() == before; ++taken) {
    if (sampler_.now() > deadline) return false;
    if (taken == most_samples) mixed_ = leader();
    const std::size_t expected = mixed_.value_or(sampler_.placement());
    const std::size_t whole = count_in(expected);
    while (count_in(expected, slot) > whole) slot = (slot + 1) % slots();
    const auto [sample, seen] = sampler_.take_placed(slots_[slot], sample_time_(slots_[slot]));
    if (const auto placement = mixed_ ? mixed_ : seen) {
      Samples& samples = by_placement_[*placement];
      samples.resize(slots());
      samples[slot].push_back(sample);
    }
  }
  return true;
}

void PlacedRounds::make_up_for_moves(std::size_t wanted) {
  wanted = std::min(wanted, count());
  while (count_in(leader()) < wanted) {
    const Seconds start = sampler_.now();
    const Seconds spare = sampler_.spare_time();
    if (spare <= Seconds{}) return;
    add_round(0, start + spare / 2);
    if (!sampler_.charge_to_spare(sampler_.now() - start)) return;
  }
}

std::size_t PlacedRounds::count_in(std::size_t placement, std::size_t slot) const {
  const auto found = by_placement_.find(placement);
  return found == by_placement_.end() || slot >= found->second.size() ? 0
                                                                      : found->second[slot].size();
}

std::size_t PlacedRounds::count_in(std::size_t placement) const {
  std::size_t least = SIZE_MAX;
  for (std::size_t slot = 0; slot < slots(); ++slot)
    least = std::min(least, count_in(placement, slot));
  return least;
}

std::size_t PlacedRounds::count() const {
  std::size_t total = 0;
  for (const auto& [placement, samples] : by_placement_) total += count_in(placement);
  return total;
}

std::size_t PlacedRounds::leader() const {
  if (mixed_) return *mixed_;
  std::size_t most = 0;
  for (const auto& [placement, samples] : by_placement_) {
    if (count_in(placement) > count_in(most)) most = placement;
  }
  return 2 * count_in(0) >= count_in(most) ? 0 : most;
}

PlacedRounds::Samples PlacedRounds::samples_in(std::size_t placement) const {
  Samples whole = by_placement_.at(placement);
  for (std::vector<Sample>& of_slot : whole) of_slot.resize(count_in(placement));
  return whole;
}

Provenance PlacedRounds::provenance() const {
  const PlacementGroups& seen = sampler_.placements();
  return {leader() < seen.size() ? std::optional(seen.at(leader())) : std::nullopt,
          mixed_.has_value()};
}

std::vector<std::pair<HostPlacement, PlacedRounds::Samples>> PlacedRounds::others() const {
  std::vector<std::pair<HostPlacement, Samples>> found;
  for (const auto& [placement, samples] : by_placement_) {
    if (placement != leader() && count_in(placement) > 0)
      found.emplace_back(sampler_.placements().at(placement), samples_in(placement));
  }
  return found;
}

double PlacedRounds::best_rate(std::size_t slot) const {
  double best = 0;
  for (const auto& [placement, samples] : by_placement_) {
    for (std::size_t round = 0; round < count_in(placement, slot); ++round)
      best = std::max(best, rate(samples[slot][round]));
  }
  return best;
}

}  // namespace cubeprobe
