#include "lib/runtime/launch/device.hpp"

#include <fmt/format.h>

namespace cubeprobe {

void Buffer::require_within(std::uint64_t offset, std::uint64_t length, Bytes element_size) const {
  const std::uint64_t capacity = size_ / element_size;
  if (offset > capacity || length > capacity - offset) {
    throw LaunchError(fmt::format("{} elements at offset {} don't fit in a buffer of {}", length,
                                  offset, capacity));
  }
}

}  // namespace cubeprobe
