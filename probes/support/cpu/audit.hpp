// Checks that one launch of a streaming kernel really did the work that it counted.
//
// A kernel that reads must return the known sum of exactly the elements that it claimed. One that
// stores must overwrite a poisoned element on its path with the right value. For one that works in
// place, the poison is a signalling NaN, which any number of multiplications turn into a quiet NaN.
#pragma once

#include <map>
#include <random>

#include "probes/support/access.hpp"
#include "probes/support/cpu/arena.hpp"

namespace cubeprobe::probes {

class Audit {
 public:
  // Construct before the launch. It poisons an element within `reach` elements of each cursor.
  Audit(const Arena& arena, const Access& access, std::span<const Arrays> arrays,
        std::span<const Segment> segments, std::uint64_t reach, std::minstd_rand& random);

  // Call after the launch. Says what was wrong, if anything.
  [[nodiscard]] std::optional<std::string> fault(std::span<const Tally> tallies) const;

 private:
  struct Watched {
    Segment segment;
    std::uint64_t start = 0;   // The cursor before the launch.
    std::uint64_t hidden = 0;  // The poisoned element's distance from `start`.
  };

  [[nodiscard]] static std::uint64_t hidden_index(const Watched& watched);
  [[nodiscard]] std::uint64_t hidden_offset(const Watched& watched) const;

  const Arena& arena_;
  const Access& access_;
  std::span<const Arrays> arrays_;
  std::map<std::uint64_t, Watched> by_cursor_;
};

}  // namespace cubeprobe::probes
