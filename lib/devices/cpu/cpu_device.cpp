#include "lib/devices/cpu/cpu_device.hpp"

#include "lib/devices/cpu/cpu_kernel.hpp"

namespace cubeprobe {
namespace {

std::uint64_t volume(Extent extent) {
  return std::uint64_t{extent.x} * extent.y * extent.z;
}

}  // namespace

CpuDevice::CpuDevice(Pool& pool)
    : pool_(pool),
      properties_{.id = "cpu",
                  .max_cube_units = static_cast<std::uint32_t>(pool.size()),
                  // The largest counts whose product fits in 64 bits.
                  .max_cube_count = {UINT32_MAX, UINT16_MAX, UINT16_MAX}} {}

std::unique_ptr<Buffer> CpuDevice::allocate(Bytes size, std::optional<NodeId> node) {
  return std::make_unique<HostBuffer>(*this, size, node);
}

void CpuDevice::execute(const Kernel& kernel, const Shape& shape, const Bindings& bindings) {
  const auto* body = dynamic_cast<const CpuKernel*>(&kernel);
  if (body == nullptr) throw LaunchError("the kernel is not one for the CPU");
  const std::size_t units = volume(shape.cube_size);
  const std::uint64_t cubes = volume(shape.cube_count);
  Barrier barrier(units);
  pool_.run(units, [&](std::size_t worker) {
    try {
      for (std::uint64_t cube = 0; cube < cubes; ++cube) {
        (*body)(Unit(bindings, barrier, worker, cube));
      }
    } catch (const BarrierAbandoned&) {
      return;  // The unit that failed has the exception worth reporting.
    } catch (...) {
      barrier.abandon();
      throw;
    }
  });
}

}  // namespace cubeprobe
