#include "probes/support/passes.hpp"

#include "lib/machine/pages.hpp"
#include "lib/machine/placement.hpp"
#include "lib/runtime/devices/cpu/host_buffer.hpp"

namespace cubeprobe::probes {

double effort_of_passes(Bytes footprint, std::size_t workers) {
  // The smallest worker count has the longest passes.
  const std::size_t fewest = halvings(workers).back();
  return std::clamp(static_cast<double>(footprint) / static_cast<double>(fewest * 128 * mib), 1.0,
                    16.0);
}

Bytes touched_together(const Buffer& buffer) {
  return std::max(page_granule(buffer.size(), huge_page_bytes()), usual_huge_page_bytes);
}

void fill_periodic(const NestedPools& pools, Buffer& buffer, IndexRange bytes,
                   std::span<const std::byte> period) {
  const Bytes huge_page = touched_together(buffer);
  constexpr Bytes piece = 64 * kib;
  std::vector<std::byte> copies;
  while (copies.size() < piece + period.size())
    copies.insert(copies.end(), period.begin(), period.end());
  pools.parallel_for(split_by_size(bytes, huge_page, huge_page), [&](IndexRange part) {
    for (Bytes at = part.begin; at < part.end; at += piece) {
      buffer.upload(at, std::span<const std::byte>(copies).subspan(
                            (at - bytes.begin) % period.size(), std::min(piece, part.end - at)));
    }
  });
}

}  // namespace cubeprobe::probes
