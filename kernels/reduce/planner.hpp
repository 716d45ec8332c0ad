// A pure function from a problem, any device's properties and a strategy to a launch plan.
#pragma once

#include "kernels/reduce/blueprint.hpp"
#include "kernels/reduce/problem.hpp"

namespace cubeprobe {

// The most outputs in a tile, and the room that a shared accumulator takes for each: a value of up
// to 16 bytes and an index.
inline constexpr std::uint64_t widest_tile = 16384;
inline constexpr Bytes accumulator_bytes = 24;

struct Strategy {
  Routine routine = Routine::unit;
  Forced forced;
};

// The outputs are cut into tiles along their last dimension. An item is `batch` tiles in a row, and
// item i belongs to the i-th unit, plane or cube of the launch.
struct Work {
  std::uint64_t tile = 1;
  std::uint64_t tiles = 0;
  std::uint64_t batch = 1;
  // The part of the axis that one unit takes at a time.
  std::uint64_t step = 1;
  // Where there are too few tiles to fill a GPU, this many items share each one's axis, and a
  // second launch merges them.
  std::uint64_t parts = 1;

  [[nodiscard]] std::uint64_t items() const { return divide_up(tiles, batch) * parts; }
};

struct ReducePlan {
  Problem problem;
  Geometry geometry;
  Blueprint blueprint;
  Work work;

  [[nodiscard]] Shape shape() const;
  // How many items the launch has room for: its units, planes or cubes, depending on the routine.
  [[nodiscard]] std::uint64_t slots() const;
  // The units that work on one item.
  [[nodiscard]] std::uint64_t sharers() const;
};

// Throws UsageError for a bad problem, and BlueprintError for a blueprint that the device can't run
// or that would lose or overrun outputs.
ReducePlan plan_reduction(const Problem& problem, const DeviceProperties& device,
                          const Strategy& strategy);

}  // namespace cubeprobe
