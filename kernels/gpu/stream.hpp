// Streaming on a GPU: the accesses, and the copy by tiles.
#pragma once

#include "kernels/gpu/call.hpp"
#include "kernels/gpu/parameters.hpp"

namespace cubeprobe {

struct GpuVariant {
  int width = 4;   // Elements in a load.
  int unroll = 4;  // Loads that a unit has under way.
  // 0 launches one cube per chunk and leaves the scheduling to the device.
  std::uint32_t cubes_per_multiprocessor = 8;
};

// The floats that a cube takes at a turn.
std::uint64_t chunk_floats(const GpuFacts& gpu, const GpuVariant& variant);

// `laps` times through the first `floats` of the arrays, which are whole lines.
struct Laps {
  std::uint64_t floats = 0;
  std::uint64_t laps = 1;
};

// How many u32 partial sums an access that doesn't store outputs.
std::uint64_t stream_sums(const GpuFacts& gpu, const GpuVariant& variant, Laps passes);
// One period of the repeating bit pattern that an access with no source writes.
std::vector<std::uint32_t> written_period();

// An access with fewer than two sources ignores the spare ones.
struct StreamArrays {
  Buffer& first;
  Buffer& second;
  Buffer& out;
};

GpuKernel stream_kernel(Traffic traffic, const GpuVariant& variant);
GpuCall stream_call(const GpuFacts& gpu, Stream& stream, Traffic traffic, float factor,
                    const GpuVariant& variant, Laps passes, StreamArrays arrays);

// Copies between f32 tensor maps, as in kernels/tiled/copy.hpp, with a cube per batch of tiles.
GpuKernel tiles_kernel(const GpuVariant& variant);
GpuCall tiles_call(Stream& stream, const GpuVariant& variant, const Binding& in,
                   const Binding& out);

}  // namespace cubeprobe
