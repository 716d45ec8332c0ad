// The shape of a launch, and what a device allows of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lib/base/units.hpp"

namespace cubeprobe {

struct Extent {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  // The product can't overflow for an extent within any device's limits.
  [[nodiscard]] constexpr std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  [[nodiscard]] constexpr bool within(Extent limit) const {
    return x >= 1 && y >= 1 && z >= 1 && x <= limit.x && y <= limit.y && z <= limit.z;
  }
  bool operator==(const Extent&) const = default;
};

struct Shape {
  Extent cube_size;        // Units that share a barrier and memory.
  Extent cube_count;       // Cubes, which are independent and run in any order.
  Bytes shared_bytes = 0;  // For each cube.
};

inline Shape one_cube_of(std::size_t units) {
  return {.cube_size = {.x = static_cast<std::uint32_t>(units)}};
}

// Units that run in lockstep.
struct Planes {
  std::uint32_t least_size = 0;  // Below most_size if the device's compiler picks the size.
  std::uint32_t most_size = 0;
  bool can_diverge = true;  // Whether a plane may end while others go on to a plane operation.
};

struct DeviceProperties {
  std::string id;                      // "cpu"
  std::uint32_t usual_cube_units = 1;  // A cube size that keeps the device busy.
  std::uint32_t max_cube_units = 1;
  Extent max_cube_size;
  Extent max_cube_count;
  Bytes max_shared_bytes = 0;
  std::optional<Planes> planes;
  Bytes vector_bytes = 1;  // The widest load.
  // The least input that makes starting a unit worthwhile. 0 means that one output is enough.
  Bytes grain_bytes = 0;
  // How many units fill the device. 0 means that one cube fills it.
  std::uint64_t busy_units = 0;

  [[nodiscard]] bool takes_cube(Extent size) const {
    return size.within(max_cube_size) && size.volume() <= max_cube_units;
  }
};

}  // namespace cubeprobe
