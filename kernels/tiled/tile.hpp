// The inner loop of a copy by tiles.
#pragma once

#include "kernels/stream/loop.hpp"

namespace cubeprobe {

// Tiles that lie side by side, each copied whole before the next. Rows are whole, aligned lines.
struct TileRun {
  float* out = nullptr;
  const float* in = nullptr;
  std::uint64_t out_stride = 0;
  std::uint64_t in_stride = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t tiles = 0;
};

using TileLoop = void (*)(const TileRun&);

// Null for stores that the ISA can't make.
TileLoop tile_loop(const Isa& isa, Stores stores);

}  // namespace cubeprobe
