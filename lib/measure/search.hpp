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
  std::vector<std::size_t> shapes;  // Worker counts. A tie stays with the earlier.
  std::vector<std::size_t> landmarks;
  bool refine = true;  // Whether counts between those may be tried.
};

struct Selection {
  Choice fastest;
  Choice saturating;
  // The best with ordinary stores at the fastest worker count, for a kernel that stores.
  std::optional<Choice> ordinary;
  std::vector<Choice> shapes;  // The best for each of the space's shapes.

  // False if the rate was still rising at the largest shape.
  [[nodiscard]] bool saturation_reached() const;
};

struct SearchOutcome {
  Selection selection;
  bool complete = false;  // Whether there was time to rank the shapes and the variants.
};

// The length of the search's samples. With more workers each is slower, and needs longer to make
// the stagger at the deadline a small part of a sample.
Seconds search_sample_time(std::size_t most_workers);

// Ends by `deadline` on the sampler's clock, and sooner if nothing is left to decide.
SearchOutcome search(Sampler& sampler, const SearchSpace& space, Seconds deadline,
                     std::uint32_t seed);

}  // namespace cubeprobe
