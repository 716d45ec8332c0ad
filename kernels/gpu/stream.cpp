#include "kernels/gpu/stream.hpp"

namespace cubeprobe {
namespace {

std::uint64_t turns_of(const GpuFacts& gpu, const GpuVariant& variant, Laps passes) {
  return divide_up(passes.floats, chunk_floats(gpu, variant)) * passes.laps;
}

Shape stream_shape(const GpuFacts& gpu, const GpuVariant& variant, Laps passes) {
  const std::uint64_t turns = turns_of(gpu, variant, passes);
  // The kernel adds the cube count to a 32-bit turn counter, which must not overflow.
  if (turns > INT32_MAX) throw LaunchError("an array has too many chunks");
  const std::uint64_t resident =
      std::uint64_t{variant.cubes_per_multiprocessor} * gpu.multiprocessors;
  return usual_cubes(gpu.properties, resident == 0 ? turns : std::min(turns, resident));
}

}  // namespace

std::uint64_t chunk_floats(const GpuFacts& gpu, const GpuVariant& variant) {
  return std::uint64_t{gpu.properties.usual_cube_units} *
         static_cast<unsigned>(variant.width * variant.unroll);
}

std::uint64_t stream_sums(const GpuFacts& gpu, const GpuVariant& variant, Laps passes) {
  constexpr std::uint32_t sums_each = 8;
  return stream_shape(gpu, variant, passes).cube_count.volume() * sums_each;
}

std::vector<std::uint32_t> written_period() {
  std::vector<std::uint32_t> words;
  for (std::uint32_t index = 0; index < 4096; ++index)
    words.push_back((index + 1) * (index + 40503) * 2654435761U);
  return words;
}

GpuKernel stream_kernel(Traffic traffic, const GpuVariant& variant) {
  return gpu_kernel({"stream.cl"}, "stream", {{"Element", ElementType::f32}},
                    {{"WIDTH", variant.width},
                     {"UNROLL", variant.unroll},
                     {"SOURCES", traffic.sources},
                     {"STORES", traffic.stores},
                     {"SCALES", traffic.scales}});
}

GpuCall stream_call(const GpuFacts& gpu, Stream& stream, Traffic traffic, float factor,
                    const GpuVariant& variant, Laps passes, StreamArrays arrays) {
  Shape shape = stream_shape(gpu, variant, passes);
  if (!traffic.stores) shape.shared_bytes = shape.cube_size.volume() * sizeof(std::uint32_t);
  const std::uint64_t chunks = turns_of(gpu, variant, {passes.floats});
  const std::uint64_t cubes = shape.cube_count.volume();
  GpuCall call(stream, stream_kernel(traffic, variant), shape);
  call.bind()
      .input(array_of<float>(arrays.first, 0, passes.floats))
      .input(array_of<float>(arrays.second, 0, passes.floats))
      .output(traffic.stores
                  ? array_of<float>(arrays.out, 0, passes.floats)
                  : array_of<std::uint32_t>(arrays.out, 0, stream_sums(gpu, variant, passes)))
      .scalar(passes.floats / static_cast<unsigned>(variant.width))
      .scalar(chunks)
      .scalar(chunks * passes.laps)
      .scalar(cubes)
      .scalar(cubes % chunks)
      .scalar(factor);
  return call;
}

GpuKernel tiles_kernel(const GpuVariant& variant) {
  return gpu_kernel({"tiles.cl"}, "copy_tiles", {{"Element", ElementType::f32}},
                    {{"WIDTH", variant.width}, {"UNROLL", variant.unroll}});
}

GpuCall tiles_call(Stream& stream, const GpuVariant& variant, const Binding& in,
                   const Binding& out) {
  if (!in.tiling) throw LaunchError("a copy by tiles needs a tensor map");
  const DeviceProperties& device = stream.device().properties();
  const Dims& tile = in.tiling->tile;
  const std::uint64_t across = out.layout.shape.at(1) / tile.at(1);
  const std::uint64_t tiles = out.layout.shape[0] / tile[0] * across;
  const std::uint64_t batch = divide_up(std::uint64_t{device.usual_cube_units} *
                                            static_cast<unsigned>(variant.width * variant.unroll),
                                        tile[0] * tile[1]);
  GpuCall call(stream, tiles_kernel(variant), usual_cubes(device, divide_up(tiles, batch)));
  call.bind().input(in).input(in).output(out).scalar(batch).scalar(tiles).scalar(across);
  return call;
}

}  // namespace cubeprobe
