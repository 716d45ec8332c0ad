#include "lib/launch/launcher.hpp"

#include <fmt/format.h>

namespace cubeprobe {
namespace {

void validate(const ArrayBinding& array, const Device& device) {
  if (array.buffer == nullptr || &array.buffer->device() != &device) {
    throw LaunchError(fmt::format("an array is in no buffer of {}", device.properties().id));
  }
  array.buffer->require_within(array.offset, array.length, element_bytes(array.type));
}

bool fits(Extent extent, Extent limit) {
  return extent.x >= 1 && extent.y >= 1 && extent.z >= 1 && extent.x <= limit.x &&
         extent.y <= limit.y && extent.z <= limit.z;
}

void validate(const Shape& shape, const DeviceProperties& device) {
  const auto [x, y, z] = shape.cube_size;
  const std::uint32_t most = device.max_cube_units;
  if (!fits(shape.cube_size, {most, most, most}) || std::uint64_t{x} * y > most / z) {
    throw LaunchError(
        fmt::format("a cube of {}x{}x{} units: {} takes 1 to {}", x, y, z, device.id, most));
  }
  if (!fits(shape.cube_count, device.max_cube_count)) {
    throw LaunchError(fmt::format("{} can't run {}x{}x{} cubes", device.id, shape.cube_count.x,
                                  shape.cube_count.y, shape.cube_count.z));
  }
}

}  // namespace

Launcher& Launcher::input(const ArrayBinding& array) {
  bindings_.inputs.push_back(array);
  return *this;
}

Launcher& Launcher::output(const ArrayBinding& array) {
  bindings_.outputs.push_back(array);
  return *this;
}

void Launcher::launch(const Kernel& kernel, const Shape& shape) const {
  validate(shape, device_->properties());
  for (const ArrayBinding& array : bindings_.inputs) validate(array, *device_);
  for (const ArrayBinding& array : bindings_.outputs) validate(array, *device_);
  device_->execute(kernel, shape, bindings_);
}

}  // namespace cubeprobe
