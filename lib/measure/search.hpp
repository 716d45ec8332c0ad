// The worker sweep: finds the fastest choice of workers and variant, and the fewest workers that
// come close to it.
#pragma once

#include <optional>
#include <vector>

#include "lib/measure/sampler.hpp"

namespace cubeprobe {

// Workers saturate once they reach this much of the fastest rate.
inline constexpr double saturation_share = 0.95;

struct SearchSpace {
  std::vector<std::size_t> shapes;  // Worker counts. On a tie the earlier one wins.
  std::vector<std::size_t> landmarks;
  bool refine = true;  // Whether counts between the shapes and landmarks may be tried.
  // The counts that load all clusters and nodes equally, ascending. A plain loop gets one of them.
  std::vector<std::size_t> even_counts;
  // Counts below the shapes, down to 1, which are measured only to draw the curve's rise.
  std::vector<std::size_t> rise;

  // The shapes, and then the rise.
  [[nodiscard]] std::vector<std::size_t> measured_counts() const;
};

struct Selection {
  Choice fastest;
  Choice saturating;
  // The best with ordinary stores at the fastest worker count, for a kernel that stores.
  std::optional<Choice> ordinary;
  std::vector<Choice> shapes;   // The best for each count that is to be measured.
  std::optional<Choice> plain;  // The plain variant, on the workers that it needs.

  // False if the rate was still rising when the cores ran out. `cores` are those of the largest
  // shape: an SMT sibling adds little, so one that is left idle says nothing of the memory.
  [[nodiscard]] bool saturation_reached(std::size_t cores) const;
};

struct SearchOutcome {
  Selection selection;
  bool complete = false;  // Whether there was time to rank the shapes and the variants.
};

// Adds each count of the rise that the selection lacks, with the variant of its fewest workers.
Selection with_rise(Selection selection, const SearchSpace& space);

// The length of a search sample. More workers finish further apart at the deadline, so the sample
// grows to keep that a small part of it.
Seconds search_sample_time(std::size_t most_workers);

// Ends by `deadline` on the sampler's clock, and sooner if nothing is left to decide.
SearchOutcome search(Sampler& sampler, const SearchSpace& space, Seconds deadline,
                     std::uint32_t seed);

}  // namespace cubeprobe
