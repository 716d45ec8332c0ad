// Collects rounds of samples, each round within one of a guest's placements. When the host moves
// the vCPUs, the round under way is set aside until they come back, and one of the new placement
// goes on. So only the sample that a move falls into is lost. Outside a guest there is one
// placement.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "lib/measure/sampler.hpp"

namespace cubeprobe {

// Which placement a set of samples is from.
struct Provenance {
  std::optional<HostPlacement> placement;  // Empty outside a guest.
  bool mixed = false;                      // The host moved too often to keep placements apart.
};

class PlacedRounds {
 public:
  // By slot, and then by round. Every slot has as many samples.
  using Samples = std::vector<std::vector<Sample>>;
  using SampleTime = std::function<Seconds(Choice)>;

  // A round has a sample for each of the `slots`.
  PlacedRounds(Sampler& sampler, std::vector<Choice> slots, SampleTime sample_time);

  // No round is whole again until it has a sample for the new slot too.
  void add_slot(Choice choice) { slots_.push_back(choice); }
  // Samples the slots in turn from `first` on, until some placement has one more whole round.
  // Returns false if the next sample would start after `deadline`.
  bool add_round(std::size_t first = 0, Seconds deadline = Seconds::max());
  // Adds rounds in the sampler's spare time, until the leading placement has `wanted`, or as many
  // as all placements had together.
  void make_up_for_moves(std::size_t wanted);

  [[nodiscard]] std::size_t slots() const { return slots_.size(); }
  // The whole rounds of all placements.
  [[nodiscard]] std::size_t count() const;
  // These are of the leading placement: the sampler's preferred one if that has a fair share of the
  // rounds, and otherwise the one with the most.
  [[nodiscard]] Samples samples() const { return samples_in(leader()); }
  [[nodiscard]] Provenance provenance() const;
  // The whole rounds of each other placement that has any.
  [[nodiscard]] std::vector<std::pair<HostPlacement, Samples>> others() const;
  // A slot's highest rate in any placement.
  [[nodiscard]] double best_rate(std::size_t slot) const;

 private:
  [[nodiscard]] std::size_t count_in(std::size_t placement, std::size_t slot) const;
  [[nodiscard]] std::size_t count_in(std::size_t placement) const;
  [[nodiscard]] Samples samples_in(std::size_t placement) const;
  [[nodiscard]] std::size_t leader() const;

  Sampler& sampler_;
  std::vector<Choice> slots_;
  SampleTime sample_time_;
  std::map<std::size_t, Samples> by_placement_;  // Here the slots' counts may differ.
  std::optional<std::size_t> mixed_;             // The placement that took others' samples.
};

}  // namespace cubeprobe
