#include "lib/runtime/launch/gpu.hpp"

#include <algorithm>

namespace cubeprobe {

std::string uuid_text(std::span<const std::byte, 16> bytes) {
  std::string text;
  for (const std::byte each : bytes) text += fmt::format("{:02x}", std::to_integer<unsigned>(each));
  for (const std::size_t at : {8U, 13U, 18U, 23U}) text.insert(at, 1, '-');
  return text;
}

const GpuKernel& as_gpu_kernel(const Kernel& kernel) {
  const auto* const found = dynamic_cast<const GpuKernel*>(&kernel);
  if (found == nullptr) throw LaunchError("the kernel is not one for a GPU");
  return *found;
}

KernelTable table_of(const Arguments& arguments) {
  KernelTable table{};
  const auto& [arrays, inputs, metadata, scalars] = arguments;
  if (arrays.size() != std::size(table.offsets) ||
      scalars.words().size() > std::size(table.scalars) ||
      metadata.words().size() > std::size(table.metadata)) {
    throw LaunchError("a GPU's kernel takes three arrays, 14 words of scalars and 8 dimensions");
  }
  std::ranges::transform(arrays, std::begin(table.offsets), [](const Binding& array) {
    return array.offset * element_bytes(array.type);
  });
  std::ranges::copy(scalars.words(), std::begin(table.scalars));
  std::ranges::copy(metadata.words(), std::begin(table.metadata));
  table.wide = metadata.address_bits() == 64 ? 1 : 0;
  if (const auto& tiling = arrays.front().tiling) {
    if (tiling->tile.size() != std::size(table.tile))
      throw LaunchError("a GPU's tiles have two dimensions");
    std::ranges::copy(tiling->tile, std::begin(table.tile));
    table.fill = tiling->fill_bits;
  }
  return table;
}

}  // namespace cubeprobe
