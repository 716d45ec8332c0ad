// The search for candidates whose every sample is costly, and takes longer the slower they are:
// runs of a user's program. It has the same rounds and ranking as `search`, but tries a choice only
// if its neighbours give reason to.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "lib/measure/sampler.hpp"

namespace cubeprobe {

struct ClimbSpace {
  // Lists of choices with fewer and fewer workers. Each is followed while it stays near the leader.
  std::vector<std::vector<Choice>> scans;
  Seconds sample_time{};                    // About what one sample takes.
  std::function<Choice(Choice)> canonical;  // As in TournamentRules.
};

struct ClimbOutcome {
  std::optional<Choice> fastest;  // Among equals, the variant that is most like the first.
  bool complete = false;          // Whether there was time to finish the scans.
  double noise = 0;               // The standard deviation of one sample, as a logarithm.
  // Each ranked choice's rate as a share of the fastest's, free of the machine's drift.
  std::map<Choice, double> shares;
};

// Ends by `deadline` on the sampler's clock, and sooner if nothing is left to decide.
ClimbOutcome hill_climb(Sampler& sampler, const ClimbSpace& space, Seconds deadline,
                        std::uint32_t seed);

}  // namespace cubeprobe
