#include "kernels/gpu/call.hpp"

#include "kernels/gpu/parameters.hpp"

namespace cubeprobe {

#ifndef CUBEPROBE_CUDA
const void* cuda_function(const std::string& /*entry*/, const std::vector<int>& /*parameters*/) {
  return nullptr;
}
#endif

GpuKernel gpu_kernel(std::initializer_list<const char*> files, std::string entry,
                     std::vector<std::pair<std::string, ElementType>> types,
                     std::vector<std::pair<std::string, int>> constants) {
  GpuKernel kernel;
  for (const char* const file : {"table.h", "opencl.cl", "bindings.cl"})
    kernel.sources.push_back(gpu_sources().at(file));
  for (const char* const file : files) kernel.sources.push_back(gpu_sources().at(file));
  std::vector<int> parameters;
  for (const auto& [name, type] : types) parameters.push_back(static_cast<int>(type));
  for (const auto& [name, value] : constants) parameters.push_back(value);
  kernel.compiled = cuda_function(entry, parameters);
  kernel.entry = std::move(entry);
  kernel.types = std::move(types);
  kernel.constants = std::move(constants);
  return kernel;
}

Shape usual_cubes(const DeviceProperties& device, std::uint64_t count) {
  const std::uint64_t rows = std::max<std::uint64_t>(divide_up(count, device.max_cube_count.x), 1);
  return {{device.usual_cube_units},
          {static_cast<std::uint32_t>(std::max<std::uint64_t>(divide_up(count, rows), 1)),
           static_cast<std::uint32_t>(rows)}};
}

void GpuCall::operator()() {
  if (checked_) {
    launcher_.launch_unchecked();
  } else {
    launcher_.launch(kernel_, shape_);
    checked_ = true;
  }
}

}  // namespace cubeprobe
