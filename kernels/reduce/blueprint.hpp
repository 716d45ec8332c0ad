// How a reduction is laid over a device's cubes, and the ways that can be wrong.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "lib/base/error.hpp"
#include "lib/machine/shape.hpp"

namespace cubeprobe {

// Who reduces a tile of outputs: one unit, one plane, or a cube that merges shared accumulators.
enum class Routine { unit, plane, cube };
inline constexpr std::array<std::string_view, 3> routine_names{"unit", "plane", "cube"};

// `mask` lets the axis or the outputs end within a step.
enum class BoundChecks { none, mask };
inline constexpr std::array<std::string_view, 2> bound_check_names{"none", "mask"};

// What surplus units do. With `none` there are none; with `mask` they run but have no effect.
enum class IdleMode { none, terminate, mask };
inline constexpr std::array<std::string_view, 3> idle_mode_names{"none", "terminate", "mask"};

constexpr std::string_view name_of(Routine routine) {
  return routine_names.at(static_cast<std::size_t>(routine));
}

struct Blueprint {
  Routine routine = Routine::unit;
  bool planes = false;  // Whether each row of the cube is a plane.
  Extent cube_size;
  std::uint32_t accumulators = 0;  // In shared memory; only the cube routine has any.
  BoundChecks bound_checks = BoundChecks::none;
  Extent cube_count;
  IdleMode idle = IdleMode::none;
};

// The parts of a blueprint that the caller fixes. The planner infers the rest.
struct Forced {
  std::optional<bool> planes;
  std::optional<Extent> cube_size;
  std::optional<std::uint32_t> accumulators;
  std::optional<BoundChecks> bound_checks;
  std::optional<Extent> cube_count;
  std::optional<IdleMode> idle;

  bool operator==(const Forced&) const = default;
};

enum class BlueprintFault {
  planes_unavailable,
  planes_misused,  // The plane routine without planes, or the unit routine with them.
  cube_size,
  cube_width,
  accumulator_count,
  shared_memory,
  unchecked_bounds,
  cube_count,
  no_idle_mode,
  divergent_planes,
};

class BlueprintError : public Error {
 public:
  template <typename... Args>
  BlueprintError(BlueprintFault fault, fmt::format_string<Args...> format, Args&&... args)
      : Error(fault == BlueprintFault::planes_unavailable ? ExitCode::unavailable : ExitCode::usage,
              fmt::format(format, std::forward<Args>(args)...)),
        fault_(fault) {}
  [[nodiscard]] BlueprintFault fault() const { return fault_; }

 private:
  BlueprintFault fault_;
};

}  // namespace cubeprobe
