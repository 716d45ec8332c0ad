// A GPU kernel from its source, and one launch of it that can be repeated.
#pragma once

#include <map>

#include "lib/runtime/launch/gpu.hpp"
#include "lib/runtime/launch/launcher.hpp"

namespace cubeprobe {

// The files of kernels/gpu/, and table.h, by name. The build generates this function.
const std::map<std::string, std::string_view>& gpu_sources();

GpuKernel gpu_kernel(std::initializer_list<const char*> files, std::string entry,
                     std::vector<std::pair<std::string, ElementType>> types = {},
                     std::vector<std::pair<std::string, int>> constants = {});

// At least this many cubes of the device's usual size, over as few dimensions as will do.
Shape usual_cubes(const DeviceProperties& device, std::uint64_t count);

class GpuCall {
 public:
  GpuCall(Stream& stream, GpuKernel kernel, const Shape& shape)
      : launcher_(stream), kernel_(std::move(kernel)), shape_(shape) {}

  // For the bindings, before the first launch.
  Launcher& bind() { return launcher_; }
  // Launches without waiting. Only the first launch is validated.
  void operator()();

 private:
  Launcher launcher_;
  GpuKernel kernel_;
  Shape shape_;
  bool checked_ = false;
};

}  // namespace cubeprobe
