#include "lib/runtime/launch/launcher.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cubeprobe {
namespace {

void validate(const Binding& binding, const Device& device) {
  if (binding.buffer == nullptr || &binding.buffer->device() != &device) {
    throw LaunchError(fmt::format("an array is not in a buffer of {}", device.properties().id));
  }
  const auto& [shape, strides] = binding.layout;
  if (shape.empty() || shape.size() != strides.size()) {
    throw LaunchError(
        fmt::format("a tensor has {} extents and {} strides", shape.size(), strides.size()));
  }
  const auto extent = extent_of(binding.layout);
  if (!extent || !element_count(shape)) {
    throw LaunchError(fmt::format("a tensor of {} overflows 64 bits", format_dims(shape)));
  }
  binding.buffer->require_within(binding.offset, *extent, element_bytes(binding.type));
  if (const auto& tiling = binding.tiling;
      tiling && (tiling->tile.size() != shape.size() || std::ranges::count(tiling->tile, 0U) > 0)) {
    throw LaunchError(fmt::format("tiles of {} can't cover a tensor of {}",
                                  format_dims(tiling->tile), format_dims(shape)));
  }
}

void validate(const Shape& shape, const DeviceProperties& device) {
  const auto& [size, count, shared_bytes] = shape;
  if (!device.takes_cube(size)) {
    throw LaunchError(fmt::format("a cube of {}x{}x{} units: {} takes 1 to {}", size.x, size.y,
                                  size.z, device.id, device.max_cube_units));
  }
  if (!count.within(device.max_cube_count)) {
    throw LaunchError(
        fmt::format("{} can't run {}x{}x{} cubes", device.id, count.x, count.y, count.z));
  }
  if (shared_bytes > device.max_shared_bytes) {
    throw LaunchError(fmt::format("a cube of {} has {} of shared memory, not {}", device.id,
                                  format_size(device.max_shared_bytes), format_size(shared_bytes)));
  }
}

}  // namespace

Launcher& Launcher::input(Binding binding) {
  checked_.reset();
  inputs_.push_back(std::move(binding));
  return *this;
}

Launcher& Launcher::output(Binding binding) {
  checked_.reset();
  outputs_.push_back(std::move(binding));
  return *this;
}

Launcher& Launcher::alias(std::size_t input) {
  if (input >= inputs_.size()) throw LaunchError("an alias names an input that is not yet bound");
  if (inputs_[input].tiling) throw LaunchError("a tensor map can't be aliased");
  return output(inputs_[input]);
}

void Launcher::launch(const Kernel& kernel, const Shape& shape) {
  checked_.reset();
  const Device& device = stream_->device();
  std::vector<Binding> arrays = inputs_;
  arrays.insert(arrays.end(), outputs_.begin(), outputs_.end());
  validate(shape, device.properties());
  for (const Binding& binding : arrays) validate(binding, device);
  Metadata metadata(arrays, device.properties().vector_bytes);
  checked_ = stream_->prepare(kernel, shape,
                              {std::move(arrays), inputs_.size(), std::move(metadata), scalars_});
  launch_unchecked();
}

void Launcher::launch_unchecked() {
  if (!checked_) throw LaunchError("an unchecked launch must follow a checked one");
  stream_->submit(checked_);
  if (own_stream_) own_stream_->wait();
}

}  // namespace cubeprobe
