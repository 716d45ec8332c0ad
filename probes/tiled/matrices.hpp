// The two matrices of a copy by tiles.
#pragma once

#include "lib/runtime/launch/tensor.hpp"
#include "probes/engine/layout.hpp"

namespace cubeprobe::probes::tiled {

inline constexpr float edge_fill = -1;

// The input ends within its last tiles, and the output is rounded up to whole ones, so the fill
// value is really used. Rows are an odd number of lines apart, or a tile's would share cache sets.
struct Matrices {
  Dims tile;
  TensorLayout in;
  TensorLayout out;

  [[nodiscard]] std::uint64_t stride() const { return out.strides[0]; }
  // The floats that each matrix occupies.
  [[nodiscard]] std::uint64_t each() const { return out.shape[0] * stride(); }
  [[nodiscard]] Bytes traffic() const {
    return (in.shape[0] * in.shape[1] + out.shape[0] * out.shape[1]) * sizeof(float);
  }
};

// Matrices for each shape of tile, about as large as the two arrays of `wanted`. Throws UsageError
// if a size that the user gave is too small.
std::vector<Matrices> tiled_matrices(const Layout& wanted, bool size_was_given);

}  // namespace cubeprobe::probes::tiled
