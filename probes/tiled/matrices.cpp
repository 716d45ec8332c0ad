#include "probes/tiled/matrices.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/stream/loop.hpp"
#include "lib/base/error.hpp"

namespace cubeprobe::probes::tiled {
namespace {

Matrices matrices_within(const Dims& tile, Bytes footprint) {
  const std::uint64_t elements = footprint / 2 / sizeof(float);
  const auto side = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(elements)));
  // The matrix is square, unless that leaves no room for one row of tall tiles.
  const std::uint64_t columns =
      std::max(round_down(std::min(side, elements / tile[0] / 2), tile[1]), tile[1]);
  const std::uint64_t stride = round_up(columns, 2 * line_floats) + line_floats;
  const std::uint64_t rows = std::max(round_down(elements / stride, tile[0]), tile[0]);
  if (rows * stride > elements) {
    throw UsageError("--size {} is too small for tiles of {}", format_size(footprint),
                     format_dims(tile));
  }
  return {tile, {{rows - 3, columns - 5}, {stride, 1}}, {{rows, columns}, {stride, 1}}};
}

}  // namespace

std::vector<Matrices> tiled_matrices(const Layout& wanted, bool size_was_given) {
  // Grow a default size, so that padding can't take it below `cache_multiple` times the caches.
  const bool free_to_grow = !size_was_given && !wanted.capped;
  const Bytes footprint = wanted.footprint() + (free_to_grow ? wanted.footprint() / 16 : 0);
  std::vector<Matrices> all;
  // Rows by columns: a register block, a tile of L1, a tall panel and a wide one.
  for (const Dims& tile : {Dims{16, 16}, Dims{64, 64}, Dims{256, 32}, Dims{8, 512}}) {
    all.push_back(matrices_within(tile, footprint));
  }
  return all;
}

}  // namespace cubeprobe::probes::tiled
